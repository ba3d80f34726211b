#include "server/core/manner.h"

#include "server/core/tuning.h"

Manner manner_of(const Variables *variables)
{
    bool is_impala = tuning_is(variables_get(variables, DIALECT_SETTING), "impala");
    return (Manner){
        .dialect = is_impala ? DIALECT_IMPALA : DIALECT_HIVE,
        .simple_patterns = tuning_is(variables_get(variables, FORMATTER_SETTING), "simple"),
        .quoted_names = tuning_is(variables_get(variables, QUOTING_SETTING), "standard"),
        .strict_timestamps =
            tuning_is(variables_get(variables, STRICT_TIMESTAMPS_SETTING), TUNING_ON),
        .utf8_mode = tuning_is(variables_get(variables, UTF8_SETTING), TUNING_ON),
        .local_unix_time = tuning_is(variables_get(variables, UNIX_ZONE_SETTING), TUNING_ON),
        .integer_seconds = tuning_is(variables_get(variables, INTEGER_SECONDS_SETTING), TUNING_ON),
        .long_mask_hashes = tuning_is(variables_get(variables, MASKING_SETTING), "sha512"),
    };
}
