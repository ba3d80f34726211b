#include "store/recorded.h"

/* Less CPU than this, before or after a query's run, is replayed as a mere delay. */
#define MIN_CHORE_US 2000
/* Time with no slot that went on no CPU is taken to be the disk's up to this, and the plan's
 * beyond. */
#define MAX_CHORE_STALL_US 50000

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
    SLOTS,
    PREPARATION_CPU,
    ENGINE_CPU,
    EXECUTION,
    FINGERPRINT,
    FIRST_METRIC,
};

static const Metric metrics[] = {METRIC_PEAK_MEMORY,   METRIC_BYTES_READ,  METRIC_SPILLED_BYTES,
                                 METRIC_ROWS_RETURNED, METRIC_INPUT_FILES, METRIC_INPUT_DIRECTORIES,
                                 METRIC_IO_READ,       METRIC_IO_WRITTEN,  METRIC_S3_READ,
                                 METRIC_HDFS_READ,     METRIC_CACHE_HIT,   METRIC_HAS_STORES};

/* CPU_MS was rounded down, hence the half that is added. A statement that took no slot and hardly
 * any CPU, or a little and failed, was no load. */
static const char select_sql[] =
    "SELECT user_name, user_groups, application, requested_pool, session_id, statement,"
    " submit_time, analysis_us, state,"
    " reason GLOB 'Query killed by *' OR reason GLOB '*the server is stopping'"
    " OR reason GLOB 'Query timed out*',"
    " moves, max(end_time - submit_time, 0), queue_ms * 1000,"
    " cpu_ms * 1000 + iif(busy_us > 0, 500, 0), busy_us, stall_us, peak_threads, machine_cores,"
    " slots, preparation_cpu_us, engine_cpu_us, execution_ms * 1000, fingerprint,"
    " peak_memory_bytes, bytes_read, spilled_bytes, rows_returned, input_files, input_directories,"
    " coalesce(io_read_bytes, bytes_read + spilled_bytes),"
    " coalesce(io_written_bytes, spilled_bytes),"
    " coalesce(s3_bytes_read, 0), coalesce(hdfs_bytes_read, 0), coalesce(cache_hit_bytes, 0),"
    " coalesce(s3_bytes_read + hdfs_bytes_read + cache_hit_bytes, 0) > 0 "
    "FROM query_history WHERE submit_time >= ?1 AND submit_time < ?2 AND engine = 'duckdb'"
    " AND (state = 'REJECTED' OR pool_path IS NOT NULL"
    " AND (slots IS NOT 0 OR cpu_ms >= iif(state = 'FAILED', 100, 20))) LIMIT ?3";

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

static Chore chore_of(int64_t cpu_us, int64_t lasted_us)
{
    return (Chore){cpu_us, CLAMP(lasted_us - cpu_us, 0, MAX_CHORE_STALL_US)};
}

static void take_as_slotless(Recorded *query)
{
    Chore all = chore_of(query->needs.cpu_us, query->outcome.latency_us);
    query->analysis_us = 0;
    query->needs.is_slotless = true;
    query->needs.busy_us = all.cpu_us;
    query->needs.stall_us = all.stall_us;
    query->needs.threads = 1;
}

static void split_off_chores(Recorded *query, Rows *row)
{
    Needs *needs = &query->needs;
    int64_t engine_us = store_integer(row, ENGINE_CPU);
    Chore before = chore_of(store_integer(row, PREPARATION_CPU), query->analysis_us);
    Chore after = chore_of(MAX(needs->cpu_us - before.cpu_us - engine_us, 0),
                           query->outcome.latency_us - query->analysis_us -
                               query->outcome.queue_us - store_integer(row, EXECUTION));
    needs->cpu_us = engine_us;
    query->analysis_us = before.stall_us;
    if (before.cpu_us >= MIN_CHORE_US)
        needs->before.cpu_us = before.cpu_us;
    else
        query->analysis_us += before.cpu_us;
    if (after.cpu_us >= MIN_CHORE_US)
        needs->after = after;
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
    if (store_text(row, FINGERPRINT))
        fingerprint_parse(store_text(row, FINGERPRINT), &query.fingerprint, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        query.needs.metrics[metrics[i]] = store_integer(row, FIRST_METRIC + (int)i);
    if (store_integer(row, SLOTS) == 0 && query.outcome.ending != ENDING_REJECTED)
        take_as_slotless(&query);
    else if (store_integer(row, ENGINE_CPU) != UNSET)
        split_off_chores(&query, row);
    g_array_append_val(workload->recorded, query);
}

void recorded_load(Store *store, int64_t from, int64_t to, int64_t limit, Workload *workload)
{
    Rows *rows = store_query(store, select_sql, "iii", from, to, limit);
    while (store_next(store, rows))
        add_row(workload, rows);
}
