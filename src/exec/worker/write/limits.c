#include "exec/worker/write/limits.h"

#include "base/error.h"

Limit limit_of(const json_t *order, const char *what)
{
    const json_t *limit = json_object_get(json_object_get(order, "limits"), what);
    return (Limit){json_integer_of(limit, "most"), json_text_of(limit, "setting")};
}

bool limits_check_keys(const json_t *order, const IcebergSpec *spec, GError **error)
{
    const json_t *given = json_object_get(order, "keys_given");
    json_int_t keys = 0;
    for (guint i = 0; i < spec->count; i++)
        keys += spec->fields[i].transform.kind == TRANSFORM_IDENTITY;
    Limit limit = limit_of(order, "dynamic_keys");
    if (!given || !limit.setting || json_integer_value(given) == keys ||
        (limit.most && json_integer_value(given)))
        return true;
    return error_set(error, ERR_LIMIT, "With %s, PARTITION must give a value to %s partition key",
                     limit.setting, limit.most ? "at least one" : "every");
}
