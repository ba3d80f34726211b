#include "store/deliveries.h"

void deliveries_enter(Store *store, const char *tag, const json_t *plan)
{
    store_run(store, "INSERT INTO deliveries VALUES (?, 0, ?)", "tj", tag, plan);
}

void deliveries_mark_landed(Store *store, const char *tag)
{
    store_run(store, "UPDATE deliveries SET has_landed = 1 WHERE tag = ?", "t", tag);
}

void deliveries_strike_out(Store *store, const char *tag)
{
    store_run(store, "DELETE FROM deliveries WHERE tag = ?", "t", tag);
}

json_t *deliveries_list(Store *store)
{
    json_t *list = json_array();
    Rows *rows =
        store_query(store, "SELECT tag, has_landed, plan FROM deliveries ORDER BY tag", "");
    while (store_next(store, rows))
        json_array_append_new(list, json_pack("{ss sb so}", "tag", store_text(rows, 0),
                                              "has_landed", store_integer(rows, 1) != 0, "plan",
                                              store_object(store, rows, 2, "deliveries")));
    return list;
}
