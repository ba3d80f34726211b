#include "exec/worker/write/limits.h"

#include "base/error.h"

bool limits_check_keys(const WriteLimits *limits, int given, const IcebergSpec *spec,
                       GError **error)
{
    int keys = 0;
    for (guint i = 0; i < spec->count; i++)
        keys += spec->fields[i].transform.kind == TRANSFORM_IDENTITY;
    WriteLimit limit = limits->dynamic_keys;
    if (given < 0 || !limit.setting || given == keys || (limit.most && given))
        return true;
    return error_set(error, ERR_LIMIT, "With %s, PARTITION must give a value to %s partition key",
                     limit.setting, limit.most ? "at least one" : "every");
}
