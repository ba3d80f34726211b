/* The settings that decide what the text of a query means. All zeros are the defaults. */
#pragma once

#include <stdbool.h>

typedef enum { DIALECT_HIVE, DIALECT_IMPALA, DIALECT_COUNT } SqlDialect;

typedef struct {
    SqlDialect dialect;
    bool simple_patterns;   /* patterns of times are those of Hive 3 */
    bool quoted_names;      /* double quotes hold a name, and not a string */
    bool strict_timestamps; /* times and numbers do not convert */
    bool utf8_mode;         /* Impala's strings are characters, and not bytes */
    bool local_unix_time;   /* Impala's seconds since 1970 meet the session's zone, and not UTC */
} Manner;
