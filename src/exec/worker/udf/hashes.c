/* Hive's hash, which is made of Java's hash codes, and its murmur_hash. */
#include "base/decimal.h"
#include "base/julian.h"
#include "base/murmur.h"
#include "exec/worker/runtime/nest.h"
#include "exec/worker/udf/functions.h"
#include "exec/worker/udf/zones.h"

#define FACTOR 31
#define NANO_BITS 30
#define VALUE(type) (((const type *)node->values)[row])

/* A Nest, and what the engine's types do not tell. */
typedef struct Hashed {
    const Nest *nest;
    bool is_bounded; /* a CHAR or a VARCHAR */
    struct Hashed *members;
} Hashed;

static Hashed hashed_of(const Nest *nest, DataType type)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    Hashed hashed = {nest, type.kind == TYPE_CHAR || type.kind == TYPE_VARCHAR,
                     g_new(Hashed, nest->child_count)};
    for (idx_t i = 0; i < nest->child_count; i++)
        hashed.members[i] = hashed_of(&nest->children[i], ((Column *)members->pdata[i])->type);
    return hashed;
}

static void hashed_clear(Hashed *hashed)
{
    for (idx_t i = 0; i < hashed->nest->child_count; i++)
        hashed_clear(&hashed->members[i]);
    g_free(hashed->members);
}

static uint32_t code_of_bits(uint64_t bits)
{
    return (uint32_t)(bits ^ bits >> 32);
}

static uint32_t code_of_bytes(UdfText bytes, uint32_t code)
{
    for (size_t i = 0; i < bytes.length; i++)
        code = code * FACTOR + (signed char)bytes.at[i];
    return code;
}

static Decimal decimal_at(const Nest *node, idx_t row)
{
    return decimal_trim((Decimal){nest_integer(node, row), node->scale});
}

static uint32_t code_of_decimal(Decimal value)
{
    unsigned __int128 size = value.units < 0 ? -value.units : value.units;
    uint32_t code = 0;
    for (int shift = 96; shift >= 0; shift -= 32)
        code = code * FACTOR + (uint32_t)(size >> shift);
    return (value.units < 0 ? -code : code) * FACTOR + value.scale;
}

/* Hive hashes the instant that java.sql.Timestamp makes of it. */
static uint32_t code_of_timestamp(int64_t local)
{
    int32_t days = calendar_date_of(local);
    CalendarDay date = calendar_day(days);
    int64_t shift = (julian_days(date.year, date.month, date.day) - days) * G_TIME_SPAN_DAY;
    int64_t micros =
        julian_old_instant(zones_session(), (int64_t)((uint64_t)local + (uint64_t)shift));
    int64_t seconds = divide_down(micros, G_USEC_PER_SEC);
    return code_of_bits((uint64_t)seconds << NANO_BITS |
                        (uint64_t)(micros - seconds * G_USEC_PER_SEC) * 1000);
}

static uint32_t code_of(const Hashed *hashed, idx_t row);

static uint32_t code_of_collection(const Hashed *hashed, duckdb_list_entry entry)
{
    uint32_t code = 0;
    for (idx_t i = entry.offset; i < entry.offset + entry.length; i++)
        code = hashed->nest->type == DUCKDB_TYPE_MAP
                   ? code + (code_of(&hashed->members[0], i) ^ code_of(&hashed->members[1], i))
                   : code * FACTOR + code_of(hashed->members, i);
    return code;
}

static uint32_t code_of(const Hashed *hashed, idx_t row)
{
    const Nest *node = hashed->nest;
    uint32_t code = 0;
    switch (udf_row_is_null(node->validity, row) ? DUCKDB_TYPE_SQLNULL : node->type) {
    case DUCKDB_TYPE_SQLNULL:
        return 0;
    case DUCKDB_TYPE_BOOLEAN:
        return VALUE(bool);
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DATE:
        return VALUE(uint32_t);
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_DOUBLE:
        return code_of_bits(VALUE(uint64_t));
    case DUCKDB_TYPE_DECIMAL:
        return code_of_decimal(decimal_at(node, row));
    case DUCKDB_TYPE_TIMESTAMP:
        return code_of_timestamp(VALUE(int64_t));
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
        /* Hadoop's hash of bytes starts from 1, and Hive's of a STRING from 0. */
        return code_of_bytes(udf_text_of(&VALUE(duckdb_string_t)),
                             hashed->is_bounded || node->type == DUCKDB_TYPE_BLOB);
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
        return code_of_collection(hashed, VALUE(duckdb_list_entry));
    case DUCKDB_TYPE_STRUCT:
        for (idx_t i = 0; i < node->child_count; i++)
            code = code * FACTOR + code_of(&hashed->members[i], row);
        return code;
    default:
        return (uint32_t)nest_integer(node, row);
    }
}

/* A value, and Hive's name for its type. */
static void hash_code(UdfCall *call)
{
    g_auto(Nest) nest = {0};
    nest_init(&nest, call->arguments[0].vector);
    g_autofree char *spelling = g_strndup(udf_text(call, 1).at, udf_text(call, 1).length);
    DataType type = {0};
    datatype_parse_result(spelling, &type, NULL);
    Hashed hashed = hashed_of(&nest, type);
    for (; call->row < call->rows; call->row++)
        UDF_RESULT(call, uint32_t) = code_of(&hashed, call->row);
    hashed_clear(&hashed);
}

/* Of the number's last `size` bytes, the highest first; of all that matter if `size` is 0. */
static uint32_t murmur_of_number(__int128 number, size_t size)
{
    uint8_t bytes[sizeof number];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[sizeof bytes - 1 - i] = (uint8_t)(number >> 8 * i);
    if (!size)
        for (size = 1; size < sizeof bytes && number >> (8 * size - 1) != -(number < 0);)
            size++;
    return murmur_hash_as_hive(bytes + sizeof bytes - size, size);
}

typedef union {
    float value;
    int32_t bits;
} Float;

typedef union {
    double value;
    int64_t bits;
} Double;

static uint32_t murmur_of(const Nest *node, idx_t row)
{
    switch (node->type) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
        return (uint32_t)VALUE(int8_t);
    case DUCKDB_TYPE_SMALLINT:
        return murmur_of_number(VALUE(int16_t), sizeof(int16_t));
    case DUCKDB_TYPE_BIGINT:
        return murmur_of_number(VALUE(int64_t), sizeof(int64_t));
    /* Hive takes a real's bits for an integer, and hashes the real that is nearest to that. */
    case DUCKDB_TYPE_FLOAT:
        return murmur_of_number((Float){(float)VALUE(int32_t)}.bits, sizeof(float));
    case DUCKDB_TYPE_DOUBLE:
        return murmur_of_number((Double){(double)VALUE(int64_t)}.bits, sizeof(double));
    case DUCKDB_TYPE_DECIMAL:
        return murmur_of_number(decimal_at(node, row).units, 0);
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB: {
        UdfText bytes = udf_text_of(&VALUE(duckdb_string_t));
        return murmur_hash_as_hive(bytes.at, bytes.length);
    }
    default:
        return murmur_of_number(VALUE(int32_t), sizeof(int32_t));
    }
}

/* Of a primitive value that is no TIMESTAMP. */
static void murmur_code(UdfCall *call)
{
    g_auto(Nest) nest = {0};
    nest_init(&nest, call->arguments[0].vector);
    for (; call->row < call->rows; call->row++)
        if (!udf_is_null(call, 0))
            UDF_RESULT(call, uint32_t) = murmur_of(&nest, call->row);
}

static bool combine(UdfCall *call)
{
    uint32_t code = 0;
    for (idx_t i = 0; i < call->count; i++)
        code = code * FACTOR + (udf_is_null(call, i) ? 0 : UDF_ARGUMENT(call, uint32_t, i));
    UDF_RESULT(call, uint32_t) = code;
    return true;
}

const Udf udf_hashes[] = {
    {"hive_hash_code", "?s>i", .chunk = hash_code},
    {"hive_murmur_code", "?>i", .chunk = murmur_code},
    {"hive_hash", "i*>i", .row = combine, .sees_nulls = true},
    {0},
};
