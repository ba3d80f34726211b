#include "store/baselines.h"

#include "base/text.h"
#include "store/deviation.h"
#include "store/runs.h"

/* A trim reads them all, so it makes room for many. */
#define TRIMMED_AT_ONCE 1000
/* In a trim each further run counts as a day's youth, so that one-off queries go first. */
#define YOUTH_PER_RUN_US G_TIME_SPAN_DAY
#define MAX_YOUTHFUL_RUNS 8

typedef struct {
    bool is_stored;
    char *runs;
    char *usual_pool;
} Baseline;

static void baseline_clear(Baseline *baseline)
{
    g_free(baseline->runs);
    g_free(baseline->usual_pool);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Baseline, baseline_clear)

static Baseline load(Store *store, const json_t *row, const char *audience)
{
    Baseline baseline = {0};
    Rows *rows = store_query(
        store, "SELECT latest, usual_pool FROM baselines WHERE fingerprint = ? AND audience = ?",
        "tt", json_text_of(row, "fingerprint"), audience);
    while (store_next(store, rows))
        baseline = (Baseline){true, g_strdup(store_text(rows, 0)), g_strdup(store_text(rows, 1))};
    if (!baseline.runs)
        baseline.runs = g_strdup("");
    return baseline;
}

/* Only its name is kept, so another pool takes over as a run ends there. */
static const char *usual_pool(const Baseline *baseline, const char *runs, const char *pool)
{
    if (!baseline->usual_pool || g_strcmp0(pool, baseline->usual_pool) == 0)
        return pool;
    Series pools;
    runs_read(runs, MEASURE_POOL, &pools);
    return series_count_of(&pools, runs_pool_key(pool)) >=
                   series_count_of(&pools, runs_pool_key(baseline->usual_pool))
               ? pool
               : baseline->usual_pool;
}

/* A run that did not finish is counted, and changes nothing that is usual. */
static void add_run(Store *store, const json_t *row, const char *audience, const Baseline *baseline,
                    int width)
{
    bool has_finished = json_text_is(row, "state", "FINISHED");
    g_autofree char *runs =
        has_finished ? runs_add(baseline->runs, row, width) : g_strdup(baseline->runs);
    Series times;
    Series cpu;
    runs_read(runs, MEASURE_ELAPSED, &times);
    runs_read(runs, MEASURE_CPU, &cpu);
    store_run(store,
              "INSERT INTO baselines (fingerprint, audience, runs, unfinished_runs, p50_ms, p95_ms,"
              " cpu_ms, total_cpu_ms, usual_pool, first_time, last_time, last_query_id, latest) "
              "VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, ?10, ?11) "
              "ON CONFLICT (fingerprint, audience) DO UPDATE SET runs = baselines.runs + 1,"
              " unfinished_runs = baselines.unfinished_runs + ?3, p50_ms = ?4, p95_ms = ?5,"
              " cpu_ms = ?6, total_cpu_ms = baselines.total_cpu_ms + ?7, usual_pool = ?8,"
              " last_time = ?9, last_query_id = ?10, latest = ?11",
              "ttbIIIititt", json_text_of(row, "fingerprint"), audience, !has_finished,
              series_percentile(&times, 50), series_percentile(&times, 95),
              series_percentile(&cpu, 50), json_integer_of(row, "cpu_ms"),
              has_finished ? usual_pool(baseline, runs, json_text_of(row, "pool_path"))
                           : baseline->usual_pool,
              json_integer_of(row, "end_time"), json_text_of(row, "query_id"), runs);
}

bool baselines_count(Store *store, json_t *row)
{
    g_autoptr(json_t) text = json_incref(json_object_get(row, NORMALIZED_TEXT));
    if (!text)
        return false;
    json_object_del(row, NORMALIZED_TEXT);
    g_autofree char *user = text_fold(json_text_of(row, "user_name"));
    g_auto(Baseline) own = load(store, row, user);
    g_auto(Baseline) all = load(store, row, ADMINISTRATORS);
    if (!own.is_stored || !all.is_stored)
        store_run(store, "INSERT INTO normalized_texts VALUES (?, ?) ON CONFLICT DO NOTHING", "tt",
                  json_text_of(row, "fingerprint"), json_string_value(text));
    deviation_note(row, own.runs);
    add_run(store, row, user, &own, measure_count);
    add_run(store, row, ADMINISTRATORS, &all, FIRST_DETAIL);
    return !own.is_stored || !all.is_stored;
}

/* Runs a DELETE that returns fingerprints, and drops the texts that it leaves unused. */
static int64_t forget(Store *store, Rows *deletion)
{
    g_autoptr(GPtrArray) gone = store_texts(store, deletion);
    for (guint i = 0; i < gone->len; i++)
        store_run(store,
                  "DELETE FROM normalized_texts WHERE fingerprint = ?1"
                  " AND NOT EXISTS (SELECT 1 FROM baselines WHERE fingerprint = ?1)",
                  "t", (const char *)gone->pdata[i]);
    return gone->len;
}

void baselines_trim(Store *store)
{
    int64_t excess = 0;
    for (Rows *rows = store_query(store, "SELECT count(*) FROM baselines", "");
         store_next(store, rows);)
        excess = store_integer(rows, 0) - MAX_BASELINES;
    if (excess > 0)
        forget(store, store_query(store,
                                  "DELETE FROM baselines WHERE (fingerprint, audience) IN ("
                                  "SELECT fingerprint, audience FROM baselines ORDER BY last_time +"
                                  " ?1 * CASE WHEN runs < ?2 THEN runs ELSE ?2 END LIMIT ?3) "
                                  "RETURNING fingerprint",
                                  "iii", (int64_t)YOUTH_PER_RUN_US, (int64_t)MAX_YOUTHFUL_RUNS,
                                  excess + TRIMMED_AT_ONCE));
}

int64_t baselines_expire(Store *store, int64_t before, int64_t most)
{
    return forget(store, store_query(store,
                                     "DELETE FROM baselines WHERE (fingerprint, audience) IN ("
                                     "SELECT fingerprint, audience FROM baselines"
                                     " WHERE last_time < ? LIMIT ?) RETURNING fingerprint",
                                     "ii", before, most));
}

json_t *baselines_section(Store *store, const json_t *row)
{
    if (!json_text_of(row, "fingerprint"))
        return NULL;
    if (json_object_get(row, "end_time"))
        return deviation_section(row);
    g_autoptr(json_t) compared = json_copy((json_t *)row);
    g_autofree char *user = text_fold(json_text_of(row, "user_name"));
    g_auto(Baseline) own = load(store, row, user);
    deviation_note(compared, own.runs);
    return deviation_section(compared);
}
