#include "server/core/manner.h"

#include "server/core/tuning.h"

static bool has_value(const void *variables, const char *name, const char *value)
{
    const char *spellings = g_str_equal(value, "true")    ? TUNING_ON
                            : g_str_equal(value, "false") ? TUNING_OFF
                                                          : value;
    return tuning_is(variables_get(variables, name), spellings);
}

Manner manner_of(const Variables *variables)
{
    return manner_read(has_value, variables);
}
