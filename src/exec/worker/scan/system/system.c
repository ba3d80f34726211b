#include "exec/worker/scan/system/system.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/system/sift.h"
#include "exec/worker/trace/tables.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/print/type.h"

#define FUNCTION_NAME "system_scan"
#define NOT_PROJECTED (-1)

typedef struct {
    guint index;
    GPtrArray *columns;
    int64_t estimate;
} Source;

/* One pass of the engine's over a source. */
typedef struct {
    const Source *source;
    ColumnSet columns;
    int outputs[MAX_SYSTEM_COLUMNS]; /* for each column, its vector */
    Excerpt *excerpt;                /* whose head counts the rows that are left */
    const char *at;
} Pass;

/* The present query's. The function's argument is an index into it. */
static GPtrArray *sources;
/* The engine's threads take turns with the socket. */
static GMutex lock;
static GError *first_fault;

static bool ask(const ExcerptRequest *request, const GString *sieve, Excerpt *excerpt,
                GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    int socket = uplink_supply();
    ExcerptHead *head = &excerpt->head;
    if (!link_send(socket, request, sizeof *request) ||
        (sieve && !link_send(socket, sieve->str, sieve->len)) ||
        !link_receive(socket, head, sizeof *head) ||
        !link_receive(socket, g_string_set_size(excerpt->data, head->length)->str, head->length))
        return error_set(error, ERR_STORAGE,
                         "The server cannot supply the rows of SYS views: see its log");
    return !head->failed || error_set(error, ERR_STORAGE, "%s", excerpt->data->str);
}

static duckdb_type type_of(const Column *column)
{
    static const duckdb_type types[] = {[DATUM_INTEGER] = DUCKDB_TYPE_BIGINT,
                                        [DATUM_REAL] = DUCKDB_TYPE_DOUBLE,
                                        [DATUM_TEXT] = DUCKDB_TYPE_VARCHAR};
    return column->type.kind == TYPE_TIMESTAMP ? DUCKDB_TYPE_TIMESTAMP
                                               : types[datum_kind_of(column)];
}

/* A query that needs no column reads the first, so that one is of no use and costs nothing. */
static void bind_scan(duckdb_bind_info info)
{
    duckdb_value index = duckdb_bind_get_parameter(info, 0);
    Source *source = sources->pdata[duckdb_get_int32(index)];
    duckdb_destroy_value(&index);
    for (guint i = 0; i <= source->columns->len; i++) {
        g_auto(duckdb_logical_type) type = duckdb_create_logical_type(
            i ? type_of(source->columns->pdata[i - 1]) : DUCKDB_TYPE_BOOLEAN);
        g_autofree char *name = g_strdup_printf("c%u", i);
        duckdb_bind_add_result_column(info, name, type);
    }
    duckdb_bind_set_cardinality(info, (idx_t)MAX(source->estimate, 1), false);
    duckdb_bind_set_bind_data(info, source, NULL);
}

static void pass_free(void *data)
{
    excerpt_free(((Pass *)data)->excerpt);
    g_free(data);
}

static void begin_pass(duckdb_init_info info)
{
    Pass *pass = g_new(Pass, 1);
    *pass = (Pass){.source = duckdb_init_get_bind_data(info), .excerpt = excerpt_new()};
    for (guint i = 0; i < MAX_SYSTEM_COLUMNS; i++)
        pass->outputs[i] = NOT_PROJECTED;
    for (idx_t i = 0; i < duckdb_init_get_column_count(info); i++) {
        idx_t column = duckdb_init_get_column_index(info, i) - 1;
        if (column < pass->source->columns->len) {
            pass->columns |= COLUMN_BIT(column);
            pass->outputs[column] = (int)i;
        }
    }
    duckdb_init_set_init_data(info, pass, pass_free);
}

static void put_datum(duckdb_vector vector, idx_t row, Datum datum, const Column *column)
{
    if (datum.kind == DATUM_REAL) {
        ((double *)duckdb_vector_get_data(vector))[row] = datum.real;
    } else if (datum.kind == DATUM_INTEGER) {
        ((int64_t *)duckdb_vector_get_data(vector))[row] =
            column->type.kind == TYPE_TIMESTAMP ? zone_to_local(zones_session(), datum.integer)
                                                : datum.integer;
    } else if (datum.kind == DATUM_TEXT && g_utf8_validate_len(datum.text, datum.length, NULL)) {
        duckdb_vector_assign_string_element_len(vector, row, datum.text, datum.length);
    } else {
        duckdb_vector_ensure_validity_writable(vector);
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
    }
}

static void put_rows(Pass *pass, duckdb_data_chunk output)
{
    ExcerptHead *head = &pass->excerpt->head;
    const GPtrArray *columns = pass->source->columns;
    const char *end = pass->excerpt->data->str + head->length;
    idx_t count = MIN(head->rows, duckdb_vector_size());
    ColumnSet present = head->columns & (ALL_COLUMNS >> (MAX_SYSTEM_COLUMNS - columns->len));
    duckdb_vector vectors[MAX_SYSTEM_COLUMNS] = {0};
    for (guint i = 0; i < columns->len; i++)
        if (pass->outputs[i] != NOT_PROJECTED)
            vectors[i] = duckdb_data_chunk_get_vector(output, (idx_t)pass->outputs[i]);
    for (idx_t row = 0; present && row < count; row++) {
        for (ColumnSet left = present; left; left &= left - 1) {
            int column = __builtin_ctzll(left);
            Datum datum = {0};
            datum_read(&pass->at, end, &datum);
            if (vectors[column])
                put_datum(vectors[column], row, datum, columns->pdata[column]);
        }
    }
    head->rows -= (uint32_t)count;
    duckdb_data_chunk_set_size(output, count);
}

static void scan(duckdb_function_info info, duckdb_data_chunk output)
{
    Pass *pass = duckdb_function_get_init_data(info);
    const ExcerptHead *head = &pass->excerpt->head;
    while (!head->rows && !head->is_last) {
        GError *fault = NULL;
        ExcerptRequest request = {ASK_FOR_ROWS, .scan = pass->source->index,
                                  .columns = pass->columns, .from = head->next};
        if (!ask(&request, NULL, pass->excerpt, &fault)) {
            duckdb_function_set_error(info, "A SYS view cannot be read");
            if (!g_atomic_pointer_compare_and_exchange(&first_fault, NULL, fault))
                g_error_free(fault);
            return;
        }
        pass->at = pass->excerpt->data->str;
    }
    put_rows(pass, output);
}

static bool set_up(Duck *duck, GError **error)
{
    static bool is_set_up;
    if (is_set_up)
        return true;
    is_set_up = duck_add_scan(duck, FUNCTION_NAME, bind_scan, begin_pass, NULL, scan);
    return is_set_up ||
           error_set(error, ERR_INTERNAL, "The engine refused the function that reads SYS views");
}

static void source_free(void *data)
{
    g_ptr_array_unref(((Source *)data)->columns);
    g_free(data);
}

static bool ask_to_the_end(ExcerptRequest request, const GString *sieve, ExcerptHead *last,
                           GError **error)
{
    g_autoptr(Excerpt) answer = excerpt_new();
    for (; !answer->head.is_last; request.from = answer->head.next)
        if (!ask(&request, sieve, answer, error))
            return false;
    *last = answer->head;
    return true;
}

static bool open_with(Source *source, const Sieve *sieve, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL);
    sieve_write(sieve, data);
    ExcerptRequest request = {ASK_TO_OPEN, source->index, .length = (uint32_t)data->len};
    ExcerptHead head = {0};
    bool opened = ask_to_the_end(request, data, &head, error);
    source->estimate = head.estimate;
    return opened;
}

static bool open_scan(Duck *duck, const ScanSpec *scan, Source *source, GError **error)
{
    g_autoptr(Sieve) sieve = sift_filters(duck, scan);
    if (!open_with(source, sieve, error))
        return false;
    if (!scan->latest.rows)
        return true;
    ExcerptHead head;
    ExcerptRequest request = {ASK_FOR_LATEST, source->index, .latest = scan->latest};
    if (!ask_to_the_end(request, NULL, &head, error))
        return false;
    sift_from(sieve, (guint)scan->latest.column, head.next.key);
    return open_with(source, sieve, error);
}

char *system_relation(Duck *duck, const ScanSpec *scan, guint index, GError **error)
{
    if (!sources)
        sources = g_ptr_array_new_with_free_func(source_free);
    Source *source = g_new(Source, 1);
    *source = (Source){.index = index, .columns = columns_copy(scan->table->columns)};
    g_ptr_array_add(sources, source);
    if (!set_up(duck, error) || !open_scan(duck, scan, source, error))
        return NULL;
    GString *sql = g_string_new("SELECT ");
    for (guint i = 0; i < source->columns->len; i++) {
        const Column *column = source->columns->pdata[i];
        g_autofree char *type = engine_type(column->type);
        g_string_append_printf(sql, "%sCAST(c%u AS %s) AS ", i ? ", " : "", i + 1, type);
        text_append_quoted(sql, column->name, '"');
    }
    tables_add_numbered_source(FUNCTION_NAME, sources->len - 1);
    g_string_append_printf(sql, " FROM " FUNCTION_NAME "(%u)", sources->len - 1);
    return g_string_free(sql, FALSE);
}

void system_explain(GError **error)
{
    duck_replace_error(g_atomic_pointer_get(&first_fault), error);
}

void system_end_query(Duck *duck)
{
    if (!sources)
        return;
    duck_drop_query(duck);
    g_clear_pointer(&sources, g_ptr_array_unref);
    g_clear_error(&first_fault);
}
