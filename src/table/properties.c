#include "table/properties.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"

GPtrArray *properties_sorted_names(const json_t *properties)
{
    GPtrArray *names = g_ptr_array_new();
    json_t *object = (json_t *)properties;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        g_ptr_array_add(names, (char *)json_object_iter_key(at));
    pace_sort(names, text_compare_indirect);
    return names;
}

const char *properties_find_folded(const json_t *properties, const char *name)
{
    json_t *object = (json_t *)properties;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (g_ascii_strcasecmp(json_object_iter_key(at), name) == 0)
            return json_string_value(json_object_iter_value(at));
    return NULL;
}

bool properties_change(json_t *properties, const json_t *changes, bool tolerant, GError **error)
{
    g_autoptr(GPtrArray) names = properties_sorted_names(changes);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *value = json_text_of(changes, name);
        if (value)
            json_object_set_new(properties, name, json_string(value));
        else if (json_object_del(properties, name) != 0 && !tolerant)
            return error_set(error, ERR_NOT_FOUND, "The property %s is not set", name);
    }
    return properties_check_size(properties, error);
}

bool properties_check_size(const json_t *properties, GError **error)
{
    return json_dumpb(properties, NULL, 0, JSON_COMPACT) <= PROPERTIES_MAX_BYTES ||
           error_set(error, ERR_LIMIT, "A set of properties has at most %d bytes",
                     PROPERTIES_MAX_BYTES);
}

bool properties_allow_collection(const json_t *properties)
{
    const char *value = json_text_of(properties, "gc.enabled");
    return !value || g_ascii_strcasecmp(value, "true") == 0;
}

bool property_is_statistic(const char *name)
{
    static const char *const starts[] = {"numrows",
                                         "numfiles",
                                         "numpartitions",
                                         "totalsize",
                                         "rawdatasize",
                                         "column_stats_accurate",
                                         "stats_generated",
                                         "spark.sql.statistics.",
                                         "impala.lastcomputestatstime",
                                         "impala_intermediate_stats",
                                         "current-snapshot-",
                                         "snapshot-count",
                                         "metadata_location",
                                         "previous_metadata_location"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_ascii_strncasecmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

json_t *properties_without_statistics(const json_t *properties)
{
    json_t *kept = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)properties, name, value)
        if (!property_is_statistic(name))
            json_object_set(kept, name, value);
    return kept;
}
