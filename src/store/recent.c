#include "store/recent.h"

#include "base/text.h"
#include "store/records.h"

/* No index serves a folded name, so this bounds the cost of a user who has few rows. */
#define NEWEST_FIRST " DESC LIMIT 10000"

/* The first column is the user's name. */
static json_t *read_rows(Store *store, const char *sql, const char *owner, size_t limit)
{
    json_t *found = json_array();
    Rows *rows = store_query(store, sql, "");
    while (json_array_size(found) < limit && store_next(store, rows)) {
        g_autofree char *user = owner ? text_fold(store_text(rows, 0)) : NULL;
        if (g_strcmp0(user, owner) == 0)
            json_array_append_new(found, store_row(rows));
    }
    return found;
}

json_t *recent_queries(Store *store, const char *owner, size_t limit)
{
    return read_rows(store,
                     "SELECT user_name, query_id, application, pool_path, state, reason, queue_ms, "
                     "execution_ms, cpu_ms, peak_memory_bytes, bytes_read, spilled_bytes, "
                     "rows_returned, statement, submit_time, end_time "
                     "FROM " HISTORY_TABLE " WHERE kind = 'QUERY' ORDER BY end_time" NEWEST_FIRST,
                     owner, limit);
}

json_t *recent_firings(Store *store, const char *owner, size_t limit)
{
    return read_rows(store,
                     "SELECT user_name, query_id, trigger_name, action, counter_value, "
                     "trigger_expression, pool_path, destination_pool, event_time "
                     "FROM " TRIGGER_EVENTS_TABLE " ORDER BY event_time" NEWEST_FIRST,
                     owner, limit);
}
