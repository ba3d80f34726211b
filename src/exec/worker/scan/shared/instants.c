#include "exec/worker/scan/shared/instants.h"

#include "base/text.h"
#include "exec/worker/udf/zones.h"

static bool has_instants(const IcebergField *field)
{
    for (guint i = 0; i < field->children->len; i++)
        if (has_instants(field->children->pdata[i]))
            return true;
    return field->type.kind == ICEBERG_TIMESTAMPTZ;
}

static char *convert(const char *function, const IcebergField *field, const char *value);

static char *convert_struct(const char *function, const IcebergField *field, const char *value)
{
    g_autoptr(GString) members = g_string_new(NULL);
    for (guint i = 0; i < field->children->len; i++) {
        const IcebergField *child = field->children->pdata[i];
        g_autofree char *name = text_fold(child->name);
        g_autoptr(GString) member = g_string_new(NULL);
        g_string_printf(member, "(%s).", value);
        text_append_quoted(member, name, '"');
        g_autofree char *converted = convert(function, child, member->str);
        text_append_quoted(g_string_append(members, i ? ", " : ""), name, '"');
        g_string_append_printf(members, " := %s", converted);
    }
    return g_strdup_printf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", value,
                           members->str);
}

static char *convert_map(const char *function, const IcebergField *field, const char *value,
                         const char *item)
{
    g_autofree char *key_source = g_strdup_printf("(%s).key", item);
    g_autofree char *value_source = g_strdup_printf("(%s).value", item);
    g_autofree char *new_key = convert(function, field->children->pdata[0], key_source);
    g_autofree char *new_value = convert(function, field->children->pdata[1], value_source);
    return g_strdup_printf(
        "map_from_entries(list_transform(map_entries(%s), lambda %s: {k: %s, v: %s}))", value, item,
        new_key, new_value);
}

static char *convert(const char *function, const IcebergField *field, const char *value)
{
    if (zones_session() == zone_utc() || !has_instants(field))
        return g_strdup(value);
    if (field->type.kind == ICEBERG_TIMESTAMPTZ)
        return g_strdup_printf("%s(CAST(%s AS TIMESTAMP), '%s')", function, value,
                               zone_name(zones_session()));
    if (field->type.kind == ICEBERG_STRUCT)
        return convert_struct(function, field, value);
    g_autofree char *item = g_strdup_printf("\"instant %d\"", field->id);
    if (field->type.kind == ICEBERG_MAP)
        return convert_map(function, field, value, item);
    g_autofree char *element = convert(function, field->children->pdata[0], item);
    return g_strdup_printf("list_transform(%s, lambda %s: %s)", value, item, element);
}

char *instants_to_local(const IcebergField *field, const char *value)
{
    return convert("hive_to_local", field, value);
}

char *instants_from_local(const IcebergField *field, const char *value)
{
    return convert("hive_to_stored_instant", field, value);
}
