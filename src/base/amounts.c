#include "base/amounts.h"

#include "base/metric.h"

bool amounts_include(const char *column)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (g_str_equal(column, metric_column(metric)))
            return metric_is_amount(metric);
    return g_str_equal(column, "counter_value");
}

json_t *amounts_mark(json_t *row, bool is_restricted)
{
    if (is_restricted)
        json_object_set_new(row, RESTRICTED_COLUMN, json_integer(1));
    return row;
}

bool amounts_are_marked(const json_t *row)
{
    return json_is_integer(json_object_get(row, RESTRICTED_COLUMN));
}

json_t *amounts_screen(json_t *row, bool is_for_admin)
{
    if (!is_for_admin && amounts_are_marked(row))
        for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
            if (amounts_include(json_object_iter_key(at)))
                json_object_iter_set_new(row, at, json_null());
    json_object_del(row, RESTRICTED_COLUMN);
    return row;
}
