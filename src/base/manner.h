/* The settings that decide what the text of a query means. All zeros are the defaults. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define DIALECT_SETTING "penstock.dialect"
#define FORMATTER_SETTING "hive.datetime.formatter"
#define QUOTING_SETTING "hive.support.quoted.identifiers"
#define STRICT_TIMESTAMPS_SETTING "hive.strict.timestamp.conversion"
#define UTF8_SETTING "utf8_mode"
#define EXPANSION_SETTING "expand_complex_types"
#define UNIX_ZONE_SETTING "use_local_tz_for_unix_timestamp_conversions"
#define INTEGER_SECONDS_SETTING "hive.int.timestamp.conversion.in.seconds"
#define NULLS_LAST_SETTING "hive.default.nulls.last"
#define MASKING_SETTING "hive.masking.algo"
#define STRICT_INSERT_SETTING "penstock.insert.strict"

typedef enum { DIALECT_HIVE, DIALECT_IMPALA, DIALECT_COUNT } SqlDialect;

typedef struct {
    SqlDialect dialect;
    bool simple_patterns;   /* patterns of times are those of Hive 3 */
    bool stated_patterns;   /* they are those of Hive 4, and the session has said so */
    bool regex_names;       /* backticks in a select list hold a pattern of names */
    bool strict_timestamps; /* times and numbers do not convert */
    bool utf8_mode;         /* Impala's strings are characters, and not bytes */
    bool flat_stars;        /* Impala's * leaves out arrays, maps and structs */
    bool local_unix_time;   /* Impala's seconds since 1970 meet the session's zone, and not UTC */
    bool integer_seconds;   /* an integer that becomes a TIMESTAMP is not milliseconds */
    bool long_mask_hashes;  /* mask_hash is SHA-512, and not SHA-256 */
    bool lax_inserts;       /* a value that does not fit its column is stored as CAST gives it */
    bool low_nulls; /* in Hive's dialect NULL sorts as the smallest value, as before Hive 3.1 */
} Manner;

/* Whether a setting has that value, which is a word in lower case. */
typedef bool MannerTest(const void *settings, const char *name, const char *value);

Manner manner_read(MannerTest *has_value, const void *settings);

/* As a view keeps it: the settings that differ from the defaults, by name. NULL has none. */
json_t *manner_to_json(Manner manner);
Manner manner_from_json(const json_t *settings);
