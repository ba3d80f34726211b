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
    };
}
