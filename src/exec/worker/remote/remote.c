#include "exec/worker/remote/remote.h"

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/remote/cursor.h"
#include "exec/worker/remote/grants.h"
#include "exec/worker/remote/operators.h"
#include "exec/worker/remote/values.h"
#include "exec/worker/runtime/uplink.h"

#define BATCH_BYTES (128 * KIB)
/* Far above any true figure, and low enough to be scaled and summed. */
#define MAX_COUNTER (INT64_C(1) << 50)
/*
 * A query's description takes the coordinator long to make. So it is first asked for at this age,
 * and then whenever the age has grown by as much again, or by a quarter.
 */
#define DESCRIBE_AFTER_MS 3000
#define AGE_PER_DESCRIPTION 4

typedef struct {
    GPtrArray *types; /* NULL until a page has the columns */
    Batch *batch;
} Result;

static void result_clear(Result *result)
{
    g_clear_pointer(&result->types, g_ptr_array_unref);
    g_clear_pointer(&result->batch, batch_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static void publish_counters(const json_t *stats)
{
    static const struct {
        const char *name;
        Metric metric;
    } counters[] = {
        {"cpuTimeMillis", METRIC_CPU_MS},
        {"processedBytes", METRIC_BYTES_READ},
        {"physicalInputBytes", METRIC_BYTES_READ},
        {"processedRows", METRIC_ROWS_READ},
        {"peakMemoryBytes", METRIC_PEAK_MEMORY},
        {"spilledBytes", METRIC_SPILLED_BYTES},
        {"physicalWrittenBytes", METRIC_BYTES_WRITTEN},
        {"totalSplits", METRIC_TASKS},
    };
    /* Trino's figures can fall back when a task ends, and a trigger's counter must not. */
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        int64_t value = json_integer_of(stats, counters[i].name);
        int64_t growth = CLAMP(value, 0, MAX_COUNTER) - uplink_metric(counters[i].metric);
        uplink_count(counters[i].metric, MAX(growth, 0));
    }
}

static bool begin_result(Result *result, const Cursor *cursor, const ForwardRequest *request,
                         GError **error)
{
    if (request->analysis->readable &&
        !remote_check_references(cursor->trino, request, json_text_of(cursor->page, "id"), error))
        return false;
    result->types = remote_types_read(json_object_get(cursor->page, "columns"), error);
    if (!result->types)
        return false;
    g_autoptr(GPtrArray) columns = remote_types_to_columns(result->types);
    result->batch = batch_new(columns);
    uplink_send_columns(columns);
    return true;
}

static bool add_row(Result *result, const json_t *row, GString *scratch, GError **error)
{
    if (!result->types || json_array_size(row) != result->types->len)
        return trino_nonsense(error, "a row does not match the result's columns");
    for (guint i = 0; i < result->types->len; i++)
        if (!remote_value_add(&result->batch->columns[i], result->types->pdata[i],
                              json_array_get(row, i), scratch))
            return trino_nonsense(error, "a value is not of its column's type");
    return true;
}

static bool send_rows(Result *result, const json_t *rows, GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t count = json_array_size(rows);
    for (size_t i = 0; i < count; i++) {
        if (!add_row(result, json_array_get(rows, i), scratch, error))
            return false;
        if (i + 1 == count || batch_bytes(result->batch) >= BATCH_BYTES) {
            uplink_count(METRIC_ROWS_RETURNED, batch_rows(result->batch));
            g_autoptr(GBytes) packed = batch_pack(result->batch);
            uplink_send_rows(packed);
        }
    }
    /* The next page may be long in coming. */
    uplink_flush();
    return true;
}

/* `due_ms` is the age at which the next description is wanted. */
static void follow_operators(const Cursor *cursor, const ForwardRequest *request, int64_t *due_ms)
{
    int64_t age_ms = json_integer_of(json_object_get(cursor->page, "stats"), "elapsedTimeMillis");
    age_ms = MIN(age_ms, MAX_COUNTER);
    bool is_due = cursor_has_next(cursor) ? age_ms >= *due_ms
                                          : age_ms >= DESCRIBE_AFTER_MS || request->is_examined;
    if (!is_due)
        return;
    *due_ms = age_ms + MAX(DESCRIBE_AFTER_MS, age_ms / AGE_PER_DESCRIPTION);
    g_autofree char *path = g_strconcat("/v1/query/", json_text_of(cursor->page, "id"), NULL);
    g_autoptr(json_t) query = trino_peek(cursor->trino, path);
    remote_trace_operators(query, request->cluster->catalog);
}

static bool run(Trino *trino, const ForwardRequest *request, GError **error)
{
    g_auto(Cursor) cursor = {.trino = trino};
    g_auto(Result) result = {0};
    if (!cursor_open(&cursor, request->analysis->sql, error))
        return false;
    uplink_name_remote(json_text_of(cursor.page, "id"));
    for (int64_t due_ms = DESCRIBE_AFTER_MS;;) {
        bool has_columns = json_is_array(json_object_get(cursor.page, "columns"));
        if ((has_columns && !result.types && !begin_result(&result, &cursor, request, error)) ||
            !send_rows(&result, json_object_get(cursor.page, "data"), error))
            return false;
        /* Not before the tables that it names are known to be the user's to read. */
        if (result.types)
            follow_operators(&cursor, request, &due_ms);
        if (!cursor_has_next(&cursor))
            return result.types || trino_nonsense(error, "the query ended with no result");
        bool sound = cursor_next(&cursor, error);
        publish_counters(json_object_get(cursor.page, "stats"));
        if (!sound && result.types && !cursor_has_next(&cursor))
            follow_operators(&cursor, request, &due_ms);
        if (!sound)
            return false;
    }
}

static bool describe_session(Trino *trino, const ForwardRequest *request, const char *time_zone,
                             GError **error)
{
    const char *pool = request->pool;
    g_autofree char *tag = pool && *pool ? g_strconcat("pool=", pool, NULL) : NULL;
    const char *const headers[][2] = {
        {"X-Trino-User", request->user},
        {"X-Trino-Source", "penstock"},
        {"X-Trino-Catalog", request->cluster->catalog},
        {"X-Trino-Schema", request->analysis->database},
        {"X-Trino-Time-Zone", time_zone},
        {"X-Trino-Trace-Token", request->token},
        {"X-Trino-Client-Tags", tag},
        {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (!trino_add_header(trino, headers[i][0], headers[i][1], error))
            return false;
    return true;
}

JobReply *remote_run(const ForwardRequest *request, const char *time_zone, GError **error)
{
    g_autoptr(Trino) trino = trino_new(request->cluster, error);
    bool done = trino && describe_session(trino, request, time_zone, error) &&
                (!request->analysis->readable || remote_check_plan(trino, request, error)) &&
                run(trino, request, error);
    return done ? job_reply_new(REPLY_ROWS_SENT) : NULL;
}
