#include "store/recorded.h"

/* In the order of the SELECT. */
enum {
    USER,
    GROUPS,
    APPLICATION,
    REQUESTED_POOL,
    SESSION,
    STATEMENT,
    SUBMIT_TIME,
    ANALYSIS,
    STATE,
    GIVEN_UP,
    MOVES,
    LATENCY,
    QUEUE,
    CPU,
    BUSY,
    STALL,
    THREADS,
    CORES,
    FIRST_METRIC,
};

static const Metric metrics[] = {METRIC_PEAK_MEMORY,   METRIC_BYTES_READ,
                                 METRIC_SPILLED_BYTES, METRIC_ROWS_RETURNED,
                                 METRIC_INPUT_FILES,   METRIC_INPUT_DIRECTORIES};

/* CPU_MS was rounded down, hence the half that is added. */
static const char select_sql[] =
    "SELECT user_name, user_groups, application, requested_pool, session_id, statement,"
    " submit_time, analysis_us, state,"
    " reason GLOB 'Query killed by *' OR reason GLOB '*the server is stopping'"
    " OR reason GLOB 'Query timed out*',"
    " moves, max(end_time - submit_time, 0), queue_ms * 1000,"
    " cpu_ms * 1000 + iif(busy_us > 0, 500, 0), busy_us, stall_us, peak_threads, machine_cores,"
    " peak_memory_bytes, bytes_read, spilled_bytes, rows_returned, input_files, input_directories "
    "FROM query_history WHERE submit_time >= ?1 AND submit_time < ?2"
    " AND engine = 'duckdb' AND (coalesce(slots, pool_path IS NOT NULL) OR state = 'REJECTED')"
    " LIMIT ?3";

static Ending ending_of(Rows *row)
{
    const char *state = store_text(row, STATE);
    if (g_str_equal(state, query_state_names[QUERY_FINISHED]))
        return ENDING_FINISHED;
    if (g_str_equal(state, query_state_names[QUERY_REJECTED]))
        return ENDING_REJECTED;
    if (g_str_equal(state, query_state_names[QUERY_CANCELLED]) || store_integer(row, GIVEN_UP) == 1)
        return ENDING_ABANDONED;
    return g_str_equal(state, query_state_names[QUERY_KILLED]) ? ENDING_KILLED : ENDING_FAILED;
}

static void add_row(Workload *workload, Rows *row)
{
    Recorded query = {
        .identity =
            workload_identity(workload, store_text(row, USER), store_text(row, GROUPS),
                              store_text(row, APPLICATION), store_text(row, REQUESTED_POOL)),
        .session = store_integer(row, SESSION),
        .statement = workload_statement_key(store_text(row, STATEMENT)),
        .submitted_at = store_integer(row, SUBMIT_TIME),
        .analysis_us = store_integer(row, ANALYSIS),
        .needs.cpu_us = store_integer(row, CPU),
        .needs.busy_us = store_integer(row, BUSY),
        .needs.stall_us = store_integer(row, STALL),
        .needs.threads = (int)store_integer(row, THREADS),
        .needs.machine_cores = (int)store_integer(row, CORES),
        .outcome = {ending_of(row), (int)store_integer(row, MOVES), store_integer(row, LATENCY),
                    store_integer(row, QUEUE)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        query.needs.metrics[metrics[i]] = store_integer(row, FIRST_METRIC + (int)i);
    g_array_append_val(workload->recorded, query);
}

void recorded_load(Store *store, int64_t from, int64_t to, int64_t limit, Workload *workload)
{
    Rows *rows = store_query(store, select_sql, "iii", from, to, limit);
    while (store_next(store, rows))
        add_row(workload, rows);
}
