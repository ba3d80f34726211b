/* Skipping Iceberg files by their partitions and bounds. */
#include <math.h>

#include "support/random.h"
#include "support/suite.h"
#include "table/iceberg/plan.h"

#define FIELD_ID 1
#define HOUR 3600000000LL
#define DAY 86400000000LL

static IcebergSpec *spec_of(IcebergKind kind, IcebergTransform transform)
{
    IcebergType type = {.kind = kind};
    IcebergPartitionField *field = until_test_ends(g_new(IcebergPartitionField, 1), g_free);
    *field = (IcebergPartitionField){ICEBERG_FIRST_PARTITION_ID,
                                     FIELD_ID,
                                     "p",
                                     transform,
                                     type,
                                     iceberg_transform_result(transform, type)};
    return until_test_ends(g_memdup2(&(IcebergSpec){0, 1, field}, sizeof(IcebergSpec)), g_free);
}

/* A file of one row, with no bounds. */
static IcebergFile *file_of(const IcebergSpec *spec, IcebergValue value)
{
    const IcebergPartitionField *field = spec->fields;
    IcebergFile *file = iceberg_file_new(ICEBERG_DATA, "/f", spec->id);
    IcebergValue partition = {0};
    bool is_set = iceberg_transform_apply(field->transform, field->source_type, value, &partition);
    iceberg_file_add_partition(file, field->type, is_set ? &partition : NULL);
    file->rows = 1;
    return file;
}

/* A manifest of that file alone must be kept whenever the file is. */
static bool keeps(const IcebergSpec *spec, const IcebergFile *file, IcebergOp op,
                  IcebergValue value)
{
    IcebergTest test = {FIELD_ID, spec->fields->source_type, op, &value, op < TEST_NULL, false};
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof test);
    g_array_append_val(tests, test);
    g_autoptr(IcebergPruner) pruner = iceberg_pruner_new(spec, tests);
    g_autoptr(IcebergManifest) manifest = iceberg_manifest_new("/m");
    Bytes partition = g_array_index(file->partition, Bytes, 0);
    IcebergSummary summary = {!partition.data, false, partition, partition};
    g_array_append_val(manifest->summaries, summary);
    return iceberg_pruner_keeps_manifest(pruner, manifest) &&
           iceberg_pruner_keeps_file(pruner, file);
}

static bool passes(IcebergOp op, int order)
{
    const bool by_op[] = {[TEST_IN] = order == 0,
                          [TEST_NOT_EQUAL] = order != 0,
                          [TEST_LESS] =
                              order<0, [TEST_AT_MOST] = order <= 0, [TEST_GREATER] = order> 0,
                          [TEST_AT_LEAST] = order >= 0,
                          [TEST_NULL] = false,
                          [TEST_NOT_NULL] = true};
    return by_op[op];
}

static const struct {
    IcebergKind kind;
    IcebergTransform transform;
    int64_t edges[3]; /* values are drawn from just above these */
} partitionings[] = {
    {ICEBERG_INT, {TRANSFORM_IDENTITY, 0}, {INT32_MIN, -10, INT32_MAX - 20}},
    {ICEBERG_INT, {TRANSFORM_TRUNCATE, 10}, {INT32_MIN, -10, INT32_MAX - 20}},
    {ICEBERG_LONG, {TRANSFORM_TRUNCATE, 7}, {INT64_MIN, -10, INT64_MAX - 20}},
    {ICEBERG_LONG, {TRANSFORM_BUCKET, 3}, {INT64_MIN, -10, INT64_MAX - 20}},
    {ICEBERG_LONG, {TRANSFORM_VOID, 0}, {-30, -10, 10}},
    {ICEBERG_DATE, {TRANSFORM_MONTH, 0}, {-40, -10, 20}},
    {ICEBERG_DATE, {TRANSFORM_YEAR, 0}, {-375, -10, 355}},
    {ICEBERG_TIMESTAMP, {TRANSFORM_DAY, 0}, {-DAY - 10, -10, DAY - 10}},
    {ICEBERG_TIMESTAMP, {TRANSFORM_HOUR, 0}, {-HOUR - 10, -10, HOUR - 10}},
};

TEST_EACH(no_partition_with_a_passing_row_is_skipped, partitionings)
{
    const IcebergSpec *spec = spec_of(partitionings[_i].kind, partitionings[_i].transform);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int skipped = 0;
    for (int round = 0; round < 5000; round++) {
        int64_t row = RANDOM_OF(random, partitionings[_i].edges) + random_between(random, 0, 20);
        int64_t limit = RANDOM_OF(random, partitionings[_i].edges) + random_between(random, 0, 20);
        IcebergOp op = random_between(random, TEST_IN, TEST_NOT_NULL);
        g_autoptr(IcebergFile) file = file_of(spec, (IcebergValue){.integer = row});
        if (keeps(spec, file, op, (IcebergValue){.integer = limit}))
            continue;
        skipped++;
        if (passes(op, (row > limit) - (row < limit)))
            ck_abort_msg("%ld passes test %d of %ld", (long)row, op, (long)limit);
    }
    ck_assert_int_eq(skipped > 500, partitionings[_i].transform.kind != TRANSFORM_VOID);
}

TEST(a_range_that_ends_at_midnight_skips_the_next_day)
{
    const IcebergSpec *spec = spec_of(ICEBERG_TIMESTAMP, (IcebergTransform){TRANSFORM_DAY, 0});
    g_autoptr(IcebergFile) file = file_of(spec, (IcebergValue){.integer = DAY + HOUR});
    ck_assert(!keeps(spec, file, TEST_LESS, (IcebergValue){.integer = DAY}));
    ck_assert(keeps(spec, file, TEST_AT_MOST, (IcebergValue){.integer = DAY}));
    ck_assert(!keeps(spec, file, TEST_GREATER, (IcebergValue){.integer = DAY + DAY - 1}));
}

TEST(hours_that_wrap_round_skip_nothing)
{
    const IcebergSpec *spec = spec_of(ICEBERG_TIMESTAMP, (IcebergTransform){TRANSFORM_HOUR, 0});
    const int64_t times[] = {INT64_MIN, INT32_MIN * HOUR - 1,     0,
                             HOUR,      (INT32_MAX + 1LL) * HOUR, INT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        g_autoptr(IcebergFile) file = file_of(spec, (IcebergValue){.integer = times[i]});
        for (size_t j = 0; j < G_N_ELEMENTS(times); j++)
            ck_assert(keeps(spec, file, i < j ? TEST_LESS : TEST_AT_LEAST,
                            (IcebergValue){.integer = times[j]}));
    }
}

TEST(a_time_before_1970_may_lie_in_the_next_period)
{
    const IcebergSpec *spec = spec_of(ICEBERG_TIMESTAMP, (IcebergTransform){TRANSFORM_DAY, 0});
    g_autoptr(IcebergFile) file = file_of(spec, (IcebergValue){.integer = 0});
    ck_assert(keeps(spec, file, TEST_IN, (IcebergValue){.integer = -HOUR}));
    ck_assert(keeps(spec, file, TEST_LESS, (IcebergValue){.integer = 0}));
    ck_assert(!keeps(spec, file, TEST_LESS, (IcebergValue){.integer = -DAY}));
}

TEST(bounds_do_not_rule_out_nan_unless_it_was_counted)
{
    const IcebergSpec *spec = spec_of(ICEBERG_DOUBLE, (IcebergTransform){TRANSFORM_VOID, 0});
    IcebergValue one = {.real = 1};
    IcebergValue two = {.real = 2};
    g_autoptr(IcebergFile) file = file_of(spec, one);
    iceberg_file_set_bounds(file, FIELD_ID, spec->fields->source_type, &one, &one);
    ck_assert(keeps(spec, file, TEST_GREATER, two));
    ck_assert(keeps(spec, file, TEST_IN, (IcebergValue){.real = NAN}));
    ck_assert(keeps(spec, file, TEST_NOT_EQUAL, one));
    ck_assert(!keeps(spec, file, TEST_IN, two));
    iceberg_file_edit_stats(file, FIELD_ID)->nans = 0;
    ck_assert(!keeps(spec, file, TEST_GREATER, two));
    ck_assert(!keeps(spec, file, TEST_NOT_EQUAL, one));
}

static IcebergFile *add_file(GPtrArray *files, IcebergContent content, const char *path,
                             int spec_id, int64_t sequence_number)
{
    IcebergFile *file = iceberg_file_new(content, path, spec_id);
    file->sequence_number = sequence_number;
    g_ptr_array_add(files, file);
    return file;
}

TEST(deletes_apply_to_data_of_their_partition_that_is_no_newer)
{
    g_auto(IcebergPlan) plan = {.data = iceberg_files_new(), .deletes = iceberg_files_new()};
    add_file(plan.data, ICEBERG_DATA, "/data", 0, 5);
    add_file(plan.deletes, ICEBERG_POSITION_DELETES, "/older", 0, 4);
    add_file(plan.deletes, ICEBERG_POSITION_DELETES, "/same", 0, 5);
    add_file(plan.deletes, ICEBERG_POSITION_DELETES, "/other spec", 1, 6);
    IcebergValue target = {.bytes = {(const uint8_t *)"/gone", strlen("/gone")}};
    iceberg_file_set_bounds(add_file(plan.deletes, ICEBERG_POSITION_DELETES, "/other file", 0, 6),
                            ICEBERG_DELETE_PATH_ID, (IcebergType){.kind = ICEBERG_STRING}, &target,
                            &target);
    iceberg_plan_trim_deletes(&plan);
    ck_assert_uint_eq(plan.deletes->len, 1);
    ck_assert_str_eq(((IcebergFile *)plan.deletes->pdata[0])->path, "/same");
}
