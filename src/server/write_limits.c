#include "server/write_limits.h"

#include "base/json.h"
#include "server/tuning.h"

static void tighten(json_t *limits, const char *what, int64_t most, const char *name,
                    const char *value)
{
    const json_t *other = json_object_get(limits, what);
    if (!other || most < json_integer_of(other, "most"))
        json_object_set_new(limits, what,
                            json_pack("{sI so}", "most", (json_int_t)most, "setting",
                                      json_sprintf("%s=%s", name, value)));
}

json_t *write_limits(const Variables *variables)
{
    /* One process writes all partitions, so it is also the one node. */
    static const char *const counts[][2] = {
        {"files", MAX_FILES_SETTING},
        {"partitions", MAX_PARTITIONS_SETTING},
        {"partitions", MAX_NODE_PARTITIONS_SETTING},
    };
    json_t *limits = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const char *value = variables_get(variables, counts[i][1]);
        if (value)
            tighten(limits, counts[i][0], tuning_count(value), counts[i][1], value);
    }
    if (tuning_is(variables_get(variables, DYNAMIC_SETTING), TUNING_OFF))
        tighten(limits, "dynamic_keys", 0, DYNAMIC_SETTING, "false");
    if (tuning_is(variables_get(variables, DYNAMIC_MODE_SETTING), "strict"))
        tighten(limits, "dynamic_keys", 1, DYNAMIC_MODE_SETTING, "strict");
    return limits;
}
