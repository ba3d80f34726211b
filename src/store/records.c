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

void records_insert(Store *store, const char *table, json_t *row)
{
    g_autofree char *sql = insert_sql(table, row);
    store_next(store, store_query_with(store, sql, row));
}

int64_t records_expire(Store *store, const char *table, int64_t before, int64_t most)
{
    const char *time = g_str_has_suffix(table, "_events") ? "event_time" : "end_time";
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE rowid IN (SELECT rowid FROM %s "
                                           "WHERE %s < ? ORDER BY %s LIMIT ?) RETURNING 1",
                                           table, table, time, time);
    int64_t count = 0;
    for (Rows *rows = store_query(store, sql, "ii", before, most); store_next(store, rows);)
        count++;
    return count;
}
