#include "exec/worker/udf/udf.h"

#include <stdatomic.h>
#include <string.h>

#include "exec/worker/runtime/duck.h"

#define ROWS_PER_WORD 64

static atomic_bool has_failed;

static duckdb_logical_type type_of_letter(char letter)
{
    static const duckdb_type types[] = {
        ['b'] = DUCKDB_TYPE_BOOLEAN,  ['y'] = DUCKDB_TYPE_TINYINT, ['h'] = DUCKDB_TYPE_SMALLINT,
        ['i'] = DUCKDB_TYPE_INTEGER,  ['l'] = DUCKDB_TYPE_BIGINT,  ['H'] = DUCKDB_TYPE_HUGEINT,
        ['f'] = DUCKDB_TYPE_FLOAT,    ['d'] = DUCKDB_TYPE_DOUBLE,  ['s'] = DUCKDB_TYPE_VARCHAR,
        ['x'] = DUCKDB_TYPE_BLOB,     ['D'] = DUCKDB_TYPE_DATE,    ['T'] = DUCKDB_TYPE_TIMESTAMP,
        ['V'] = DUCKDB_TYPE_INTERVAL, ['?'] = DUCKDB_TYPE_ANY,
    };
    if (letter != 'S')
        return duckdb_create_logical_type(types[(int)letter]);
    g_auto(duckdb_logical_type) element = type_of_letter('s');
    return duckdb_create_list_type(element);
}

static UdfColumn column_of(duckdb_vector vector)
{
    return (UdfColumn){vector, duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}

static void allow_nulls(UdfColumn *column)
{
    if (!column->validity) {
        duckdb_vector_ensure_validity_writable(column->vector);
        column->validity = duckdb_vector_get_validity(column->vector);
    }
}

void udf_set_null(UdfCall *call, idx_t row)
{
    allow_nulls(&call->result);
    call->result.validity[row / ROWS_PER_WORD] &= ~((uint64_t)1 << row % ROWS_PER_WORD);
}

static void pass_nulls(UdfCall *call)
{
    for (idx_t i = 0; i < call->count; i++) {
        if (!call->arguments[i].validity)
            continue;
        allow_nulls(&call->result);
        for (idx_t word = 0; word * ROWS_PER_WORD < call->rows; word++)
            call->result.validity[word] &= call->arguments[i].validity[word];
    }
}

static void run_rows(UdfCall *call, const Udf *udf)
{
    char result = udf->signature[strlen(udf->signature) - 1];
    bool is_text = strchr(udf->signature, '>') && (result == 's' || result == 'x');
    for (; call->row < call->rows && !call->failed; call->row++) {
        if (udf_row_is_null(call->result.validity, call->row))
            continue;
        if (call->out->len)
            g_string_truncate(call->out, 0);
        if (result == 'S')
            UDF_RESULT(call, duckdb_list_entry) =
                (duckdb_list_entry){duckdb_list_vector_get_size(call->result.vector), 0};
        if (!udf->row(call))
            udf_set_null(call, call->row);
        else if (is_text)
            duckdb_vector_assign_string_element_len(call->result.vector, call->row, call->out->str,
                                                    call->out->len);
    }
}

static void run(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Udf *udf = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_column_count(input);
    g_autofree UdfColumn *arguments = g_new(UdfColumn, count);
    for (idx_t i = 0; i < count; i++)
        arguments[i] = column_of(duckdb_data_chunk_get_vector(input, i));
    g_autoptr(GString) out = g_string_new(NULL);
    UdfCall call = {.info = info,
                    .rows = duckdb_data_chunk_get_size(input),
                    .count = count,
                    .arguments = arguments,
                    .result = column_of(output),
                    .out = out};
    if (!udf->sees_nulls)
        pass_nulls(&call);
    if (udf->chunk)
        udf->chunk(&call);
    else
        run_rows(&call, udf);
    if (call.state && call.free_state)
        call.free_state(call.state);
}

bool udf_register_as(duckdb_connection connection, const Udf *udf, const char *name,
                     duckdb_logical_type result)
{
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, name);
    for (const char *letter = udf->signature; *letter && !strchr(">*", *letter); letter++) {
        g_auto(duckdb_logical_type) type = type_of_letter(*letter);
        if (letter[1] == '*')
            duckdb_scalar_function_set_varargs(function, type);
        else
            duckdb_scalar_function_add_parameter(function, type);
    }
    duckdb_scalar_function_set_return_type(function, result);
    /* Otherwise the engine may assume that only a NULL argument gives NULL. */
    duckdb_scalar_function_set_special_handling(function);
    if (udf->is_volatile)
        duckdb_scalar_function_set_volatile(function);
    if (udf->bind)
        duckdb_scalar_function_set_bind(function, udf->bind);
    duckdb_scalar_function_set_extra_info(function, (void *)udf, NULL);
    duckdb_scalar_function_set_function(function, run);
    duckdb_state state = duckdb_register_scalar_function(connection, function);
    duckdb_destroy_scalar_function(&function);
    return state == DuckDBSuccess;
}

bool udf_register(duckdb_connection connection, const Udf *list)
{
    for (; list->name; list++) {
        g_auto(duckdb_logical_type) result = type_of_letter(strchr(list->signature, '>')[1]);
        if (!udf_register_as(connection, list, list->name, result))
            return false;
    }
    return true;
}

void udf_add_element(UdfCall *call, const char *text, size_t length)
{
    duckdb_vector list = call->result.vector;
    idx_t size = duckdb_list_vector_get_size(list);
    duckdb_list_vector_reserve(list, size + 1);
    duckdb_list_vector_set_size(list, size + 1);
    UDF_RESULT(call, duckdb_list_entry).length++;
    duckdb_vector elements = duckdb_list_vector_get_child(list);
    if (text) {
        duckdb_vector_assign_string_element_len(elements, size, text, length);
    } else {
        duckdb_vector_ensure_validity_writable(elements);
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(elements), size);
    }
}

bool udf_fail(UdfCall *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    duckdb_scalar_function_set_error(call->info, valid);
    call->failed = true;
    has_failed = true;
    return false;
}

bool udf_take_failure(void)
{
    return atomic_exchange(&has_failed, false);
}
