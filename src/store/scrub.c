#include "store/scrub.h"

#include <string.h>

#include "base/text.h"
#include "store/records.h"
#include "store/wipe.h"

#define SEARCHED_AT_ONCE 5000
#define REWRITTEN_AT_ONCE 100
/* Past so many, findings are counted by their place alone. */
#define MAX_NAMED_FINDINGS 1000
enum { AT_ROWID, AT_OBJECT, AT_MAY_MASK, FIRST_TEXT };

#define OF_TABLE "(SELECT db || '.' || name FROM tables WHERE id = table_id)"

typedef struct {
    const char *table;
    const char *place;
    const char *masked; /* its columns that may be changed, with spaces around each */
    const char *object; /* SQL for the name of what a row describes */
    const char *only;   /* SQL for which rows may be changed; NULL for all */
} Known;

/* Who did a thing is never masked, or an administrator could disown what they did. */
static const Known known_tables[] = {
    {HISTORY_TABLE, "history", .masked = " statement reason application requested_pool "},
    {AUDIT_TABLE, "audit log", .masked = " object detail "},
    {TRIGGER_EVENTS_TABLE, "trigger events", .masked = " trigger_name trigger_expression "},
    {"normalized_texts", "fingerprints", .masked = " normalized_text "},
    {PROFILES_TABLE, "profiles", .masked = " packed "},
    /* The name of a table that still stands decides who sees the row. */
    {"lineage_links", "lineage", " source_db source_table source_column ",
     "source_db || '.' || source_table", "source_db = '' OR source_dropped"},
    {"lineage_tracings", "lineage", " target_db target_table ", "target_db || '.' || target_table",
     "target_db = '' OR target_dropped"},
    {"access_policies", .object = "name || ' ON ' || db || '.' || table_name"},
    {"grants", .object = "kind || ' ' || name"},
    {"databases", .object = "name"},
    {"tables", .object = "db || '.' || name"},
    {"columns", .object = OF_TABLE},
    {"partitions", .object = OF_TABLE},
    {"row_counts", .object = OF_TABLE},
    {"column_statistics", .object = OF_TABLE},
    {"plan_versions", .object = "plan"},
};

/* The server makes up the others' values. */
#define SEARCHED_COLUMNS                                                                           \
    "SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', 'BLOB') AND name NOT IN ("       \
    "'query_id', 'last_query_id', 'fingerprint', 'state', 'kind', 'engine', 'event', 'action', "   \
    "'wait_reason', 'baseline_growth', 'latest', 'durations', 'digest', 'operation', "             \
    "'dependency', 'transformation', 'source_type', 'principal_kind', 'catalog')"

struct Scrub {
    Needle *needle;
    ProfileTest is_in_profile;
    char *file;
    json_t *report;
    GPtrArray *tables; /* those that are left, the present one last; NULL at first */

    /* Of the present table. */
    Known known;
    GPtrArray *columns; /* NULL until it is begun */
    char *search;
    bool has_rowids;
    int64_t position, last;
    GArray *found; /* of rowids */
};

void scrub_count(json_t *report, const char *outcome, const char *place, const char *object,
                 int64_t count)
{
    g_autofree char *key = g_strjoin("\n", outcome, place, object, NULL);
    json_t *finding = json_object_get(report, key);
    if (!finding && object && json_object_size(report) >= MAX_NAMED_FINDINGS) {
        object = NULL;
        key[strlen(outcome) + 1 + strlen(place)] = '\0';
        finding = json_object_get(report, key);
    }
    json_object_set_new(
        report, key,
        json_pack("{ss ss ss? sI}", "outcome", outcome, "place", place, "object", object, "count",
                  (json_int_t)(count + json_integer_value(json_object_get(finding, "count")))));
}

Scrub *scrub_new(Needle *needle, ProfileTest is_in_profile, const char *file, json_t *report)
{
    Scrub *scrub = g_new(Scrub, 1);
    *scrub = (Scrub){needle, is_in_profile, g_strdup(file), report,
                     .found = g_array_new(false, false, sizeof(int64_t))};
    return scrub;
}

static void leave_table(Scrub *scrub)
{
    g_clear_pointer(&scrub->columns, g_ptr_array_unref);
    g_clear_pointer(&scrub->search, g_free);
}

void scrub_free(Scrub *scrub)
{
    leave_table(scrub);
    g_clear_pointer(&scrub->tables, g_ptr_array_unref);
    g_array_unref(scrub->found);
    g_free(scrub->file);
    g_free(scrub);
}

static void count_erased(const Scrub *scrub, int64_t rows)
{
    if (scrub->file)
        scrub_count(scrub->report, SCRUB_ERASED, scrub->file, NULL, rows);
    else if (scrub->known.place)
        scrub_count(scrub->report, SCRUB_ERASED, scrub->known.place, NULL, rows);
}

static void count_left(const Scrub *scrub, const char *column, const char *name)
{
    g_autofree char *place = g_strdup_printf("%s%s%s.%s", scrub->file ? scrub->file : "",
                                             scrub->file ? ": " : "", scrub->known.table, column);
    g_autofree char *object = g_strdup(name);
    needle_scrub(scrub->needle, object);
    scrub_count(scrub->report, SCRUB_LEFT, place, object, 1);
}

static Known known_of(const char *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_tables); i++)
        if (g_str_equal(known_tables[i].table, table))
            return known_tables[i];
    return (Known){.table = table};
}

/* The logs have rowids. The other tables are of the catalog's size, and are read in one batch. */
static void enter_table(Scrub *scrub, Store *store, const char *table)
{
    scrub->known = known_of(table);
    scrub->columns = store_texts(store, store_query(store, SEARCHED_COLUMNS, "t", table));
    scrub->has_rowids = !store_run(
        store, "SELECT 1 FROM sqlite_schema WHERE name = ? AND sql LIKE '%WITHOUT ROWID%'", "t",
        table);
    g_autoptr(GString) from = g_string_new(" FROM ");
    text_append_quoted(from, table, '"');
    GString *search = g_string_new(NULL);
    g_string_printf(search, "SELECT %s, %s, %s", scrub->has_rowids ? "rowid" : "0",
                    scrub->known.object ? scrub->known.object : "NULL",
                    scrub->known.only ? scrub->known.only : "1");
    for (guint i = 0; i < scrub->columns->len; i++)
        text_append_quoted(g_string_append(search, ", "), scrub->columns->pdata[i], '"');
    g_string_append_printf(search, "%s WHERE %s", from->str,
                           scrub->has_rowids ? "rowid > ? AND rowid <= ? ORDER BY rowid" : "? < ?");
    scrub->search = g_string_free(search, false);
    g_autofree char *last = g_strconcat("SELECT max(rowid)", from->str, NULL);
    scrub->position = -1;
    scrub->last = scrub->has_rowids ? store_number(store, last) : 0;
    count_erased(scrub, 0);
}

static bool is_masked(const Scrub *scrub, Rows *rows, const char *column)
{
    g_autofree char *word = g_strdup_printf(" %s ", column);
    return scrub->known.masked && strstr(scrub->known.masked, word) &&
           store_integer(rows, AT_MAY_MASK);
}

static bool is_profile(const Scrub *scrub, const char *column)
{
    return g_str_equal(column, "packed") && g_str_equal(scrub->known.table, PROFILES_TABLE);
}

static bool cell_holds(const Scrub *scrub, Rows *rows, guint column)
{
    if (is_profile(scrub, scrub->columns->pdata[column])) {
        g_autoptr(GBytes) packed = store_bytes(rows, FIRST_TEXT + (int)column);
        return scrub->is_in_profile(scrub->needle, packed);
    }
    const char *text = store_text(rows, FIRST_TEXT + (int)column);
    return text && needle_is_in(scrub->needle, text, strlen(text));
}

static void search_row(Scrub *scrub, Rows *rows)
{
    bool is_found = false;
    for (guint i = 0; i < scrub->columns->len; i++) {
        if (!cell_holds(scrub, rows, i))
            continue;
        if (is_masked(scrub, rows, scrub->columns->pdata[i]))
            is_found = true;
        else
            count_left(scrub, scrub->columns->pdata[i], store_text(rows, AT_OBJECT));
    }
    if (is_found)
        g_array_append_val(scrub->found, scrub->position);
}

void scrub_search(Scrub *scrub, Store *store)
{
    if (!scrub->tables)
        scrub->tables = store_texts(
            store, store_query(store,
                               "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT "
                               "LIKE 'sqlite%' ORDER BY name DESC",
                               ""));
    if (scrub->columns && scrub->position >= scrub->last) {
        leave_table(scrub);
        g_ptr_array_set_size(scrub->tables, (int)scrub->tables->len - 1);
    }
    if (!scrub->tables->len)
        return;
    if (!scrub->columns)
        enter_table(scrub, store, scrub->tables->pdata[scrub->tables->len - 1]);
    Rows *rows = store_query(store, scrub->search, "ii", scrub->position, scrub->last);
    for (int searched = 1; store_next(store, rows); searched++) {
        scrub->position = store_integer(rows, AT_ROWID);
        search_row(scrub, rows);
        if (scrub->has_rowids &&
            (searched == SEARCHED_AT_ONCE || scrub->found->len == REWRITTEN_AT_ONCE))
            return;
    }
    scrub->position = scrub->last;
}

bool scrub_has_found(const Scrub *scrub)
{
    return scrub->found->len > 0;
}

/* It is read again, as it may have expired since. A profile goes whole. */
static bool rewrite_row(Scrub *scrub, Store *store, int64_t rowid)
{
    g_assert(scrub->columns);
    Rows *rows = store_query(store, scrub->search, "ii", rowid - 1, rowid);
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free); /* SQL, then its text */
    const char *table = scrub->known.table;
    while (store_next(store, rows)) {
        for (guint i = 0; i < scrub->columns->len; i++) {
            const char *column = scrub->columns->pdata[i];
            if (!is_masked(scrub, rows, column) || !cell_holds(scrub, rows, i))
                continue;
            char *text = g_strdup(store_text(rows, FIRST_TEXT + (int)i));
            needle_scrub(scrub->needle, text);
            g_ptr_array_add(changes, is_profile(scrub, column)
                                         ? g_strdup_printf("DELETE FROM %s WHERE rowid = ?2", table)
                                         : g_strdup_printf("UPDATE %s SET %s = ?1 WHERE rowid = ?2",
                                                           table, column));
            g_ptr_array_add(changes, text);
        }
    }
    for (guint i = 0; i < changes->len; i += 2)
        store_run(store, changes->pdata[i], "ti", changes->pdata[i + 1], rowid);
    return changes->len > 0;
}

void scrub_rewrite(Scrub *scrub, Store *store)
{
    int64_t rewritten = 0;
    for (guint i = 0; i < scrub->found->len; i++)
        rewritten += rewrite_row(scrub, store, g_array_index(scrub->found, int64_t, i));
    g_array_set_size(scrub->found, 0);
    count_erased(scrub, rewritten);
}

bool scrub_is_done(const Scrub *scrub)
{
    return scrub->tables && !scrub->tables->len;
}

bool scrub_copy(Scrub *scrub, const char *path, GError **error)
{
    g_autoptr(Store) store = store_open_copy(path, error);
    if (!store)
        return false;
    while (!scrub_is_done(scrub)) {
        store_begin(store);
        scrub_search(scrub, store);
        scrub_rewrite(scrub, store);
        if (!store_end(store, error))
            return false;
    }
    WipeProgress progress = WIPE_GOES_ON;
    for (int64_t done = 0; progress == WIPE_GOES_ON || progress == WIPE_WAITS;)
        progress = wipe_step(store, &done, error);
    return progress == WIPE_DONE;
}
