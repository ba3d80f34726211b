#include "catalog/system.h"

#include "base/text.h"
#include "catalog/driver.h"
#include "catalog/rights.h"
#include "store/sysviews.h"

#define OWNER_COLUMN "user_name"

static Table *find_table(Store *store, const char *database, const char *name)
{
    return database_is_system(database) ? sysviews_find(store, database, name) : NULL;
}

static GPtrArray *list_tables(Store *store, const char *database, TableListing listing)
{
    return database_is_system(database) && listing != LIST_MATERIALIZED
               ? sysviews_list(store, database)
               : g_ptr_array_new();
}

/* Its two databases are rows of the native catalog, so that information_schema lists them. */
const CatalogDriver system_driver = {.find_table = find_table, .list_tables = list_tables};

bool system_view_is_live(Store *store, const Table *view)
{
    return sysviews_is_live(store, view->name);
}

bool system_view_is_private(const Table *view)
{
    return table_find_column(view, OWNER_COLUMN) >= 0;
}

bool system_row_belongs_to(const json_t *row, const char *owner)
{
    const char *user = json_text_of(row, OWNER_COLUMN);
    g_autofree char *folded = owner && user ? text_fold(user) : NULL;
    return g_strcmp0(folded, owner) == 0;
}

/* A view of the catalog ends in two hidden columns: the database and table that a row is about. */
static bool may_see_object(Store *store, const Viewer *viewer, Rows *rows, int shown)
{
    if (store_width(rows) == shown)
        return true;
    const char *database = store_text(rows, shown);
    const char *table = store_text(rows, shown + 1);
    return table ? rights_allow(store, viewer, PRIVILEGE_SELECT, database, table)
                 : rights_see_database(store, viewer, database);
}

void system_view_scan(Store *store, const Table *view, const Viewer *viewer, RowVisitor visit,
                      void *data)
{
    const char *owner = !viewer->admin && system_view_is_private(view) ? viewer->user : NULL;
    Rows *rows = sysviews_select(store, view);
    while (store_next(store, rows)) {
        if (!may_see_object(store, viewer, rows, (int)view->columns->len))
            continue;
        g_autoptr(json_t) row = json_object();
        for (guint i = 0; i < view->columns->len; i++)
            json_object_set_new_nocheck(row, ((Column *)view->columns->pdata[i])->name,
                                        store_value(rows, (int)i));
        if (system_row_belongs_to(row, owner))
            visit(row, data);
    }
}
