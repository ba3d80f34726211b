/* Counters, and conditions on them. */
#include "support/suite.h"
#include "wm/plan/condition.h"

static const int64_t metrics[METRIC_COUNT] = {[METRIC_BYTES_READ] = 10, [METRIC_QUEUE_MS] = 3};

#define OWN UINT64_C(0xf0000000000000ab)

static const struct {
    const char *postfix;
    bool holds;
} truths[] = {
    {"BYTES_READ > 9", true},
    {"BYTES_READ > 10", false},
    {"BYTES_READ >= 10", true},
    {"BYTES_READ >= 11", false},
    {"BYTES_READ < 11", true},
    {"BYTES_READ < 10", false},
    {"BYTES_READ <= 10", true},
    {"BYTES_READ <= 9", false},
    {"BYTES_READ = 10", true},
    {"BYTES_READ = 9", false},
    {"BYTES_READ = 11", false},
    {"BYTES_READ > 9;QUEUE_TIME > 2;AND", true},
    {"BYTES_READ > 9;QUEUE_TIME > 3;AND", false},
    {"BYTES_READ > 10;QUEUE_TIME > 2;OR", true},
    {"BYTES_READ > 10;QUEUE_TIME > 3;OR", false},
    {"BYTES_READ > 10;NOT", true},
    {"FINGERPRINT = f0000000000000ab", true},
    {"FINGERPRINT = 00000000000000ab", false},
    {"FINGERPRINT = 00000000000000ab;NOT", true},
    {"FINGERPRINT = f0000000000000ab;QUEUE_TIME > 3;AND", false},
    /* A local query has no tasks to count. */
    {"TOTAL_TASKS < 5", false},
    {"TOTAL_TASKS > 5;NOT", false},
    /* No engine reports SHUFFLE_BYTES. */
    {"SHUFFLE_BYTES >= 0", false},
    {"SHUFFLE_BYTES > 5;NOT", false},
    {"SHUFFLE_BYTES > 5;BYTES_READ > 9;OR", true},
    {"SHUFFLE_BYTES > 5;BYTES_READ > 10;AND;NOT", true},
};

TEST_EACH(a_condition_holds_or_not_and_survives_storing, truths)
{
    g_autoptr(GArray) condition = condition_decode(truths[_i].postfix);
    ck_assert_int_eq(condition_holds(condition, metrics, OWN), truths[_i].holds);
    ck_assert_str_eq(kept(condition_encode(condition)), truths[_i].postfix);
}

TEST(a_query_with_no_fingerprint_meets_no_comparison_of_one)
{
    g_autoptr(GArray) condition = condition_decode("FINGERPRINT = 00000000000000ab;NOT");
    ck_assert(!condition_holds(condition, metrics, NO_FINGERPRINT));
}

static const char *const damaged[] = {
    "",
    ";",
    "AND",
    "NOT",
    "BYTES_READ >",
    "BYTES_READ > x",
    "NO_SUCH > 1",
    "FINGERPRINT = ab",
    "FINGERPRINT > f0000000000000ab",
    "BYTES_READ AND 1",
    "BYTES_READ > 1;OR",
    "BYTES_READ > 1;BYTES_READ > 2",
};

TEST_EACH(a_damaged_condition_does_not_decode, damaged)
{
    ck_assert_ptr_null(condition_decode(damaged[_i]));
}

TEST(a_stored_condition_has_no_more_terms_than_evaluation_has_room_for)
{
    g_autoptr(GArray) longest =
        condition_decode(format("BYTES_READ > 10%s", repeated(";NOT", CONDITION_MAX_TERMS - 1)));
    ck_assert(condition_holds(longest, metrics, OWN));
    ck_assert_ptr_null(
        condition_decode(format("BYTES_READ > 10%s", repeated(";NOT", CONDITION_MAX_TERMS))));
}

static const struct {
    const char *postfix;
    int64_t value;
} witnesses[] = {
    {"BYTES_READ > 99;QUEUE_TIME > 2;OR", 3},
    {"BYTES_READ > 9;QUEUE_TIME > 2;OR", 10},
    {"BYTES_READ > 9;QUEUE_TIME > 2;AND", 10},
    {"SHUFFLE_BYTES > 0;QUEUE_TIME > 2;OR", 3},
    {"FINGERPRINT = f0000000000000ab", -1},
    {"FINGERPRINT = f0000000000000ab;QUEUE_TIME > 2;AND", 3},
    /* A true comparison that did not make the condition hold. */
    {"BYTES_READ > 9;SPILLED_BYTES > 0;AND;QUEUE_TIME > 2;OR", 3},
    {"BYTES_READ > 9;NOT;QUEUE_TIME > 2;OR", 3},
    {"BYTES_READ > 9;QUEUE_TIME > 3;AND;NOT", 3},
};

TEST_EACH(the_reported_value_is_that_of_the_comparison_which_makes_it_hold, witnesses)
{
    g_autoptr(GArray) condition = condition_decode(witnesses[_i].postfix);
    ck_assert(condition_holds(condition, metrics, OWN));
    ck_assert_int_eq(condition_witness(condition, metrics, OWN), witnesses[_i].value);
}

static const struct {
    const char *name;
    Metric metric;
    Unit unit;
} known[] = {
    {"execution_time_ms", METRIC_EXECUTION_MS, UNIT_TIME},
    {"Elapsed_Time_Ms", METRIC_ELAPSED_MS, UNIT_TIME},
    {"CPU_MILLISECONDS", METRIC_CPU_MS, UNIT_TIME},
    {"bytes_read", METRIC_BYTES_READ, UNIT_BYTES},
    {"HDFS_BYTES_READ", METRIC_HDFS_READ, UNIT_BYTES},
    {"S3A_BYTES_WRITTEN", METRIC_BYTES_WRITTEN, UNIT_BYTES},
    {"DAG_INPUT_FILES", METRIC_INPUT_FILES, UNIT_COUNT},
    {"CREATED_DYNAMIC_PARTITIONS", METRIC_CREATED_PARTITIONS, UNIT_COUNT},
    {"shuffle_bytes", METRIC_NONE, UNIT_BYTES},
    {"TOTAL_TASKS", METRIC_TASKS, UNIT_COUNT},
    {"RECORDS_IN", METRIC_ROWS_READ, UNIT_COUNT},
    {"VERTEX_RAW_INPUT_SPLITS", METRIC_NONE, UNIT_COUNT},
    {"HDFS_READ_OPS", METRIC_NONE, UNIT_COUNT},
};

TEST_EACH(hives_counter_names_are_known_in_any_case, known)
{
    const Counter *counter = counter_find(known[_i].name, NULL);
    ck_assert_ptr_nonnull(counter);
    ck_assert_int_eq(counter->metric, known[_i].metric);
    ck_assert_int_eq(counter->unit, known[_i].unit);
}

TEST(no_counter_hides_another_of_the_same_name)
{
    for (const Counter *counter = counters; counter->name; counter++)
        ck_assert_ptr_eq(counter_find(counter->name, NULL), counter);
}
