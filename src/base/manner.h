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
    bool integer_seconds;   /* an integer that becomes a TIMESTAMP is not milliseconds */
    bool long_mask_hashes;  /* mask_hash is SHA-512, and not SHA-256 */
} Manner;
