/*
 * hive_histogram(value, bins, row): the streaming histogram of Ben-Haim and Tom-Tov, as a map from
 * the bins' centres to their counts. Ties fall as in Hive, so rows in one order give its bins.
 */
#include "exec/worker/runtime/duck.h"
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/random.h"

/* Hive's, for java.util.Random. */
#define SEED 31183

typedef struct {
    double centre;
    int64_t count;
} Bin;

typedef struct {
    GArray *bins; /* sorted; NULL until there is a value */
    guint limit;
    JavaRandom random;
} Histogram;

static void join_nearest(Histogram *histogram)
{
    Bin *bins = &g_array_index(histogram->bins, Bin, 0);
    double least = bins[1].centre - bins[0].centre;
    guint chosen = 0;
    for (guint i = 1, ties = 1; i + 1 < histogram->bins->len; i++) {
        double gap = bins[i + 1].centre - bins[i].centre;
        if (gap < least) {
            least = gap;
            chosen = i;
            ties = 1;
        } else if (gap == least && random_fraction(&histogram->random) <= 1.0 / ++ties) {
            chosen = i;
        }
    }
    Bin low = bins[chosen];
    Bin high = bins[chosen + 1];
    double total = (double)(low.count + high.count);
    bins[chosen] =
        (Bin){low.centre * ((double)low.count / total) + high.centre / total * (double)high.count,
              low.count + high.count};
    g_array_remove_index(histogram->bins, chosen + 1);
}

static void add(Histogram *histogram, Bin bin, guint limit)
{
    if (!histogram->bins)
        *histogram = (Histogram){g_array_new(FALSE, FALSE, sizeof bin), limit, random_seeded(SEED)};
    GArray *bins = histogram->bins;
    guint place = 0;
    for (guint end = bins->len; place < end;) {
        guint middle = (place + end) / 2;
        if (g_array_index(bins, Bin, middle).centre < bin.centre)
            place = middle + 1;
        else
            end = middle;
    }
    if (place < bins->len && g_array_index(bins, Bin, place).centre == bin.centre)
        g_array_index(bins, Bin, place).count += bin.count;
    else
        g_array_insert_val(bins, place, bin);
    if (bins->len > limit)
        join_nearest(histogram);
}

static idx_t state_size(duckdb_function_info info G_GNUC_UNUSED)
{
    return sizeof(Histogram);
}

static void start(duckdb_function_info info G_GNUC_UNUSED, duckdb_aggregate_state state)
{
    *(Histogram *)state = (Histogram){0};
}

static void update(duckdb_function_info info G_GNUC_UNUSED, duckdb_data_chunk input,
                   duckdb_aggregate_state *states)
{
    duckdb_vector column = duckdb_data_chunk_get_vector(input, 0);
    const double *values = duckdb_vector_get_data(column);
    const uint64_t *validity = duckdb_vector_get_validity(column);
    const int32_t *limits = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    for (idx_t row = 0, rows = duckdb_data_chunk_get_size(input); row < rows; row++)
        if (!udf_row_is_null(validity, row))
            add((Histogram *)states[row], (Bin){values[row], 1}, (guint)limits[row]);
}

static void combine(duckdb_function_info info G_GNUC_UNUSED, duckdb_aggregate_state *sources,
                    duckdb_aggregate_state *targets, idx_t count)
{
    for (idx_t i = 0; i < count; i++) {
        const Histogram *source = (Histogram *)sources[i];
        for (guint j = 0; source->bins && j < source->bins->len; j++)
            add((Histogram *)targets[i], g_array_index(source->bins, Bin, j), source->limit);
    }
}

static void give_bins(duckdb_vector maps, idx_t row, const GArray *bins)
{
    idx_t first = duckdb_list_vector_get_size(maps);
    duckdb_list_vector_reserve(maps, first + bins->len);
    duckdb_list_vector_set_size(maps, first + bins->len);
    ((duckdb_list_entry *)duckdb_vector_get_data(maps))[row] =
        (duckdb_list_entry){first, bins->len};
    duckdb_vector entries = duckdb_list_vector_get_child(maps);
    double *centres = duckdb_vector_get_data(duckdb_struct_vector_get_child(entries, 0));
    int64_t *counts = duckdb_vector_get_data(duckdb_struct_vector_get_child(entries, 1));
    for (guint i = 0; i < bins->len; i++) {
        centres[first + i] = g_array_index(bins, Bin, i).centre;
        counts[first + i] = g_array_index(bins, Bin, i).count;
    }
}

static void finish(duckdb_function_info info G_GNUC_UNUSED, duckdb_aggregate_state *states,
                   duckdb_vector result, idx_t count, idx_t offset)
{
    duckdb_vector_ensure_validity_writable(result);
    for (idx_t i = 0; i < count; i++) {
        const GArray *bins = ((Histogram *)states[i])->bins;
        if (bins)
            give_bins(result, offset + i, bins);
        else
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(result), offset + i);
    }
}

static void destroy(duckdb_aggregate_state *states, idx_t count)
{
    for (idx_t i = 0; i < count; i++)
        g_clear_pointer(&((Histogram *)states[i])->bins, g_array_unref);
}

/* An array of doubles, and the number of bins. A window's frame comes so, in its order. */
static bool bins_of_array(UdfCall *call)
{
    duckdb_list_entry list = UDF_ARGUMENT(call, duckdb_list_entry, 0);
    duckdb_vector elements = duckdb_list_vector_get_child(call->arguments[0].vector);
    const double *values = duckdb_vector_get_data(elements);
    const uint64_t *validity = duckdb_vector_get_validity(elements);
    Histogram histogram = {0};
    for (idx_t i = list.offset; i < list.offset + list.length; i++)
        if (!udf_row_is_null(validity, i))
            add(&histogram, (Bin){values[i], 1}, UDF_ARGUMENT(call, guint, 1));
    g_autoptr(GArray) bins = histogram.bins;
    if (bins)
        give_bins(call->result.vector, call->row, bins);
    return bins;
}

bool udf_register_histogram(duckdb_connection connection)
{
    static const Udf of_array = {"hive_bins", "?i", .row = bins_of_array};
    g_auto(duckdb_logical_type) real = duckdb_create_logical_type(DUCKDB_TYPE_DOUBLE);
    g_auto(duckdb_logical_type) integer = duckdb_create_logical_type(DUCKDB_TYPE_INTEGER);
    g_auto(duckdb_logical_type) bigint = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    g_auto(duckdb_logical_type) map = duckdb_create_map_type(real, bigint);
    duckdb_aggregate_function function = duckdb_create_aggregate_function();
    duckdb_aggregate_function_set_name(function, "hive_histogram");
    duckdb_aggregate_function_add_parameter(function, real);
    duckdb_aggregate_function_add_parameter(function, integer);
    duckdb_aggregate_function_add_parameter(function, bigint);
    duckdb_aggregate_function_set_return_type(function, map);
    duckdb_aggregate_function_set_functions(function, state_size, start, update, combine, finish);
    duckdb_aggregate_function_set_destructor(function, destroy);
    duckdb_state state = duckdb_register_aggregate_function(connection, function);
    duckdb_destroy_aggregate_function(&function);
    return state == DuckDBSuccess && udf_register_as(connection, &of_array, of_array.name, map);
}
