#include "exec/worker/builtin.h"

#include "base/error.h"
#include "exec/worker/runtime/render.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/udf/average.h"
#include "exec/worker/udf/cut.h"
#include "exec/worker/udf/functions.h"
#include "exec/worker/udf/impala/functions.h"
#include "exec/worker/udf/types.h"
#include "exec/worker/udf/zones.h"

/* The engine's own casts between text and bytes write and read escapes. Text passes unchanged. */
static bool cast_bytes(duckdb_function_info info G_GNUC_UNUSED, idx_t count, duckdb_vector input,
                       duckdb_vector output)
{
    duckdb_string_t *values = duckdb_vector_get_data(input);
    uint64_t *validity = duckdb_vector_get_validity(input);
    g_autoptr(GString) text = g_string_new(NULL);
    duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < count; row++) {
        bool valid = duckdb_validity_row_is_valid(validity, row);
        duckdb_validity_set_row_validity(duckdb_vector_get_validity(output), row, valid);
        if (valid) {
            render_bytes(g_string_truncate(text, 0), &values[row]);
            duckdb_vector_assign_string_element_len(output, row, text->str, text->len);
        }
    }
    return true;
}

static bool register_cast(duckdb_connection connection, duckdb_type from, duckdb_type to)
{
    g_auto(duckdb_logical_type) source = duckdb_create_logical_type(from);
    g_auto(duckdb_logical_type) target = duckdb_create_logical_type(to);
    duckdb_cast_function cast = duckdb_create_cast_function();
    duckdb_cast_function_set_source_type(cast, source);
    duckdb_cast_function_set_target_type(cast, target);
    duckdb_cast_function_set_function(cast, cast_bytes);
    duckdb_state state = duckdb_register_cast_function(connection, cast);
    duckdb_destroy_cast_function(&cast);
    return state == DuckDBSuccess;
}

static bool register_all(duckdb_connection connection, GError **error)
{
    static const Udf *const lists[] = {
        udf_casts,
        udf_integer_arithmetic,
        udf_decimal_casts,
        udf_math,
        udf_strings,
        udf_encodings,
        udf_times,
        udf_patterns,
        udf_documents,
        udf_ciphers,
        udf_hashes,
        udf_masks,
        udf_prose,
        udf_randoms,
        udf_time_casts,
        udf_xpaths,
        fact_udfs,
        udf_zones,
        udf_impala_numbers,
        udf_impala_hashes,
        udf_impala_strings,
        udf_impala_distances,
        udf_impala_patterns,
        udf_impala_times,
        udf_impala_documents,
    };
    bool registered = register_cast(connection, DUCKDB_TYPE_BLOB, DUCKDB_TYPE_VARCHAR) &&
                      register_cast(connection, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_BLOB) &&
                      udf_register_histogram(connection) && udf_register_average(connection) &&
                      udf_register_cut(connection);
    for (size_t i = 0; registered && i < G_N_ELEMENTS(lists); i++)
        registered = udf_register(connection, lists[i]);
    return registered || error_set(error, ERR_INTERNAL, "The engine refused a built-in function");
}

static bool register_needed(Duck *duck, const char *sql, GError **error)
{
    return udf_register_decimals(duck->connection, sql, duck->made_functions) ||
           error_set(error, ERR_INTERNAL, "The engine refused a function on decimals");
}

const DuckFunctions builtins = {register_all, register_needed};
