/* Impala's hashes, which read a value's bytes as they lie in its memory. */
#include "base/calendar.h"
#include "exec/worker/runtime/duck.h"
#include "exec/worker/udf/impala/functions.h"

#define FNV_SEED 0x811c9dc5
#define FNV_PRIME 1099511628211ULL
#define MURMUR_PRIME 0xc6a4a7935bd1e995ULL
#define MURMUR_SHIFT 47
#define JULIAN_DAY_OF_1970 2440588

typedef uint64_t Hash(UdfText bytes);

static uint64_t fnv(UdfText bytes)
{
    uint64_t hash = FNV_SEED;
    for (size_t i = 0; i < bytes.length; i++)
        hash = (hash ^ (uint8_t)bytes.at[i]) * FNV_PRIME;
    return hash;
}

static uint64_t stirred(uint64_t word)
{
    return (word ^ word >> MURMUR_SHIFT) * MURMUR_PRIME;
}

static uint64_t murmur(UdfText bytes)
{
    uint64_t hash = bytes.length * MURMUR_PRIME;
    for (size_t i = 0; i < bytes.length; i += sizeof hash) {
        uint64_t word = 0;
        size_t length = MIN(sizeof word, bytes.length - i);
        memcpy(&word, bytes.at + i, length);
        hash =
            (hash ^ (length == sizeof word ? stirred(word * MURMUR_PRIME) : word)) * MURMUR_PRIME;
    }
    hash = stirred(hash);
    return hash ^ hash >> MURMUR_SHIFT;
}

/* Nanoseconds since midnight, and a Julian day. */
static uint64_t hash_time(Hash *hash, int64_t micros)
{
    int32_t days = calendar_date_of(micros);
    char bytes[sizeof micros + sizeof days];
    memcpy(bytes, &(int64_t){(micros - days * G_TIME_SPAN_DAY) * 1000}, sizeof micros);
    memcpy(bytes + sizeof micros, &(int32_t){days + JULIAN_DAY_OF_1970}, sizeof days);
    return hash((UdfText){bytes, sizeof bytes});
}

/* The narrowest decimals have four bytes in Impala, and two in the engine. */
static uint64_t hash_int(Hash *hash, int32_t value)
{
    char bytes[sizeof value];
    memcpy(bytes, &value, sizeof value);
    return hash((UdfText){bytes, sizeof bytes});
}

static void hash_rows(UdfCall *call, Hash *hash)
{
    static const size_t widths[] = {
        [DUCKDB_TYPE_BOOLEAN] = 1, [DUCKDB_TYPE_TINYINT] = 1, [DUCKDB_TYPE_SMALLINT] = 2,
        [DUCKDB_TYPE_INTEGER] = 4, [DUCKDB_TYPE_BIGINT] = 8,  [DUCKDB_TYPE_FLOAT] = 4,
        [DUCKDB_TYPE_DOUBLE] = 8,  [DUCKDB_TYPE_DATE] = 4,    [DUCKDB_TYPE_HUGEINT] = 16};
    g_auto(duckdb_logical_type) type = duckdb_vector_get_column_type(call->arguments[0].vector);
    duckdb_type id = duckdb_get_type_id(type);
    duckdb_type storage = id == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type) : id;
    size_t width = storage < G_N_ELEMENTS(widths) ? widths[storage] : 0;
    const char *values = call->arguments[0].values;
    for (; call->row < call->rows && !call->failed; call->row++) {
        uint64_t *result = &UDF_RESULT(call, uint64_t);
        if (udf_is_null(call, 0))
            continue;
        if (id == DUCKDB_TYPE_VARCHAR || id == DUCKDB_TYPE_BLOB)
            *result = hash(udf_text(call, 0));
        else if (id == DUCKDB_TYPE_TIMESTAMP)
            *result = hash_time(hash, UDF_ARGUMENT(call, int64_t, 0));
        else if (id == DUCKDB_TYPE_DECIMAL && storage == DUCKDB_TYPE_SMALLINT)
            *result = hash_int(hash, UDF_ARGUMENT(call, int16_t, 0));
        else if (width)
            *result = hash((UdfText){values + call->row * width, width});
        else
            udf_fail(call, "An interval has no hash");
    }
}

static void fnv_rows(UdfCall *call)
{
    hash_rows(call, fnv);
}

static void murmur_rows(UdfCall *call)
{
    hash_rows(call, murmur);
}

const Udf udf_impala_hashes[] = {
    {"impala_fnv", "?>l", .chunk = fnv_rows},
    {"impala_murmur", "?>l", .chunk = murmur_rows},
    {0},
};
