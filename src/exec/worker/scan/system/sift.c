#include "exec/worker/scan/system/sift.h"

#include <inttypes.h>

#include "base/text.h"
#include "exec/worker/udf/zones.h"

/* A search for where a trend turns starts with 1970 to 2112, and ends within a few seconds. */
#define SEARCH_SPAN_US ((int64_t)1 << 52)
#define SEARCH_POINTS 1024
#define SEARCH_ROUNDS 3

typedef struct {
    int64_t least;
    int64_t most;
} Range;

static const Range everything = {INT64_MIN, INT64_MAX};

static bool has_floor(const char *op)
{
    return g_strv_contains((const char *[]){"=", "IN", "BETWEEN", ">", ">=", NULL}, op);
}

static bool has_ceiling(const char *op)
{
    return g_strv_contains((const char *[]){"=", "IN", "BETWEEN", "<", "<=", NULL}, op);
}

/* The filter's constants other than NULL, each converted by `form`, in which it is v. */
static bool evaluate(Duck *duck, const ScanFilter *filter, const char *form, duckdb_result *result)
{
    g_autofree char *values = text_join(filter->values, ", ");
    g_autofree char *sql = g_strdup_printf(
        "SELECT %s FROM (SELECT unnest([%s]) AS v) WHERE v IS NOT NULL", form, values);
    return duck_execute(duck, sql, result, NULL);
}

static GHashTable *texts_of(Duck *duck, const ScanFilter *filter)
{
    g_auto(duckdb_result) result = {0};
    if (!has_floor(filter->op) || !has_ceiling(filter->op) || g_str_equal(filter->op, "BETWEEN") ||
        !evaluate(duck, filter, "CAST(v AS VARCHAR)", &result))
        return NULL;
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
        if (!chunk)
            return duckdb_result_error(&result) ? NULL : g_steal_pointer(&texts);
        duckdb_string_t *at = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        for (idx_t i = 0; i < duckdb_data_chunk_get_size(chunk); i++)
            g_hash_table_add(
                texts, g_strndup(duckdb_string_t_data(&at[i]), duckdb_string_t_length(at[i])));
    }
}

/* The smallest and the largest of a column of BIGINT. False if there is none. */
static bool read_extremes(duckdb_result *result, Range *range)
{
    *range = (Range){INT64_MAX, INT64_MIN};
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(*result);
        if (!chunk)
            return range->least <= range->most && !duckdb_result_error(result);
        const int64_t *at = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        for (idx_t i = 0; i < duckdb_data_chunk_get_size(chunk); i++)
            *range = (Range){MIN(range->least, at[i]), MAX(range->most, at[i])};
    }
}

static Range range_of_test(Duck *duck, const ScanFilter *filter, bool is_time)
{
    g_auto(duckdb_result) result = {0};
    const char *form = is_time ? "epoch_us(CAST(v AS TIMESTAMP))" : "CAST(v AS BIGINT)";
    Range values;
    if (!filter->values->len || !evaluate(duck, filter, form, &result) ||
        !read_extremes(&result, &values))
        return everything;
    return (Range){has_floor(filter->op) ? values.least : INT64_MIN,
                   has_ceiling(filter->op) ? values.most : INT64_MAX};
}

/* The local time nearest to the turn at which the condition is known to be false; or `unknown`. */
static int64_t find_turn(Duck *duck, const char *column, const char *condition, bool rises,
                         int64_t unknown)
{
    int64_t turn = unknown;
    int64_t start = 0, step = SEARCH_SPAN_US;
    for (int round = 0; condition && round < SEARCH_ROUNDS; round++) {
        step /= SEARCH_POINTS;
        g_autofree char *sql =
            g_strdup_printf("SELECT epoch_us(\"%s\") FROM (SELECT make_timestamp(%" PRId64
                            " + range * %" PRId64 ") AS \"%s\" FROM range(%d)) WHERE NOT (%s)",
                            column, start, step, column, SEARCH_POINTS + 1, condition);
        g_auto(duckdb_result) result = {0};
        Range failing;
        if (!duck_execute(duck, sql, &result, NULL) || !read_extremes(&result, &failing))
            break;
        turn = rises ? failing.most : failing.least;
        start = rises ? turn : turn - step;
    }
    return turn;
}

/* Near a change of the clocks, local times and trends in them are out of order by that much. */
static Range instants_of(Range local)
{
    Range instants = everything, near;
    if (local.least != INT64_MIN) {
        zone_bound_instant(zones_session(), local.least, &near.least, &near.most);
        instants.least = near.least - (near.most - near.least);
    }
    if (local.most != INT64_MAX) {
        zone_bound_instant(zones_session(), local.most, &near.least, &near.most);
        instants.most = near.most + (near.most - near.least);
    }
    return instants;
}

static void sift(Duck *duck, const ScanFilter *filter, const Table *view, Sieve *sieve)
{
    guint position = (guint)table_find_column(view, filter->columns->pdata[0]);
    const Column *column = view->columns->pdata[position];
    bool is_time = column->type.kind == TYPE_TIMESTAMP;
    Range range = everything;
    if (filter->op && datum_kind_of(column) == DATUM_TEXT) {
        GHashTable *texts = texts_of(duck, filter);
        if (texts)
            sieve_keep_texts(sieve, position, texts);
    } else if (filter->op && datum_kind_of(column) == DATUM_INTEGER) {
        range = range_of_test(duck, filter, is_time);
    } else if (is_time) {
        range.least = find_turn(duck, column->name, filter->rising, true, INT64_MIN);
        range.most = find_turn(duck, column->name, filter->falling, false, INT64_MAX);
    }
    if (is_time)
        range = instants_of(range);
    if (range.least != INT64_MIN || range.most != INT64_MAX)
        sieve_keep_range(sieve, position, range.least, range.most);
}

Sieve *sift_filters(Duck *duck, const ScanSpec *scan)
{
    Sieve *sieve = sieve_new();
    for (guint i = 0; i < scan->filters->len; i++) {
        const ScanFilter *filter = scan->filters->pdata[i];
        if (filter->columns->len == 1 && !filter->partitions_only)
            sift(duck, filter, scan->table, sieve);
    }
    return sieve;
}

void sift_from(Sieve *sieve, guint column, int64_t instant)
{
    if (instant == INT64_MIN)
        return;
    Range instants = instants_of((Range){zone_to_local(zones_session(), instant), INT64_MAX});
    sieve_keep_range(sieve, column, instants.least, instants.most);
}
