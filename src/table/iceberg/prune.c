#include "table/iceberg/prune.h"

#include <math.h>

/* The hours of the furthest timestamps do not fit an int, and wrap round to this far from 1970. */
#define NEAREST_WRAPPED_HOUR ((INT64_C(1) << 32) - INT64_MAX / G_TIME_SPAN_HOUR - 1)

/* A test of the values of one partition field. It owns its array of values. */
typedef struct {
    guint place;
    IcebergTest test;
} Projection;

struct IcebergPruner {
    const IcebergSpec *spec;
    const GArray *tests;
    GArray *projections;
};

/* What a set of values may hold. */
typedef struct {
    bool nulls;
    bool nans;
    bool others;
    Bytes lower; /* of the others */
    Bytes upper;
} Range;

static bool is_nan(IcebergType type, IcebergValue value)
{
    return iceberg_type_is_real(type) && isnan(value.real);
}

/* Either bound may be NULL, for none. */
static bool passes_between(const IcebergTest *test, const IcebergValue *lower,
                           const IcebergValue *upper)
{
    for (guint i = 0; i < test->count; i++) {
        int from = lower ? iceberg_value_compare(test->type, *lower, test->values[i]) : -1;
        int to = upper ? iceberg_value_compare(test->type, *upper, test->values[i]) : 1;
        if ((test->op == TEST_IN && from <= 0 && to >= 0) ||
            (test->op == TEST_NOT_EQUAL && (from || to)) || (test->op == TEST_LESS && from < 0) ||
            (test->op == TEST_AT_MOST && from <= 0) || (test->op == TEST_GREATER && to > 0) ||
            (test->op == TEST_AT_LEAST && to >= 0))
            return true;
    }
    return false;
}

static bool may_pass(const IcebergTest *test, Range range)
{
    const IcebergValue nan = {.real = NAN};
    range.nans = range.nans && iceberg_type_is_real(test->type);
    if (test->op == TEST_NULL)
        return range.nulls;
    if (test->op == TEST_NOT_NULL)
        return range.others || range.nans;
    if (range.nans && passes_between(test, &nan, &nan))
        return true;
    IcebergValue lower = {0};
    IcebergValue upper = {0};
    bool has_lower = iceberg_value_decode(test->type, range.lower, &lower);
    bool has_upper = iceberg_value_decode(test->type, range.upper, &upper);
    /* Early writers let NaN into the bounds, which then say nothing. */
    if ((has_lower && is_nan(test->type, lower)) || (has_upper && is_nan(test->type, upper)))
        return true;
    return range.others &&
           passes_between(test, has_lower ? &lower : NULL, has_upper ? &upper : NULL);
}

static bool truncates_integers(const IcebergPartitionField *field)
{
    return field->transform.kind == TRANSFORM_TRUNCATE &&
           (field->type.kind == ICEBERG_INT || field->type.kind == ICEBERG_LONG);
}

static __int128 largest(IcebergType type)
{
    return type.kind == ICEBERG_INT || type.kind == ICEBERG_DATE ? INT32_MAX : INT64_MAX;
}

/* ts < midnight must not keep the day that starts then. */
static IcebergValue nearest_passing(const IcebergTest *test, IcebergValue value)
{
    if (iceberg_type_has_bytes(test->type))
        return value;
    if (test->op == TEST_LESS && value.integer > -largest(test->type))
        value.integer--;
    else if (test->op == TEST_GREATER && value.integer < largest(test->type))
        value.integer++;
    return value;
}

static bool is_far_hour(const IcebergPartitionField *field, IcebergValue period)
{
    return field->transform.kind == TRANSFORM_HOUR &&
           (period.integer >= NEAREST_WRAPPED_HOUR || period.integer <= -NEAREST_WRAPPED_HOUR);
}

/* False if the partition's value says nothing about the test. */
static bool project(const IcebergPartitionField *field, const IcebergTest *test,
                    IcebergTest *result)
{
    bool is_identity = field->transform.kind == TRANSFORM_IDENTITY;
    bool is_range = test->op >= TEST_LESS && test->op <= TEST_AT_LEAST;
    if (field->source_id != test->field_id || field->transform.kind == TRANSFORM_VOID ||
        (!is_identity && test->op == TEST_NOT_EQUAL) ||
        (is_range && !iceberg_transform_keeps_order(field->transform)))
        return false;
    g_autofree IcebergValue *values = g_new0(IcebergValue, test->count);
    for (guint i = 0; i < test->count; i++) {
        IcebergValue value = is_identity ? test->values[i] : nearest_passing(test, test->values[i]);
        if (!iceberg_transform_apply(field->transform, field->source_type, value, &values[i]) ||
            is_far_hour(field, values[i]))
            return false;
        /* Near the least int the result wraps round, or did before the column was widened. */
        if (truncates_integers(field) &&
            (values[i].integer > value.integer ||
             (value.integer >= INT32_MIN && values[i].integer < INT32_MIN)))
            return false;
    }
    *result = (IcebergTest){field->id,   field->type, test->op, g_steal_pointer(&values),
                            test->count, false};
    if (is_range && !is_identity)
        result->op = test->op <= TEST_AT_MOST ? TEST_AT_MOST : TEST_AT_LEAST;
    return true;
}

static void projection_clear(void *projection)
{
    g_free((void *)((Projection *)projection)->test.values);
}

IcebergPruner *iceberg_pruner_new(const IcebergSpec *spec, const GArray *tests)
{
    IcebergPruner *pruner = g_new(IcebergPruner, 1);
    *pruner = (IcebergPruner){spec, tests, g_array_new(FALSE, FALSE, sizeof(Projection))};
    g_array_set_clear_func(pruner->projections, projection_clear);
    for (guint i = 0; i < tests->len; i++)
        for (Projection next = {0}; next.place < spec->count; next.place++)
            if (project(&spec->fields[next.place], &g_array_index(tests, IcebergTest, i),
                        &next.test))
                g_array_append_val(pruner->projections, next);
    return pruner;
}

void iceberg_pruner_free(IcebergPruner *pruner)
{
    g_array_unref(pruner->projections);
    g_free(pruner);
}

/* The least integers, when truncated, wrap round to a partition near the largest. */
static bool may_have_wrapped(const IcebergPartitionField *field, Bytes upper)
{
    IcebergValue value = {0};
    return truncates_integers(field) && iceberg_value_decode(field->type, upper, &value) &&
           (value.integer % field->transform.parameter != 0 ||
            value.integer > INT64_MAX - field->transform.parameter ||
            (value.integer <= INT32_MAX && value.integer > INT32_MAX - field->transform.parameter));
}

static bool ends_in_far_hour(const IcebergPartitionField *field, Bytes bound)
{
    IcebergValue period = {0};
    return iceberg_value_decode(field->type, bound, &period) && is_far_hour(field, period);
}

/* Iceberg 0.10 and earlier put a time before 1970 into the next period. */
static Bytes earliest_period(const IcebergPartitionField *field, Bytes lower, IcebergBuffer *buffer)
{
    IcebergValue period = {0};
    if (field->transform.kind < TRANSFORM_YEAR || field->transform.kind > TRANSFORM_HOUR ||
        !iceberg_value_decode(field->type, lower, &period) || period.integer > 0 ||
        period.integer == INT32_MIN)
        return lower;
    period.integer--;
    return iceberg_value_encode(field->type, period, buffer);
}

static bool partition_may_pass(const IcebergPruner *pruner, const Projection *projection,
                               Range range)
{
    const IcebergPartitionField *field = &pruner->spec->fields[projection->place];
    if (may_have_wrapped(field, range.upper) || ends_in_far_hour(field, range.lower) ||
        ends_in_far_hour(field, range.upper))
        return true;
    IcebergBuffer buffer;
    range.lower = earliest_period(field, range.lower, &buffer);
    return may_pass(&projection->test, range);
}

bool iceberg_pruner_keeps_manifest(const IcebergPruner *pruner, const IcebergManifest *manifest)
{
    if (manifest->summaries->len != pruner->spec->count)
        return true;
    for (guint i = 0; i < pruner->projections->len; i++) {
        const Projection *projection = &g_array_index(pruner->projections, Projection, i);
        IcebergSummary summary =
            g_array_index(manifest->summaries, IcebergSummary, projection->place);
        Range range = {summary.has_null, summary.has_nan, true, summary.lower, summary.upper};
        if (!partition_may_pass(pruner, projection, range))
            return false;
    }
    return true;
}

static bool bounds_may_pass(const IcebergTest *test, const IcebergFile *file)
{
    const IcebergStats *stats = iceberg_file_stats(file, test->field_id);
    if (!stats)
        return true;
    bool all_null = stats->nulls == file->rows;
    return may_pass(test, (Range){stats->nulls != 0, stats->nans != 0 && !all_null, !all_null,
                                  stats->lower, stats->upper});
}

bool iceberg_pruner_keeps_file(const IcebergPruner *pruner, const IcebergFile *file)
{
    for (guint i = 0; i < pruner->projections->len; i++) {
        const Projection *projection = &g_array_index(pruner->projections, Projection, i);
        Bytes value = g_array_index(file->partition, Bytes, projection->place);
        Range range = {!value.data, false, value.data != NULL, value, value};
        if (!partition_may_pass(pruner, projection, range))
            return false;
    }
    for (guint i = 0; file->content == ICEBERG_DATA && i < pruner->tests->len; i++) {
        const IcebergTest *test = &g_array_index(pruner->tests, IcebergTest, i);
        if (!test->ignores_bounds && !bounds_may_pass(test, file))
            return false;
    }
    return true;
}
