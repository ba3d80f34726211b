#include "sql/query/translate.h"

#include <string.h>

#include "sql/query/bind/query.h"
#include "sql/query/lineage/derive.h"
#include "sql/query/passes.h"

static void scan_free(void *data)
{
    Scan *scan = data;
    g_ptr_array_unref(scan->filters);
    g_free(scan);
}

Translation *translation_new(void)
{
    Translation *result = g_new(Translation, 1);
    *result = (Translation){
        .columns = columns_new(),
        .marker = g_strdup_printf("p%08x%08x_", g_random_int(), g_random_int()),
        .scans = g_ptr_array_new_with_free_func(scan_free),
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
        .barriers = barriers_new(),
        .writes = g_ptr_array_new_with_free_func((GDestroyNotify)write_spec_free),
        .derivations = json_array(),
    };
    return result;
}

static Translation *translate(const Translator *translator, const char *query, bool is_view,
                              GError **error)
{
    g_autoptr(Translation) result = translation_new();
    g_auto(Binder) binder = {0};
    binder_init(&binder, translator, result, error);
    binder.build.in_time_travel = translator->in_time_travel;
    const Relation *relation = query_bind_text(&binder, query, NULL);
    if (relation && is_view)
        json_array_append_new(
            result->derivations,
            derive((Derived){.root = relation->query, .width = relation->fields->len}));
    if (!relation || !passes_run(&binder, relation->query, query))
        return NULL;
    for (guint i = 0; i < relation->fields->len; i++) {
        const Field *field = relation->fields->pdata[i];
        columns_add(result->columns, field->name, field->value->type, NULL);
    }
    return g_steal_pointer(&result);
}

Translation *translate_query(const Translator *translator, const char *query, GError **error)
{
    return translate(translator, query, false, error);
}

Translation *translate_view(const Translator *translator, const char *query, GError **error)
{
    return translate(translator, query, true, error);
}

void translation_free(Translation *translation)
{
    g_free(translation->sql);
    g_ptr_array_unref(translation->columns);
    g_free(translation->marker);
    g_ptr_array_unref(translation->scans);
    g_ptr_array_unref(translation->tables);
    g_ptr_array_unref(translation->barriers);
    g_ptr_array_unref(translation->writes);
    json_decref(translation->derivations);
    g_free(translation);
}

char *translation_with_scans(const char *sql, const char *marker, const GPtrArray *relations)
{
    GString *bound = g_string_new(NULL);
    for (const char *at; (at = strstr(sql, marker));) {
        char *end = NULL;
        guint64 index = g_ascii_strtoull(at + strlen(marker), &end, 10);
        g_string_append_len(bound, sql, at - sql);
        if (index < relations->len)
            g_string_append_printf(bound, "(%s)", (char *)relations->pdata[index]);
        sql = end;
    }
    return g_string_free(g_string_append(bound, sql), FALSE);
}
