#include "exec/worker/scan/text/text.h"

#include "base/error.h"
#include "exec/worker/scan/text/faults.h"
#include "exec/worker/scan/text/feed.h"
#include "exec/worker/trace/tables.h"
#include "storage/file.h"

#define FUNCTION_NAME "text_scan"
/* For a guess at the number of rows, by which the engine orders joins. */
#define BYTES_PER_VALUE 8

/* The present query's. The function's argument is an index into it. */
static GPtrArray *sources;
static GError *first_fault;

static void free_source(void *data)
{
    TextSource *source = data;
    g_clear_pointer(&source->times, time_formats_free);
    record_format_clear(&source->format);
    table_free(source->table);
    g_ptr_array_unref(source->paths);
    g_free(source);
}

static const TextSource *add_source(const Duck *duck, const ScanFiles *files, GError **error)
{
    if (!sources)
        sources = g_ptr_array_new_with_free_func(free_source);
    TextSource *source = g_new(TextSource, 1);
    *source = (TextSource){.table = table_copy(files->table),
                           .paths = g_ptr_array_new_with_free_func(g_free),
                           .threads = (guint)duck->threads};
    g_ptr_array_add(sources, source);
    for (guint i = 0; i < files->paths->len; i++) {
        FileInfo info;
        g_ptr_array_add(source->paths, g_strdup(files->paths->pdata[i]));
        source->bytes += file_stat(files->paths->pdata[i], &info, NULL) ? info.bytes : 0;
    }
    if (record_format_init(&source->format, source->table, error))
        source->times = time_formats_new(source->format.dialect.time_formats, error);
    return source->times ? source : NULL;
}

static char *relation(const Duck *duck, const ScanFiles *files, const GPtrArray *filters,
                      GError **error)
{
    const TextSource *source = add_source(duck, files, error);
    if (!source)
        return NULL;
    tables_add_numbered_source(FUNCTION_NAME, sources->len - 1);
    g_autofree char *call = g_strdup_printf(FUNCTION_NAME "(%u)", sources->len - 1);
    return faults_defer(source, files, call, filters);
}

static void forget_scans(Duck *duck)
{
    if (!sources)
        return;
    duck_drop_query(duck);
    g_clear_pointer(&sources, g_ptr_array_unref);
    g_clear_error(&first_fault);
}

static void explain(GError **error)
{
    duck_replace_error(g_atomic_pointer_get(&first_fault), error);
}

static void bind_scan(duckdb_bind_info info)
{
    duckdb_value index = duckdb_bind_get_parameter(info, 0);
    TextSource *source = sources->pdata[duckdb_get_int32(index)];
    duckdb_destroy_value(&index);
    guint columns = source->format.row.count;
    for (guint output = 0; output <= chunk_last_output(source); output++) {
        g_auto(duckdb_logical_type) type = chunk_output_type(source, output);
        g_autofree char *name = g_strdup_printf("c%u", output);
        duckdb_bind_add_result_column(info, output == FILE_INDEX_OUTPUT ? "file_index" : name,
                                      type);
    }
    duckdb_bind_set_cardinality(info, 1 + (idx_t)source->bytes / BYTES_PER_VALUE / MAX(columns, 1),
                                false);
    duckdb_bind_set_bind_data(info, source, NULL);
}

static void begin_scan(duckdb_init_info info)
{
    const TextSource *source = duckdb_init_get_bind_data(info);
    GArray *outputs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (idx_t i = 0; i < duckdb_init_get_column_count(info); i++) {
        idx_t column = duckdb_init_get_column_index(info, i);
        /* A query that needs no column asks for a row's number, and does not use it. */
        guint output = column <= chunk_last_output(source) ? (guint)column : FILE_INDEX_OUTPUT;
        g_array_append_val(outputs, output);
    }
    duckdb_init_set_init_data(info, feed_new(source, outputs), feed_unref);
    duckdb_init_set_max_threads(info, source->threads);
}

static void join_scan(duckdb_init_info info)
{
    duckdb_init_set_init_data(info, tap_new(), tap_free);
}

static void scan(duckdb_function_info info, duckdb_data_chunk output)
{
    GError *fault = NULL;
    g_auto(duckdb_data_chunk) chunk = feed_next(duckdb_function_get_init_data(info),
                                                duckdb_function_get_local_init_data(info), &fault);
    if (fault) {
        duckdb_function_set_error(info, "A file of text cannot be read");
        if (!g_atomic_pointer_compare_and_exchange(&first_fault, NULL, fault))
            g_error_free(fault);
    }
    if (!chunk)
        return;
    for (idx_t i = 0; i < duckdb_data_chunk_get_column_count(chunk); i++)
        duckdb_vector_reference_vector(duckdb_data_chunk_get_vector(output, i),
                                       duckdb_data_chunk_get_vector(chunk, i));
    duckdb_data_chunk_set_size(output, duckdb_data_chunk_get_size(chunk));
}

static bool set_up(Duck *duck, GError **error)
{
    return (duck_add_scan(duck, FUNCTION_NAME, bind_scan, begin_scan, join_scan, scan) &&
            faults_set_up(duck)) ||
           error_set(error, ERR_INTERNAL, "The engine refused the functions that read text");
}

const Scanner text_scanner = {
    .set_up = set_up,
    .relation = relation,
    .explain = explain,
    .end_query = forget_scans,
};
