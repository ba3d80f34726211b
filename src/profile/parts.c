#include "profile/parts.h"

static const struct {
    const char *cause;
    const char *label;
} parts[] = {
    {"analysis", "in analysis"},
    {"queue", "waiting for a slot"},
    {"process_wait", "waiting for a process"},
    {"work", "computing"},
    {"io", "reading and writing"},
    {"remote", "running on Trino"},
    {"throttled", "held back for other queries"},
    {"capped", "held back by its pool's own limit"},
    {"starved", "waiting for cores that other programs had"},
    {"table_wait", "waiting for its turn at a table"},
    {"client_wait", "waiting for its client"},
    {"commit", "committing"},
    {"other", "unexplained"},
};

static bool has_parts(const json_t *row)
{
    return json_is_integer(json_object_get(row, "elapsed_ms"));
}

int64_t parts_whole(const json_t *row)
{
    if (has_parts(row))
        return json_integer_of(row, "elapsed_ms");
    int64_t lasted_us = json_integer_of(row, "end_time") - json_integer_of(row, "submit_time");
    return MAX(lasted_us / G_TIME_SPAN_MILLISECOND,
               json_integer_of(row, "queue_ms") + json_integer_of(row, "execution_ms"));
}

const char *parts_label(const char *cause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (g_strcmp0(parts[i].cause, cause) == 0)
            return parts[i].label;
    return "running";
}

static void add_part(json_t *list, const char *cause, const char *column, int64_t ms)
{
    if (ms > 0)
        json_array_append_new(list, json_pack("{ss ss ss sI}", "cause", cause, "column", column,
                                              "label", parts_label(cause), "ms", (json_int_t)ms));
}

json_t *parts_list(const json_t *row)
{
    json_t *list = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *column = g_strconcat(parts[i].cause, "_ms", NULL);
        add_part(list, parts[i].cause, column, json_integer_of(row, column));
    }
    if (!has_parts(row))
        add_part(list, UNKNOWN_CAUSE, "execution_ms",
                 parts_whole(row) - json_integer_of(row, "queue_ms"));
    return list;
}
