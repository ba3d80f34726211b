#include "exec/worker/write/limits.h"

#include "base/error.h"

/* Hive's default for hive.exec.max.created.files. */
#define MAX_PARTITIONS 100000

bool limits_check_keys(const WriteLimits *limits, int given, int keys, GError **error)
{
    WriteLimit limit = limits->dynamic_keys;
    if (given < 0 || !limit.setting || given == keys || (limit.most && given))
        return true;
    return error_set(error, ERR_LIMIT, "With %s, PARTITION must give a value to %s partition key",
                     limit.setting, limit.most ? "at least one" : "every");
}

bool limits_check_files(WriteLimit limit, int64_t count, GError **error)
{
    return !limit.setting || count <= limit.most ||
           error_set(error, ERR_LIMIT, "The statement makes more files than %s allows",
                     limit.setting);
}

bool limits_check_partitions(WriteLimit limit, int64_t count, GError **error)
{
    if (!limit.setting || limit.most >= MAX_PARTITIONS)
        limit = (WriteLimit){MAX_PARTITIONS, NULL};
    return count <= limit.most ||
           error_set(error, ERR_LIMIT, "A statement may write at most %d partitions%s%s",
                     (int)limit.most, limit.setting ? " with " : "",
                     limit.setting ? limit.setting : "");
}
