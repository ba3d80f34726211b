/* Arithmetic and casts on decimals. An operand may also be an integer. */
#include "base/decimal.h"

#include <float.h>
#include <math.h>

#include "base/number.h"
#include "base/reader.h"
#include "exec/worker/runtime/duck.h"
#include "exec/worker/udf/types.h"

#define NAME_PREFIX "hive_decimal_"
#define MAX_NAME 40
#define INT64_DIGITS 18

typedef bool (*Operation)(Decimal a, Decimal b, DataType type, __int128 *units);

typedef struct {
    void *values;
    duckdb_type storage;
    DataType type;
} Decimals;

static Decimals decimals_of(UdfColumn column)
{
    g_auto(duckdb_logical_type) type = duckdb_vector_get_column_type(column.vector);
    duckdb_type id = duckdb_get_type_id(type);
    return (Decimals){column.values,
                      id == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type) : id,
                      {TYPE_DECIMAL, duckdb_decimal_width(type), duckdb_decimal_scale(type), NULL}};
}

static inline Decimal load(const Decimals *column, idx_t row)
{
    Decimal value = {.scale = column->type.scale};
    if (column->storage == DUCKDB_TYPE_BIGINT)
        value.units = ((int64_t *)column->values)[row];
    else if (column->storage == DUCKDB_TYPE_HUGEINT)
        memcpy(&value.units, (duckdb_hugeint *)column->values + row, sizeof value.units);
    else if (column->storage == DUCKDB_TYPE_INTEGER)
        value.units = ((int32_t *)column->values)[row];
    else if (column->storage == DUCKDB_TYPE_SMALLINT)
        value.units = ((int16_t *)column->values)[row];
    else
        value.units = (int)((int8_t *)column->values)[row];
    return value;
}

static inline void store(const Decimals *column, idx_t row, __int128 units)
{
    if (column->storage == DUCKDB_TYPE_HUGEINT)
        ((duckdb_hugeint *)column->values)[row] =
            (duckdb_hugeint){(uint64_t)units, (int64_t)(units >> 64)};
    else if (column->storage == DUCKDB_TYPE_BIGINT)
        ((int64_t *)column->values)[row] = (int64_t)units;
    else if (column->storage == DUCKDB_TYPE_INTEGER)
        ((int32_t *)column->values)[row] = (int32_t)units;
    else
        ((int16_t *)column->values)[row] = (int16_t)units;
}

/*
 * Most values fit in 64 bits whatever their type, and most results need no rounding. Those take one
 * multiplication here. It is inlined so that each operation gets a loop of its own.
 */
static inline __attribute__((always_inline)) void combine(UdfCall *call, Operation operation)
{
    const Decimals left = decimals_of(call->arguments[0]);
    const Decimals right = decimals_of(call->arguments[1]);
    const Decimals results = decimals_of(call->result);
    const __int128 limit = decimal_power(results.type.precision);
    int left_shift = results.type.scale - left.type.scale;
    int right_shift = results.type.scale - right.type.scale;
    bool adds = (operation == decimal_add || operation == decimal_subtract) &&
                MIN(left_shift, right_shift) >= 0 && MAX(left_shift, right_shift) <= INT64_DIGITS;
    bool multiplies = operation == decimal_multiply && left_shift == right.type.scale;
    int64_t left_factor = adds ? (int64_t)decimal_power(left_shift) : 0;
    int64_t right_factor =
        adds ? (int64_t)decimal_power(right_shift) * (operation == decimal_add ? 1 : -1) : 0;

    for (idx_t row = 0, rows = call->rows; row < rows; row++) {
        Decimal a = load(&left, row);
        Decimal b = load(&right, row);
        int64_t small_a = (int64_t)a.units;
        int64_t small_b = (int64_t)b.units;
        if ((adds || multiplies) && small_a == a.units && small_b == b.units) {
            __int128 units =
                adds ? (__int128)small_a * left_factor + (__int128)small_b * right_factor
                     : (__int128)small_a * small_b;
            if (units < limit && units > -limit) {
                store(&results, row, units);
                continue;
            }
        }
        __int128 units;
        if (!udf_row_is_null(call->result.validity, row) && operation(a, b, results.type, &units))
            store(&results, row, units);
        else
            udf_set_null(call, row);
    }
}

static void add(UdfCall *call)
{
    combine(call, decimal_add);
}

static void subtract(UdfCall *call)
{
    combine(call, decimal_subtract);
}

static void multiply(UdfCall *call)
{
    combine(call, decimal_multiply);
}

static void divide(UdfCall *call)
{
    combine(call, decimal_divide);
}

static void take_remainder(UdfCall *call)
{
    combine(call, decimal_remainder);
}

/* From text too. */
static void cast(UdfCall *call)
{
    const Decimals values = decimals_of(call->arguments[0]);
    const Decimals results = decimals_of(call->result);
    for (; call->row < call->rows; call->row++) {
        if (udf_is_null(call, 0))
            continue;
        __int128 units;
        bool is_text = values.storage == DUCKDB_TYPE_VARCHAR;
        UdfText text = is_text ? udf_text(call, 0) : (UdfText){0};
        if (is_text ? decimal_parse(text.at, text.length, results.type, &units)
                    : decimal_rescale(load(&values, call->row), results.type, &units))
            store(&results, call->row, units);
        else
            udf_set_null(call, call->row);
    }
}

/* Impala fails where Hive gives NULL. */
static void refuse_nulls(UdfCall *call, bool divides)
{
    const Decimals last = decimals_of(call->arguments[call->count - 1]);
    for (call->row = 0; call->result.validity && call->row < call->rows && !call->failed;
         call->row++) {
        if (!udf_row_is_null(call->result.validity, call->row) || udf_is_null(call, 0) ||
            udf_is_null(call, call->count - 1))
            continue;
        DataType type = decimals_of(call->result).type;
        if (last.storage == DUCKDB_TYPE_VARCHAR)
            udf_fail(call, "Decimal expression overflowed, or its text is no DECIMAL(%d,%d)",
                     type.precision, type.scale);
        else if (divides && !load(&last, call->row).units)
            udf_fail(call, "Cannot divide decimal by zero");
        else
            udf_fail(call, "Decimal expression overflowed");
    }
}

#define STRICT(name, divides)                                                                      \
    static void strict_##name(UdfCall *call)                                                       \
    {                                                                                              \
        name(call);                                                                                \
        refuse_nulls(call, divides);                                                               \
    }

STRICT(add, false)
STRICT(subtract, false)
STRICT(multiply, false)
STRICT(divide, true)
STRICT(take_remainder, true)
STRICT(cast, false)

static const Udf operations[] = {
    {"add", "??", .chunk = add},
    {"subtract", "??", .chunk = subtract},
    {"multiply", "??", .chunk = multiply},
    {"divide", "??", .chunk = divide},
    {"remainder", "??", .chunk = take_remainder},
    {"cast", "?", .chunk = cast},
    {"strict_add", "??", .chunk = strict_add},
    {"strict_subtract", "??", .chunk = strict_subtract},
    {"strict_multiply", "??", .chunk = strict_multiply},
    {"strict_divide", "??", .chunk = strict_divide},
    {"strict_remainder", "??", .chunk = strict_take_remainder},
    {"strict_cast", "?", .chunk = strict_cast},
};

/* `name` starts with the prefix. What only looks like such a name, in a string, does no harm. */
static bool register_named(duckdb_connection connection, const char *name, GHashTable *registered)
{
    size_t length = 0;
    while (length < MAX_NAME && (g_ascii_isalnum(name[length]) || name[length] == '_'))
        length++;
    Reader reader = {name + strlen(NAME_PREFIX), name + length};
    int precision;
    int scale;
    if (!reader_take_number(&reader, 2, &precision) || !reader_take(&reader, '_') ||
        !reader_take_number(&reader, 2, &scale) || !reader_take(&reader, '_') || precision < 1 ||
        precision > DECIMAL_MAX_PRECISION || scale > precision)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (!reader_rest_is(&reader, operations[i].name))
            continue;
        char *whole = g_strndup(name, length);
        if (!g_hash_table_add(registered, whole))
            return true;
        g_auto(duckdb_logical_type) type =
            duckdb_create_decimal_type((uint8_t)precision, (uint8_t)scale);
        return udf_register_as(connection, &operations[i], whole, type);
    }
    return true;
}

bool udf_register_decimals(duckdb_connection connection, const char *sql, GHashTable *registered)
{
    for (const char *at = strstr(sql, NAME_PREFIX); at; at = strstr(at + 1, NAME_PREFIX))
        if (!register_named(connection, at, registered))
            return false;
    return true;
}

static Decimal first_argument(UdfCall *call)
{
    if (!call->state) {
        Decimals values = decimals_of(call->arguments[0]);
        call->state = g_memdup2(&values, sizeof values);
        call->free_state = g_free;
    }
    return load(call->state, call->row);
}

static bool to_text(UdfCall *call)
{
    decimal_append(call->out, first_argument(call));
    return true;
}

static bool to_bigint(UdfCall *call)
{
    Decimal value = first_argument(call);
    __int128 whole = value.units / decimal_power(value.scale);
    UDF_RESULT(call, int64_t) = (int64_t)whole;
    return whole >= INT64_MIN && whole <= INT64_MAX;
}

static bool to_float(UdfCall *call)
{
    UDF_RESULT(call, float) = (float)decimal_to_real(first_argument(call), true);
    return true;
}

static bool to_double(UdfCall *call)
{
    UDF_RESULT(call, double) = decimal_to_real(first_argument(call), false);
    return true;
}

static bool to_key(UdfCall *call)
{
    decimal_append_key(call->out, first_argument(call));
    return true;
}

/* It reads all that a cast to DOUBLE reads, and NaN is the largest. */
static bool text_to_key(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    double real = 0;
    if (decimal_append_text_key(call->out, text.at, text.length))
        return true;
    if (!number_parse_real(text.at, text.length, false, &real))
        return false;
    /* Java's suffix, as in 1d, must not cost the digits before it. */
    Reader trimmed = reader_trimmed(text.at, text.length);
    const char *last = trimmed.end - 1;
    if (g_ascii_isalpha(*last) &&
        decimal_append_text_key(call->out, trimmed.at, (size_t)(last - trimmed.at)))
        return true;
    g_autoptr(GString) plain = g_string_new(NULL);
    number_append_real(plain, fmax(fmin(real, DBL_MAX), -DBL_MAX), false);
    return decimal_append_text_key(call->out, plain->str, plain->len);
}

const Udf udf_decimal_casts[] = {
    {"hive_decimal_text", "?>s", .row = to_text},
    {"hive_decimal_to_bigint", "?>l", .row = to_bigint},
    {"hive_decimal_to_float", "?>f", .row = to_float},
    {"hive_decimal_to_double", "?>d", .row = to_double},
    {"hive_decimal_key", "?>x", .row = to_key},
    {"hive_text_key", "s>x", .row = text_to_key},
    {0},
};
