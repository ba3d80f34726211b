#include "server/core/manner.h"

#include "server/core/tuning.h"

static bool has_value(const void *variables, const char *name, const char *value)
{
    return tuning_is(variables_get(variables, name),
                     g_str_equal(value, "true") ? TUNING_ON : value);
}

Manner manner_of(const Variables *variables)
{
    return manner_read(has_value, variables);
}
