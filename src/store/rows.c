#include "store/rows.h"

#include "base/text.h"
#include "store/rights.h"

#define OWNER_COLUMN "user_name"

bool rows_are_live(Store *store, const char *view)
{
    return store_run(store, "SELECT 1 FROM sqlite_temp_schema WHERE type = 'table' AND name = ?",
                     "t", view);
}

bool rows_are_private(const Table *view)
{
    for (guint i = 0; i < view->columns->len; i++)
        if (g_str_equal(((Column *)view->columns->pdata[i])->name, OWNER_COLUMN))
            return true;
    return false;
}

bool rows_belong_to(const json_t *row, const char *owner)
{
    const char *user = json_text_of(row, OWNER_COLUMN);
    g_autofree char *folded = owner && user ? text_fold(user) : NULL;
    return g_strcmp0(folded, owner) == 0;
}

/* A view of the catalog ends in two hidden columns: the database and table that a row is about. */
static bool may_see_object(Store *store, const Viewer *viewer, Rows *rows, int shown)
{
    if (!viewer || store_width(rows) == shown)
        return true;
    const char *database = store_text(rows, shown);
    const char *table = store_text(rows, shown + 1);
    return table ? rights_allow(store, viewer, PRIVILEGE_SELECT, database, table)
                 : rights_see_database(store, viewer, database);
}

void rows_scan(Store *store, const Table *view, const Viewer *viewer, RowVisitor visit, void *data)
{
    const char *owner = viewer && !viewer->admin && rows_are_private(view) ? viewer->user : NULL;
    /* The name is that of a view which the catalog found, not a user's text. */
    g_autofree char *sql = g_strdup_printf(
        "SELECT * FROM temp.\"%s%s\"",
        g_str_equal(view->database, SYS_DATABASE) ? "" : INFORMATION_SCHEMA ".", view->name);
    Rows *rows = store_query(store, sql, "");
    while (store_next(store, rows)) {
        if (!may_see_object(store, viewer, rows, (int)view->columns->len))
            continue;
        g_autoptr(json_t) row = json_object();
        for (guint i = 0; i < view->columns->len; i++)
            json_object_set_new_nocheck(row, ((Column *)view->columns->pdata[i])->name,
                                        store_value(rows, (int)i));
        if (rows_belong_to(row, owner))
            visit(row, data);
    }
}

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

void rows_insert(Store *store, const char *table, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        g_autofree char *sql = insert_sql(table, row);
        store_next(store, store_query_with(store, sql, row));
    }
}

void rows_expire(Store *store, int64_t before)
{
    store_run(store, "DELETE FROM " HISTORY_TABLE " WHERE end_time < ?", "i", before);
    store_run(store, "DELETE FROM " TRIGGER_EVENTS_TABLE " WHERE event_time < ?", "i", before);
}

void rows_expire_audit(Store *store, int64_t before)
{
    store_run(store, "DELETE FROM " AUDIT_TABLE " WHERE event_time < ?", "i", before);
}
