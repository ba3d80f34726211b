#include "catalog/system.h"

#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/driver.h"
#include "catalog/rights.h"
#include "store/baselines.h"
#include "store/column_lineage.h"
#include "store/logs.h"
#include "store/sysviews.h"
#include "table/properties.h"

/* Each may take a look-up of grants. */
#define MAX_ROWS_COPIED 512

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

bool system_view_is_log(const Table *view)
{
    return logs_include(view);
}

static bool is_of_baselines(const Table *view)
{
    return g_str_equal(view->name, BASELINES_VIEW);
}

bool system_view_follows_history(const Table *view)
{
    return system_view_is_log(view) || is_of_baselines(view);
}

const char *system_view_owner(const Table *view, const Viewer *viewer)
{
    return !viewer->admin && table_find_column(view, OWNER_COLUMN) >= 0 ? viewer->user : NULL;
}

/* A view of the catalog ends in hidden columns: the database, table and column that a row is about.
 */
static bool may_see_object(Store *store, const Viewer *viewer, Rows *rows, int shown)
{
    if (store_width(rows) == shown)
        return true;
    const char *database = store_text(rows, shown);
    const char *table = store_text(rows, shown + 1);
    if (!table)
        return rights_see_database(store, viewer, database);
    g_autoptr(json_t) columns = rights_columns(store, viewer, database, table);
    if (!columns || store_width(rows) == shown + 2)
        return !columns;
    const char *column = store_text(rows, shown + 2);
    return column ? json_object_get(columns, column) != NULL : json_object_size(columns) > 0;
}

/* SYS.TABLE_PARAMS has each property's name in its second column. */
static bool is_withheld_statistic(Store *store, const Table *view, const Viewer *viewer, Rows *rows)
{
    if (!g_str_equal(view->name, "table_params") || !property_is_statistic(store_text(rows, 1)))
        return false;
    int shown = (int)view->columns->len;
    Viewer own = viewer_without_session(viewer);
    own.skips_metastore = true;
    g_autoptr(Table) table = catalog_open(store, &own, PRIVILEGE_SELECT, store_text(rows, shown),
                                          store_text(rows, shown + 1), NULL);
    return !table;
}

/* `first` is the place of the hidden database, table and column of one end of a link. */
static bool may_see_end(Store *store, const Viewer *viewer, Rows *rows, int first)
{
    const char *database = store_text(rows, first);
    if (!database)
        return !viewer->guarded;
    g_autoptr(json_t) columns =
        rights_columns(store, viewer, database, store_text(rows, first + 1));
    const char *column = store_text(rows, first + 2);
    return !columns || (column && json_object_get(columns, column));
}

static bool may_see_row(Store *store, const Table *view, const Viewer *viewer, Rows *rows)
{
    if (g_str_equal(view->name, LINEAGE_VIEW))
        return may_see_end(store, viewer, rows, (int)view->columns->len) &&
               may_see_end(store, viewer, rows, (int)view->columns->len + LINEAGE_END_COLUMNS);
    if (is_of_baselines(view))
        return g_strcmp0(store_text(rows, (int)view->columns->len),
                         viewer->admin ? ADMINISTRATORS : viewer->user) == 0;
    if (g_str_equal(view->name, "policies"))
        return rights_administer(store, viewer, store_text(rows, (int)view->columns->len));
    const char *owner = system_view_owner(view, viewer);
    const char *user = owner ? store_text(rows, table_find_column(view, OWNER_COLUMN)) : NULL;
    g_autofree char *folded = user ? text_fold(user) : NULL;
    return g_strcmp0(folded, owner) == 0 &&
           may_see_object(store, viewer, rows, (int)view->columns->len) &&
           !is_withheld_statistic(store, view, viewer, rows);
}

void system_view_copy(Store *store, const Table *view, const Viewer *viewer, Rows **position,
                      Excerpt *excerpt)
{
    g_assert(!logs_include(view));
    Rows *rows = *position = *position ? *position : sysviews_select(store, view);
    excerpt->head.columns = ALL_COLUMNS;
    for (int seen = 0; seen < MAX_ROWS_COPIED && excerpt->data->len < EXCERPT_MAX_BYTES; seen++) {
        if (!store_next(store, rows)) {
            excerpt->head.is_last = true;
            *position = NULL;
            return;
        }
        if (!may_see_row(store, view, viewer, rows))
            continue;
        for (guint i = 0; i < view->columns->len; i++)
            datum_write(excerpt->data, sysviews_datum(rows, (int)i, view->columns->pdata[i]));
        excerpt->head.rows++;
    }
}

int64_t system_log_end(Store *store, const Table *view)
{
    return logs_end(store, view);
}

LogScan *system_log_open(Store *store, const Table *view, const Viewer *viewer, Sieve *sieve,
                         int64_t end, int64_t *estimate)
{
    return log_scan_new(store, view, sieve, system_view_owner(view, viewer), end, estimate);
}

void system_log_read(LogScan *scan, ColumnSet columns, Bookmark from, Excerpt *excerpt)
{
    log_scan_read(scan, columns, from, excerpt);
}

void system_log_count_back(LogScan *scan, Latest latest, Bookmark from, ExcerptHead *head)
{
    log_scan_count_back(scan, latest, from, head);
}

void system_log_close(LogScan *scan)
{
    log_scan_free(scan);
}
