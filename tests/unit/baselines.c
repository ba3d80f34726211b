/* Fingerprints' running figures, and how a run compares with them. */
#include "store/baselines.h"
#include "store/runs.h"
#include "support/scratch.h"
#include "support/suite.h"

static Store *store;
static int64_t now;

static void begin(void)
{
    store = until_test_ends(store_open(scratch_folder(), NULL), (GDestroyNotify)store_close);
    store_begin(store);
}

static void release_json(void *value)
{
    json_decref(value);
}

/* `members` are those of a JSON object, and replace the ones of an ordinary run. */
static json_t *row_with(const char *members)
{
    json_t *row =
        json_pack("{ss ss ss ss ss ss si si si si}", "fingerprint", "f", NORMALIZED_TEXT,
                  "select ?", "query_id", "q", "user_name", "Ann", "state", "FINISHED", "pool_path",
                  "a", "elapsed_ms", 400, "work_ms", 400, "cpu_ms", 700, "input_files", 10);
    json_object_update_new(row, json_loads(format("{%s}", members), 0, NULL));
    return until_test_ends(row, release_json);
}

static const json_t *section_of(const json_t *row)
{
    return until_test_ends(baselines_section(store, row), release_json);
}

static const json_t *run(int times, const char *members)
{
    json_t *row = NULL;
    while (times--) {
        row = row_with(members);
        json_object_set_new(row, "end_time", json_integer(++now));
        baselines_count(store, row);
    }
    return section_of(row);
}

static const char *ask(const char *sql)
{
    g_autoptr(GPtrArray) values = store_texts(store, store_query(store, sql, ""));
    ck_assert_uint_eq(values->len, 1);
    return format("%s", (char *)values->pdata[0]);
}

static const char *figures(const char *audience)
{
    return ask(format("SELECT printf('%%s %%s %%s %%s %%s %%s', runs, unfinished_runs, p50_ms, "
                      "p95_ms, cpu_ms, usual_pool) FROM wm_fingerprints WHERE _audience = '%s'",
                      audience));
}

TEST(the_figures_are_of_the_latest_finished_runs)
{
    begin();
    for (int ms = MAX_KEPT_RUNS; ms > 0; ms--)
        run(1, format("\"elapsed_ms\": %d", ms));
    run(200, "\"state\": \"KILLED\", \"elapsed_ms\": 9000, \"pool_path\": \"b\"");
    ck_assert_str_eq(figures("ann"), "300 200 50 95 700 a");
    run(49, "\"elapsed_ms\": 1000, \"cpu_ms\": 0, \"pool_path\": \"b\"");
    ck_assert_str_eq(figures("ann"), "349 200 50 1000 700 a");
    run(2, "\"elapsed_ms\": 1000, \"cpu_ms\": 0, \"pool_path\": \"b\"");
    ck_assert_str_eq(figures("ann"), "351 200 1000 1000 0 b");
}

TEST(a_user_is_compared_only_with_their_own_runs)
{
    begin();
    run(10, "");
    const json_t *section = run(1, "\"user_name\": \"bob\", \"elapsed_ms\": 5000");
    ck_assert_str_eq(json_text_of(section, "verdict"), "unknown");
    ck_assert_int_eq(json_integer_of(section, "runs"), 0);
    ck_assert_ptr_null(json_object_get(section, "p50_ms"));
    ck_assert_str_eq(figures("bob"), "1 0 5000 5000 700 a");
    ck_assert_str_eq(figures(ADMINISTRATORS), "11 0 400 5000 700 a");
}

static const struct {
    const char *members;
    const char *verdict;
    const char *summary;
} deviations[] = {
    {"\"elapsed_ms\": 700", "usual", "It took 700 ms, against its usual 400 ms over 5 runs."},
    {"\"elapsed_ms\": 100", "faster", "It took 100 ms, far below its usual 400 ms over 5 runs."},
    {"\"elapsed_ms\": 100, \"state\": \"FAILED\"", "usual",
     "It stopped after 100 ms, against its usual 400 ms over 5 runs."},
    {"\"elapsed_ms\": 5200, \"queue_ms\": 4700, \"work_ms\": 500", "slower",
     "It took 5.2 s, 13.0 times its usual 400 ms over 5 runs; waiting for a slot grew most, from "
     "0 ms to 4.7 s."},
    {"\"elapsed_ms\": 4000, \"queue_ms\": 600, \"io_ms\": 3000, \"cpu_ms\": 9000, "
     "\"input_files\": 900",
     "slower",
     "It took 4.0 s, 10.0 times its usual 400 ms over 5 runs; I/O grew most, from 0 ms to 3.0 s, "
     "and files read went from 10 to 900."},
};

TEST_EACH(a_run_is_told_which_part_grew, deviations)
{
    begin();
    run(5, "");
    const json_t *live = section_of(row_with(deviations[_i].members));
    const json_t *ended = run(1, deviations[_i].members);
    ck_assert_str_eq(json_text_of(ended, "verdict"), deviations[_i].verdict);
    ck_assert_str_eq(json_text_of(ended, "summary"), deviations[_i].summary);
    ck_assert(json_equal(json_object_get(live, "grew"), json_object_get(ended, "grew")));
    assert_contains(json_text_of(live, "summary"), "So far");
}

TEST(a_time_that_it_often_takes_is_not_far)
{
    begin();
    run(8, "");
    run(2, "\"elapsed_ms\": 5000");
    ck_assert_str_eq(json_text_of(run(1, "\"elapsed_ms\": 4000"), "verdict"), "usual");
}

TEST(old_baselines_go_with_their_texts)
{
    begin();
    run(1, "\"fingerprint\": \"old\"");
    run(1, "");
    run(1, "\"user_name\": \"bob\"");
    ck_assert_int_eq(baselines_expire(store, now, 100), 3);
    ck_assert_str_eq(ask("SELECT fingerprint FROM normalized_texts"), "f");
    ck_assert_str_eq(figures(ADMINISTRATORS), "2 0 400 400 700 a");
}

TEST(a_flood_of_one_off_queries_spares_those_that_recur)
{
    begin();
    run(2, "");
    store_run(store,
              "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
              "INSERT INTO baselines (fingerprint, audience, runs, unfinished_runs, total_cpu_ms,"
              " first_time, last_time, last_query_id, latest) "
              "SELECT i, 'bob', 1, 0, 0, 0, ? + i, '', '' FROM n",
              "ii", (int64_t)MAX_BASELINES, now);
    baselines_trim(store);
    ck_assert_str_eq(ask("SELECT count(*) FROM baselines"), "19000");
    ck_assert_str_eq(figures("ann"), "2 0 400 400 700 a");
}
