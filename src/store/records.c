#include "store/records.h"

static char *insert_sql(const char *table, json_t *row)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (row, name, value) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
        g_string_append(marks, marks->len ? ", ?" : "?");
    }
    return g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", table, names->str, marks->str);
}

void records_insert(Store *store, const char *table, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        g_autofree char *sql = insert_sql(table, row);
        store_next(store, store_query_with(store, sql, row));
    }
}

void records_expire(Store *store, int64_t before)
{
    store_run(store, "DELETE FROM " HISTORY_TABLE " WHERE end_time < ?", "i", before);
    store_run(store, "DELETE FROM " TRIGGER_EVENTS_TABLE " WHERE event_time < ?", "i", before);
}

void records_expire_audit(Store *store, int64_t before)
{
    store_run(store, "DELETE FROM " AUDIT_TABLE " WHERE event_time < ?", "i", before);
}
