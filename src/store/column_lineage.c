#include "store/column_lineage.h"

#include "base/json.h"

/* One call of expiry goes on until it has deleted so many. */
#define EXPIRED_ROWS 2000

#define LINK_FIELDS                                                                                \
    "target_column, source_db, source_table, source_column, source_type, dependency, "             \
    "in_metastore, source_dropped, transformation"

/* These take a database and a name. A view reads whatever has the name that its text gives. */
#define IS_TARGET "target_db = ?1 AND target_table = ?2 AND target_dropped = 0 AND is_temporary = 0"
#define IS_SOURCE                                                                                  \
    "source_db = ?1 AND source_table = ?2 AND source_dropped = 0 AND NOT EXISTS (SELECT 1 FROM "   \
    "lineage_tracings WHERE id = tracing AND holder IS NOT NULL AND is_temporary = 0)"

const char *link_text(const json_t *link, LinkPart part)
{
    return json_string_value(json_array_get(link, part));
}

static void add_to_total(Store *store, int64_t rows)
{
    store_run(store, "UPDATE lineage_total SET row_count = row_count + ?", "i", rows);
}

static void forget_held(Store *store, int64_t holder)
{
    store_run(store, "DELETE FROM lineage_tracings WHERE holder = ?", "i", holder);
}

static char *digest_of(const Tracing *tracing)
{
    g_autofree char *links = json_dumps(tracing->links, JSON_COMPACT);
    g_autofree char *whole = g_strconcat(tracing->operation, links, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

static bool note_repeat(Store *store, const Tracing *tracing, const char *digest)
{
    return store_run(store,
                     "UPDATE lineage_tracings SET query_id = ?4, event_time = ?5, runs = runs + 1 "
                     "WHERE " IS_TARGET " AND digest = ?3 RETURNING 1",
                     "tttti", tracing->target->database, tracing->target->name, digest,
                     tracing->query_id, tracing->time);
}

static void insert(Store *store, const Tracing *tracing, int64_t holder, const char *digest)
{
    const Table *target = tracing->target;
    int64_t count = (int64_t)json_array_size(tracing->links);
    Rows *added = store_query(
        store,
        "INSERT INTO lineage_tracings (target_db, target_table, holder, is_temporary, digest, "
        "operation, query_id, event_time, first_time, row_count, is_cut) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?9, ?10) RETURNING id",
        "ttIbtttiib", target->database, target->name, holder, target->session != 0, digest,
        tracing->operation, tracing->query_id, tracing->time, count, tracing->is_cut);
    int64_t id = store_next(store, added) ? store_integer(added, 0) : 0;
    for (int64_t i = 0; i < count; i++) {
        const json_t *link = json_array_get(tracing->links, (size_t)i);
        store_run(store,
                  "INSERT INTO lineage_links (tracing, position, " LINK_FIELDS ") "
                  "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "iittttttiit", id, i, link_text(link, LINK_TARGET_COLUMN),
                  link_text(link, LINK_DATABASE), link_text(link, LINK_TABLE),
                  link_text(link, LINK_COLUMN), link_text(link, LINK_TYPE),
                  link_text(link, LINK_DEPENDENCY),
                  (int64_t)json_integer_value(json_array_get(link, LINK_IN_METASTORE)),
                  (int64_t)json_integer_value(json_array_get(link, LINK_IS_DROPPED)),
                  link_text(link, LINK_BEARING));
    }
}

/* The id of a table that holds its tracing, which a new one has only just got; else -1. */
static int64_t holder_of(Store *store, const Table *target)
{
    Rows *rows = store_query(store,
                             "SELECT id FROM tables WHERE db = ? AND name = ? AND session = ? "
                             "AND (session <> 0 OR view_text IS NOT NULL)",
                             "tti", target->database, target->name, target->session);
    return target->catalog == CATALOG_NATIVE && store_next(store, rows) ? store_integer(rows, 0)
                                                                        : -1;
}

void column_lineage_record(Store *store, const Tracing *tracing)
{
    int64_t holder = holder_of(store, tracing->target);
    if (holder >= 0) {
        forget_held(store, holder);
        insert(store, tracing, holder, NULL);
        return;
    }
    g_autofree char *digest = digest_of(tracing);
    if (json_array_size(tracing->links) && !note_repeat(store, tracing, digest)) {
        insert(store, tracing, -1, digest);
        add_to_total(store, (int64_t)json_array_size(tracing->links));
    }
}

static json_t *row_as_array(Rows *rows, int width)
{
    json_t *values = json_array();
    for (int i = 0; i < width; i++)
        json_array_append_new(values, store_value(rows, i));
    return values;
}

json_t *column_lineage_of_temporary(Store *store, int64_t id, bool *is_cut)
{
    json_t *links = json_array();
    Rows *rows = store_query(store,
                             "SELECT " LINK_FIELDS ", is_cut FROM lineage_tracings JOIN "
                             "lineage_links ON tracing = id WHERE holder = ? ORDER BY position",
                             "i", id);
    while (store_next(store, rows)) {
        json_array_append_new(links, row_as_array(rows, LINK_BEARING + 1));
        *is_cut |= store_integer(rows, LINK_BEARING + 1) > 0;
    }
    return links;
}

json_t *column_lineage_name_now(Store *store, int64_t id)
{
    Rows *rows = store_query(store, "SELECT db, name FROM tables WHERE id = ?", "i", id);
    return store_next(store, rows) ? row_as_array(rows, 2) : NULL;
}

/* Links that are about to change no longer match their digest. */
static void forget_digests(Store *store, const char *database, const char *name)
{
    store_run(store,
              "UPDATE lineage_tracings SET digest = NULL WHERE (" IS_TARGET ") OR id IN "
              "(SELECT tracing FROM lineage_links WHERE source_db = ?1 AND source_table = ?2)",
              "tt", database, name);
}

void column_lineage_follow_table(Store *store, const Table *table)
{
    g_autoptr(json_t) old = table->session ? NULL : column_lineage_name_now(store, table->id);
    const char *database = json_string_value(json_array_get(old, 0));
    const char *name = json_string_value(json_array_get(old, 1));
    if (!old || (g_str_equal(database, table->database) && g_str_equal(name, table->name)))
        return;
    forget_digests(store, database, name);
    store_run(store,
              "UPDATE lineage_tracings SET target_db = ?3, target_table = ?4 WHERE " IS_TARGET,
              "tttt", database, name, table->database, table->name);
    store_run(store, "UPDATE lineage_links SET source_db = ?3, source_table = ?4 WHERE " IS_SOURCE,
              "tttt", database, name, table->database, table->name);
}

void column_lineage_drop_table(Store *store, const Table *table)
{
    if (table->session) {
        forget_held(store, table->id);
        return;
    }
    forget_digests(store, table->database, table->name);
    store_run(store, "UPDATE lineage_links SET source_dropped = 1 WHERE " IS_SOURCE, "tt",
              table->database, table->name);
    Rows *held = store_query(store, "SELECT row_count FROM lineage_tracings WHERE holder = ?", "i",
                             table->id);
    if (store_next(store, held))
        add_to_total(store, store_integer(held, 0));
    store_run(store,
              "UPDATE lineage_tracings SET target_dropped = 1, holder = NULL WHERE " IS_TARGET,
              "tt", table->database, table->name);
}

void column_lineage_rename_column(Store *store, const Table *table, const char *from,
                                  const char *to)
{
    if (table->session) {
        store_run(store,
                  "UPDATE lineage_links SET target_column = ?3 WHERE target_column = ?2 AND "
                  "tracing IN (SELECT id FROM lineage_tracings WHERE holder = ?1)",
                  "itt", table->id, from, to);
        return;
    }
    forget_digests(store, table->database, table->name);
    store_run(store,
              "UPDATE lineage_links SET target_column = ?4 WHERE target_column = ?3 AND "
              "tracing IN (SELECT id FROM lineage_tracings WHERE " IS_TARGET ")",
              "tttt", table->database, table->name, from, to);
    store_run(store,
              "UPDATE lineage_links SET source_column = ?4 WHERE source_column = ?3 AND " IS_SOURCE,
              "tttt", table->database, table->name, from, to);
}

bool column_lineage_expire(Store *store, int64_t before, int64_t most_rows)
{
    for (int64_t deleted = 0; deleted < EXPIRED_ROWS;) {
        Rows *oldest = store_query(
            store,
            "SELECT id, row_count FROM (SELECT * FROM lineage_tracings WHERE holder IS NULL "
            "ORDER BY event_time LIMIT 1) AS oldest "
            "WHERE event_time < ? OR (SELECT row_count FROM lineage_total) > ?",
            "ii", before, most_rows);
        if (!store_next(store, oldest))
            return false;
        int64_t id = store_integer(oldest, 0), count = store_integer(oldest, 1);
        store_run(store, "DELETE FROM lineage_tracings WHERE id = ?", "i", id);
        add_to_total(store, -count);
        deleted += count + 1;
    }
    return true;
}
