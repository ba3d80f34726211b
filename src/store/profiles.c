#include "store/profiles.h"

#include "store/records.h"

/* About what a row takes besides its profile, with its entry in the index. */
#define ROW_BYTES 80
#define NEXT_POSITION                                                                              \
    "SELECT position + length(packed) + " G_STRINGIFY(ROW_BYTES) " FROM " PROFILES_TABLE           \
                                                                 " ORDER BY position DESC LIMIT 1"

void profiles_insert(Store *store, const char *query_id, int64_t end_time, GBytes *packed)
{
    store_run(store,
              "INSERT INTO " PROFILES_TABLE " (position, query_id, end_time, packed) "
              "VALUES (coalesce((" NEXT_POSITION "), 0), ?, ?, ?)",
              "tiB", query_id, end_time, packed);
}

int64_t profiles_trim(Store *store, int64_t total_bytes, int64_t most)
{
    Rows *rows = store_query(store,
                             "DELETE FROM " PROFILES_TABLE " WHERE position IN (SELECT position "
                             "FROM " PROFILES_TABLE " WHERE position < (" NEXT_POSITION ") - ? "
                             "ORDER BY position LIMIT ?) RETURNING 1",
                             "ii", total_bytes, most);
    int64_t count = 0;
    while (store_next(store, rows))
        count++;
    return count;
}

GBytes *profiles_find(Store *store, const json_t *row)
{
    Rows *rows = store_query(
        store, "SELECT packed FROM " PROFILES_TABLE " WHERE end_time = ? AND query_id = ?", "it",
        json_integer_of(row, "end_time"), json_text_of(row, "query_id"));
    return store_next(store, rows) ? store_bytes(rows, 0) : NULL;
}

json_t *profiles_find_query(Store *store, const char *query_id)
{
    Rows *rows =
        store_query(store, "SELECT * FROM " HISTORY_TABLE " WHERE query_id = ?", "t", query_id);
    return store_next(store, rows) ? store_row(rows) : NULL;
}

json_t *profiles_find_firings(Store *store, const char *query_id)
{
    Rows *rows = store_query(store,
                             "SELECT * FROM " TRIGGER_EVENTS_TABLE
                             " WHERE query_id = ? ORDER BY event_time LIMIT 100",
                             "t", query_id);
    json_t *firings = json_array();
    while (store_next(store, rows))
        json_array_append_new(firings, store_row(rows));
    return firings;
}
