#include "metastore/partitions.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "metastore/call.h"
#include "metastore/definition.h"
#include "metastore/fields.h"
#include "storage/path.h"
#include "table/filter.h"
#include "table/format.h"

#define NAMES_PER_CALL 500U
#define MAX_LISTED 50
#define NO_LIMIT (-1)

/* Its database may order strings by a locale, and cannot compare other types at all. */
static bool append_test(GString *out, const Column *key, const char *op, const char *text)
{
    g_autofree char *value = text ? partition_value(key, text, NULL) : NULL;
    bool is_number = datatype_is_integer(key->type);
    if (!value || !g_str_equal(value, text) || !*text || strpbrk(text, "\"\\%") ||
        g_str_equal(value, DEFAULT_PARTITION) ||
        !(is_number || key->type.kind == TYPE_DATE ||
          (key->type.kind == TYPE_STRING && *op == '=')))
        return false;
    g_string_append_printf(out, is_number ? "%s %s %s" : "%s %s \"%s\"", key->name, op, text);
    return true;
}

static bool append_filter(GString *out, const Column *key, const ScanFilter *filter)
{
    static const char *const comparisons[] = {"=", "<", "<=", ">", ">=", NULL};
    const GPtrArray *texts = filter->texts;
    if (g_strv_contains(comparisons, filter->op))
        return append_test(out, key, filter->op, texts->pdata[0]);
    if (g_str_equal(filter->op, "BETWEEN"))
        return append_test(out, key, ">=", texts->pdata[0]) &&
               append_test(g_string_append(out, " and "), key, "<=", texts->pdata[1]);
    bool is_told = g_str_equal(filter->op, "IN") && texts->len <= MAX_LISTED;
    for (guint i = 0; is_told && i < texts->len; i++)
        is_told = append_test(g_string_append(out, i ? " or " : ""), key, "=", texts->pdata[i]);
    return is_told;
}

static char *filter_for(const Table *table, const GPtrArray *filters)
{
    GString *all = g_string_new(NULL);
    for (guint i = 0; filters && i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        int place = filter->op && filter->texts->len
                        ? table_find_column(table, filter->columns->pdata[0])
                        : -1;
        g_autoptr(GString) one = g_string_new(NULL);
        if (filter->op && place >= (int)table_data_columns(table) &&
            append_filter(one, table->columns->pdata[place], filter))
            g_string_append_printf(all, "%s(%s)", all->len ? " and " : "", one->str);
    }
    return g_string_free(all, FALSE);
}

/* Hive reads a value that is not of its key's type as NULL. */
static char *name_of_values(const Table *table, char *const *values)
{
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < table->partition_keys; i++) {
        const Column *key = partition_key(table, i);
        g_autofree char *value = *values ? partition_value(key, *values++, NULL) : NULL;
        partition_name_append(name, key, value ? value : DEFAULT_PARTITION);
    }
    return g_string_free(name, FALSE);
}

static void add_partition(GPtrArray *partitions, const Table *table, const json_t *given)
{
    const json_t *values = thrift_get(given, HIVE_PARTITION_VALUES);
    g_autofree char **texts = g_new0(char *, json_array_size(values) + 1);
    for (size_t i = 0; i < json_array_size(values); i++)
        texts[i] = (char *)json_string_value(json_array_get(values, i));
    g_autofree char *name = name_of_values(table, texts);
    const json_t *storage = thrift_get(given, HIVE_PARTITION_STORAGE);
    const char *location = thrift_text(storage, HIVE_STORAGE_LOCATION);
    location = location ? location : "";
    Partition *partition = layout_add(
        partitions, name, path_of_location(location) ? path_of_location(location) : location);
    Table stored = {0};
    definition_take_format(&stored, storage);
    if (stored.format != table->format ||
        (formats[stored.format].is_text &&
         !json_equal(stored.serde_properties, table->serde_properties))) {
        partition->stored_as = table_copy(table);
        definition_take_format(partition->stored_as, storage);
    }
    json_decref(stored.serde_properties);
    g_free(stored.refusal);
}

static void add_partitions(GPtrArray *partitions, const Table *table, const MetastoreCall *call)
{
    for (size_t i = 0; i < json_array_size(metastore_value(call)); i++)
        add_partition(partitions, table, json_array_get(metastore_value(call), i));
}

static MetastoreCall call_on(const Table *table, const char *method)
{
    return metastore_call_on(method, ASK_IN_EARNEST, table->database, table->name);
}

GPtrArray *metastore_list_partition_names(const Table *table, GError **error)
{
    g_auto(MetastoreCall) call = call_on(table, "get_partition_names");
    thrift_field_integer(call.arguments, 3, THRIFT_I16, NO_LIMIT);
    if (!metastore_call(&call, 0, error))
        return NULL;
    GPtrArray *named = layout_partitions_new();
    for (size_t i = 0; i < json_array_size(metastore_value(&call)); i++) {
        const char *given = json_string_value(json_array_get(metastore_value(&call), i));
        g_auto(GStrv) values = partition_name_values(given ? given : "");
        g_autofree char *name = name_of_values(table, values);
        layout_add(named, name, given ? given : "");
    }
    return named;
}

bool metastore_get_partitions(MetastoreCall *call, const Table *table, char *const *names,
                              guint count, GError **error)
{
    *call = call_on(table, "get_partitions_by_names");
    thrift_field_list(call->arguments, 3, THRIFT_STRING, count);
    for (guint i = 0; i < count; i++)
        thrift_put_string(call->arguments, names[i]);
    return metastore_call(call, 0, error);
}

static bool fetch_chosen(GPtrArray *partitions, const Table *table, PartitionChooser choose,
                         void *data, GError **error)
{
    g_autoptr(GPtrArray) named = metastore_list_partition_names(table, error);
    if (!named || !layout_keep_chosen(named, table->partition_keys, choose, data, error))
        return false;
    for (guint first = 0; first < named->len; first += NAMES_PER_CALL) {
        guint count = MIN(NAMES_PER_CALL, named->len - first);
        char *names[NAMES_PER_CALL];
        for (guint i = 0; i < count; i++)
            names[i] = ((Partition *)named->pdata[first + i])->location;
        g_auto(MetastoreCall) call = {0};
        if (!metastore_get_partitions(&call, table, names, count, error))
            return false;
        add_partitions(partitions, table, &call);
    }
    return true;
}

static bool find(GPtrArray *partitions, const Table *table, const GPtrArray *filters,
                 PartitionChooser choose, void *data, GError **error)
{
    g_autofree char *filter = filter_for(table, filters);
    if (*filter) {
        g_auto(MetastoreCall) call = call_on(table, "get_partitions_by_filter");
        thrift_field_text(call.arguments, 3, filter);
        thrift_field_integer(call.arguments, 4, THRIFT_I16, NO_LIMIT);
        if (metastore_call(&call, 0, error)) {
            add_partitions(partitions, table, &call);
            return layout_keep_chosen(partitions, table->partition_keys, choose, data, error);
        }
        /* Which filters it takes depends on its settings and its database. */
        if (!call.result)
            return false;
        g_clear_error(error);
    }
    return fetch_chosen(partitions, table, choose, data, error);
}

GPtrArray *metastore_find_partitions(const Table *table, const GPtrArray *filters,
                                     PartitionChooser choose, void *data, GError **error)
{
    g_autoptr(GPtrArray) partitions = layout_partitions_new();
    if (!table->partition_keys) {
        layout_add(partitions, "", table->location);
    } else if (!find(partitions, table, filters, choose, data, error)) {
        g_prefix_error(error, "%s.%s: ", table->database, table->name);
        return NULL;
    }
    layout_sort(partitions);
    return g_steal_pointer(&partitions);
}
