#include "store/logs.h"

#include <inttypes.h>

#include "base/amounts.h"
#include "base/text.h"
#include "store/sysviews.h"

#define NO_KEY (-1)
#define MAX_KEYS 3
#define MAX_KNOWN_NAMES 4096
/* Every statement gives the row's number, its key, and then the view's columns that are needed. */
enum { AT_ROW, AT_KEY, AT_COLUMNS };

/* The columns that have an index. The first is a time. Each view also has its rowid, as _row. */
static const struct {
    const char *view;
    const char *keys[MAX_KEYS];
} logs[] = {
    {"wm_query_history", {"end_time", "submit_time", "query_id"}},
    {"wm_query_pools", {"end_time", "query_id"}},
    {"wm_trigger_events", {"event_time", "query_id"}},
    {"audit_log", {"event_time"}},
};

struct LogScan {
    Store *store;
    const Table *view;
    Sieve *sieve;
    int64_t end;
    int key;        /* the column whose index is followed */
    GPtrArray *ids; /* if that is text, those to look up */
    const char *owner;
    int owner_column;
    GHashTable *names; /* as they are stored -> whether that is the owner's */
};

/* The making of one excerpt. */
typedef struct {
    LogScan *scan;
    int key;
    ColumnSet needed;
    int places[MAX_SYSTEM_COLUMNS]; /* of the needed columns in the statement */
    guint rows_seen;
    Excerpt *excerpt;
} Reading;

static const char *const *keys_of(const Table *view)
{
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        if (g_str_equal(view->database, SYS_DATABASE) && g_str_equal(view->name, logs[i].view))
            return logs[i].keys;
    return NULL;
}

bool logs_include(const Table *view)
{
    return keys_of(view) != NULL;
}

static const char *name_of(const Table *view, int column)
{
    return ((const Column *)view->columns->pdata[column])->name;
}

/* `function` is min or max. 0 for an empty log. */
static int64_t extreme(Store *store, const Table *view, const char *function, const char *column)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT coalesce(%s(%s), 0) FROM temp.%s", function, column, view->name);
    Rows *rows = store_query(store, sql, "");
    return store_next(store, rows) ? store_integer(rows, 0) : 0;
}

int64_t logs_end(Store *store, const Table *view)
{
    return extreme(store, view, "max", "_row");
}

/* Times are taken to be evenly spread. */
static double rows_within(const LogScan *scan, int key, double all_rows)
{
    const Mesh *mesh = &scan->sieve->meshes[key];
    if (mesh->texts)
        return g_hash_table_size(mesh->texts);
    double first = (double)extreme(scan->store, scan->view, "min", name_of(scan->view, key));
    double last = (double)extreme(scan->store, scan->view, "max", name_of(scan->view, key));
    double span = MIN(last, (double)mesh->most) - MAX(first, (double)mesh->least) + 1;
    return all_rows * MAX(span, 0) / (last - first + 1);
}

LogScan *log_scan_new(Store *store, const Table *view, Sieve *sieve, const char *owner, int64_t end,
                      int64_t *estimate)
{
    LogScan *scan = g_new(LogScan, 1);
    *scan = (LogScan){
        .store = store,
        .view = view,
        .sieve = sieve,
        .end = end,
        .key = NO_KEY,
        .owner = owner,
        .owner_column = table_find_column(view, OWNER_COLUMN),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    double all_rows = (double)(end - extreme(store, view, "min", "_row") + 1);
    double fewest = all_rows;
    const char *const *keys = keys_of(view);
    for (size_t i = 0; i < MAX_KEYS && keys[i]; i++) {
        int key = table_find_column(view, keys[i]);
        double rows = sieve->columns & COLUMN_BIT(key) ? rows_within(scan, key, all_rows) : fewest;
        if (rows < fewest) {
            fewest = rows;
            scan->key = key;
        }
    }
    if (scan->key != NO_KEY && sieve->meshes[scan->key].texts)
        scan->ids = text_sorted_keys(sieve->meshes[scan->key].texts);
    *estimate = (int64_t)fewest;
    return scan;
}

void log_scan_free(LogScan *scan)
{
    g_clear_pointer(&scan->ids, g_ptr_array_unref);
    g_hash_table_unref(scan->names);
    sieve_free(scan->sieve);
    g_free(scan);
}

/* Folding each row's name would take longer than reading the row. */
static bool is_owner(LogScan *scan, const char *name)
{
    void *verdict = NULL;
    if (name && !g_hash_table_lookup_extended(scan->names, name, NULL, &verdict)) {
        g_autofree char *folded = text_fold(name);
        verdict = g_str_equal(folded, scan->owner) ? scan : NULL;
        if (g_hash_table_size(scan->names) == MAX_KNOWN_NAMES)
            g_hash_table_remove_all(scan->names);
        g_hash_table_insert(scan->names, g_strdup(name), verdict);
    }
    return verdict != NULL;
}

static Datum datum_at(const Reading *reading, Rows *rows, int column)
{
    return sysviews_datum(rows, reading->places[column],
                          reading->scan->view->columns->pdata[column]);
}

static int first_of(ColumnSet columns)
{
    return __builtin_ctzll(columns);
}

static bool is_for_viewer(const Reading *reading, Rows *rows)
{
    LogScan *scan = reading->scan;
    return !scan->owner || is_owner(scan, store_text(rows, reading->places[scan->owner_column]));
}

static bool passes_sieve(const Reading *reading, Rows *rows)
{
    const LogScan *scan = reading->scan;
    ColumnSet left = scan->sieve->columns & ~(scan->key == NO_KEY ? 0 : COLUMN_BIT(scan->key));
    for (; left; left &= left - 1)
        if (!mesh_passes(&scan->sieve->meshes[first_of(left)],
                         datum_at(reading, rows, first_of(left))))
            return false;
    return true;
}

static bool is_full(const Reading *reading)
{
    return reading->rows_seen >= EXCERPT_MAX_ROWS_SEEN ||
           reading->excerpt->data->len >= EXCERPT_MAX_BYTES;
}

/* False if the excerpt is full before the rows' end. */
static bool take(Reading *reading, Rows *rows)
{
    ExcerptHead *head = &reading->excerpt->head;
    for (reading->rows_seen++; store_next(reading->scan->store, rows); reading->rows_seen++) {
        if (is_for_viewer(reading, rows) && passes_sieve(reading, rows)) {
            for (ColumnSet left = head->columns; left; left &= left - 1)
                datum_write(reading->excerpt->data, datum_at(reading, rows, first_of(left)));
            head->rows++;
        }
        if (is_full(reading)) {
            head->next.row = store_integer(rows, AT_ROW);
            head->next.key = store_integer(rows, AT_KEY);
            return false;
        }
    }
    return true;
}

/* An amount is withheld before the sieve sees it, or a condition could measure it. */
static void append_column(GString *sql, const LogScan *scan, const char *name)
{
    if (scan->owner && amounts_include(name))
        g_string_append_printf(sql, ", CASE WHEN " RESTRICTED_COLUMN " IS NULL THEN %s END", name);
    else
        g_string_append_printf(sql, ", %s", name);
}

/* `rest` has a $ for the key's name. The + keeps SQLite from choosing its way by that bound. */
static char *select_sql(Reading *reading, const char *rest)
{
    const Table *view = reading->scan->view;
    GString *sql = g_string_new("SELECT _row, $");
    int place = AT_COLUMNS;
    for (ColumnSet left = reading->needed; left; left &= left - 1) {
        int column = first_of(left);
        reading->places[column] = column == reading->key ? AT_KEY : place++;
        if (column != reading->key)
            append_column(sql, reading->scan, name_of(view, column));
    }
    g_string_append_printf(sql, " FROM temp.%s WHERE +_row <= %" PRId64 " AND %s", view->name,
                           reading->scan->end, rest);
    g_string_replace(sql, "$", reading->key == NO_KEY ? "0" : name_of(view, reading->key), 0);
    return g_string_free(sql, FALSE);
}

#define SAME_KEY "$ = ? AND _row > ? ORDER BY _row"

static bool read_in_order(Reading *reading, Bookmark from)
{
    g_autofree char *sql = select_sql(reading, "_row > ? AND _row <= ? ORDER BY _row");
    return take(reading,
                store_query(reading->scan->store, sql, "ii", from.row, reading->scan->end));
}

static bool read_ids(Reading *reading)
{
    const GPtrArray *ids = reading->scan->ids;
    Bookmark *next = &reading->excerpt->head.next;
    g_autofree char *sql = select_sql(reading, SAME_KEY);
    for (; next->part < ids->len; next->part++, next->row = INT64_MIN)
        if (is_full(reading) || !take(reading, store_query(reading->scan->store, sql, "ti",
                                                           ids->pdata[next->part], next->row)))
            return false;
    return true;
}

/* In two statements, as SQLite would not seek by a pair of key and rowid. */
static bool read_range(Reading *reading, Bookmark from)
{
    Store *store = reading->scan->store;
    const Mesh *mesh = &reading->scan->sieve->meshes[reading->key];
    int64_t key = from.has_begun ? from.key : mesh->least;
    g_autofree char *same = select_sql(reading, SAME_KEY);
    g_autofree char *later = select_sql(reading, "$ > ? AND $ <= ? ORDER BY $, _row");
    return key > mesh->most || (take(reading, store_query(store, same, "ii", key, from.row)) &&
                                take(reading, store_query(store, later, "ii", key, mesh->most)));
}

void log_scan_read(LogScan *scan, ColumnSet columns, Bookmark from, Excerpt *excerpt)
{
    ExcerptHead *head = &excerpt->head;
    head->columns = columns & (ALL_COLUMNS >> (MAX_SYSTEM_COLUMNS - scan->view->columns->len));
    Reading reading = {
        .scan = scan,
        .key = scan->key,
        .needed = head->columns | scan->sieve->columns |
                  (scan->owner ? COLUMN_BIT(scan->owner_column) : 0),
        .excerpt = excerpt,
    };
    /* An index is a tenth of the table's size, and enough for a count. */
    int time = table_find_column(scan->view, keys_of(scan->view)[0]);
    if (reading.key == NO_KEY && !(reading.needed & ~COLUMN_BIT(time)))
        reading.key = time;
    if (!from.has_begun)
        from = (Bookmark){.row = INT64_MIN};
    head->next = from;
    head->next.has_begun = true;
    head->is_last = scan->ids               ? read_ids(&reading)
                    : reading.key == NO_KEY ? read_in_order(&reading, from)
                                            : read_range(&reading, from);
}

static bool is_time_key(const Table *view, int column)
{
    const char *const *keys = keys_of(view);
    for (size_t i = 0; i < MAX_KEYS && keys[i]; i++)
        if (table_find_column(view, keys[i]) == column)
            return datum_kind_of(view->columns->pdata[column]) == DATUM_INTEGER;
    return false;
}

/* The bookmark's `row` is the count so far. It may miss rows of one time, which does no harm. */
void log_scan_count_back(LogScan *scan, Latest latest, Bookmark from, ExcerptHead *head)
{
    head->next = (Bookmark){.has_begun = true, .key = INT64_MIN, .row = from.row};
    head->is_last = true;
    if (!is_time_key(scan->view, latest.column))
        return;
    Reading reading = {.scan = scan,
                       .key = latest.column,
                       .needed = scan->owner ? COLUMN_BIT(scan->owner_column) : 0};
    g_autofree char *sql = select_sql(&reading, "$ >= ? AND $ < ? ORDER BY $ DESC");
    Rows *rows = store_query(scan->store, sql, "ii", scan->sieve->meshes[latest.column].least,
                             from.has_begun ? from.key : INT64_MAX);
    while (store_next(scan->store, rows)) {
        head->next.row += is_for_viewer(&reading, rows);
        if (head->next.row >= latest.rows || ++reading.rows_seen == EXCERPT_MAX_ROWS_SEEN) {
            head->next.key = store_integer(rows, AT_KEY);
            head->is_last = head->next.row >= latest.rows;
            return;
        }
    }
}
