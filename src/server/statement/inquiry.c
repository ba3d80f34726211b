#include "server/statement/inquiry.h"

#include "base/text.h"

/* Clients use JDBC's name for a type of table, or that of Hive's metastore. */
static const struct {
    const char *name;
    unsigned kinds;
} type_names[] = {
    {"TABLE", KIND_TABLES},
    {"MANAGED_TABLE", KIND_MANAGED},
    {"EXTERNAL_TABLE", KIND_EXTERNAL},
    {"MATERIALIZED_VIEW", KIND_MATERIALIZED},
    {"MATERIALIZED VIEW", KIND_MATERIALIZED},
    {"VIEW", KIND_VIEW},
    {"VIRTUAL_VIEW", KIND_VIEW},
};

static unsigned kinds_named(const GPtrArray *types)
{
    if (!types || !types->len)
        return KIND_ALL;
    unsigned kinds = 0;
    for (guint i = 0; i < types->len; i++)
        for (size_t j = 0; types->pdata[i] && j < G_N_ELEMENTS(type_names); j++)
            if (g_ascii_strcasecmp(types->pdata[i], type_names[j].name) == 0)
                kinds |= type_names[j].kinds;
    return kinds;
}

Inquiry *inquiry_new(InquiryKind kind, const char *schema, const char *name, const char *column,
                     const GPtrArray *table_types, GError **error)
{
    g_autoptr(Inquiry) inquiry = g_new(Inquiry, 1);
    *inquiry = (Inquiry){.kind = kind, .table_kinds = kinds_named(table_types)};
    if (!(inquiry->schema = pattern_new(schema && *schema ? schema : NULL, error)) ||
        !(inquiry->name = pattern_new(name, error)) ||
        !(inquiry->column = pattern_new(column, error)))
        return NULL;
    return g_steal_pointer(&inquiry);
}

void inquiry_name_tables(Inquiry *inquiry, const char *const names[NAMED_COUNT])
{
    for (size_t i = 0; i < NAMED_COUNT; i++) {
        g_autofree char *valid = names[i] && *names[i] ? g_utf8_make_valid(names[i], -1) : NULL;
        inquiry->named[i] = valid ? text_fold(valid) : NULL;
    }
}

void inquiry_free(Inquiry *inquiry)
{
    for (size_t i = 0; i < NAMED_COUNT; i++)
        g_free(inquiry->named[i]);
    g_clear_pointer(&inquiry->schema, pattern_free);
    g_clear_pointer(&inquiry->name, pattern_free);
    g_clear_pointer(&inquiry->column, pattern_free);
    g_free(inquiry);
}
