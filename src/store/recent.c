#include "store/recent.h"

#include "base/amounts.h"
#include "base/text.h"
#include "store/records.h"
#include "store/shown.h"

static json_t *with_statement(Store *store, json_t *firing)
{
    Rows *rows = store_query(store, "SELECT statement FROM " HISTORY_TABLE " WHERE query_id = ?",
                             "t", json_text_of(firing, "query_id"));
    json_object_set_new(firing, "statement",
                        store_next(store, rows) ? store_value(rows, 0) : json_null());
    return shown_shorten(firing);
}

json_t *recent_firings(Store *store, const char *owner, size_t limit)
{
    json_t *found = json_array();
    /* No index serves a name, so the limit bounds the cost of a user who has few rows. */
    Rows *rows = store_query(
        store,
        "SELECT user_name, query_id, trigger_name, action, counter_value, "
        "trigger_expression, pool_path, destination_pool, event_time, " RESTRICTED_COLUMN
        " FROM " TRIGGER_EVENTS_TABLE " ORDER BY event_time DESC LIMIT 10000",
        "");
    while (json_array_size(found) < limit && store_next(store, rows)) {
        g_autofree char *user = owner ? text_fold(store_text(rows, 0)) : NULL;
        if (g_strcmp0(user, owner) == 0)
            json_array_append_new(found,
                                  with_statement(store, amounts_screen(store_row(rows), !owner)));
    }
    return found;
}
