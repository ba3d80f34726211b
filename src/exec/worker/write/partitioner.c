#include "exec/worker/write/partitioner.h"

#include <math.h>
#include <string.h>

#include "exec/worker/runtime/uplink.h"
#include "exec/worker/write/limits.h"

#define NULL_LENGTH UINT32_MAX
#define UUID_BYTES 16

struct Partitioner {
    const IcebergSpec *spec;
    bool is_counted;
    WriteLimit limit;
    GMutex lock;
    GPtrArray *keys;     /* GString: for each value, its length and its bytes */
    GHashTable *numbers; /* of the keys */
    int64_t rows;
};

/* An executor runs one statement at a time. */
static Partitioner *current;

static void free_key(void *key)
{
    g_string_free(key, TRUE);
}

Partitioner *partitioner_new(const IcebergSpec *spec, bool is_counted, WriteLimit limit)
{
    current = g_new(Partitioner, 1);
    *current = (Partitioner){
        .spec = spec,
        .is_counted = is_counted,
        .limit = is_counted ? limit : (WriteLimit){0},
        .keys = g_ptr_array_new_with_free_func(free_key),
        .numbers = g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal),
    };
    g_mutex_init(&current->lock);
    return current;
}

void partitioner_free(Partitioner *partitioner)
{
    current = NULL;
    g_mutex_clear(&partitioner->lock);
    g_hash_table_unref(partitioner->numbers);
    g_ptr_array_unref(partitioner->keys);
    g_free(partitioner);
}

guint partitioner_count(const Partitioner *partitioner)
{
    return partitioner->keys->len;
}

GArray *partitioner_values(const Partitioner *partitioner, guint number)
{
    const uint8_t *at = (const uint8_t *)((GString *)partitioner->keys->pdata[number])->str;
    GArray *values = g_array_new(FALSE, FALSE, sizeof(Bytes));
    for (guint i = 0; i < partitioner->spec->count; i++) {
        uint32_t length = 0;
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        Bytes value = length == NULL_LENGTH ? (Bytes){0} : (Bytes){at, length};
        g_array_append_val(values, value);
        at += value.length;
    }
    return values;
}

static unsigned __int128 wide_argument(const UdfCall *call, idx_t index)
{
    duckdb_hugeint wide = UDF_ARGUMENT(call, duckdb_hugeint, index);
    return (unsigned __int128)(uint64_t)wide.upper << 64 | wide.lower;
}

/* The engine keeps a decimal in the narrowest integer that holds its digits. */
static __int128 decimal_argument(const UdfCall *call, idx_t index, int precision)
{
    if (precision <= 4)
        return UDF_ARGUMENT(call, int16_t, index);
    if (precision <= 9)
        return UDF_ARGUMENT(call, int32_t, index);
    return precision <= 18 ? UDF_ARGUMENT(call, int64_t, index)
                           : (__int128)wide_argument(call, index);
}

/* The engine flips a uuid's first bit, so that it sorts as a signed number. */
static Bytes uuid_argument(const UdfCall *call, idx_t index, IcebergBuffer *buffer)
{
    unsigned __int128 bits = wide_argument(call, index) ^ (unsigned __int128)1 << 127;
    for (int i = UUID_BYTES - 1; i >= 0; i--, bits >>= 8)
        buffer->data[i] = (uint8_t)bits;
    return (Bytes){buffer->data, UUID_BYTES};
}

/* All NaNs are one partition, whatever their bits. */
static IcebergValue real_value(double real)
{
    return (IcebergValue){.real = isnan(real) ? NAN : real};
}

static IcebergValue argument(const UdfCall *call, idx_t index, IcebergType type,
                             IcebergBuffer *buffer)
{
    switch (type.kind) {
    case ICEBERG_BOOLEAN:
        return (IcebergValue){.integer = UDF_ARGUMENT(call, bool, index)};
    case ICEBERG_INT:
    case ICEBERG_DATE:
        return (IcebergValue){.integer = UDF_ARGUMENT(call, int32_t, index)};
    case ICEBERG_FLOAT:
        return real_value(UDF_ARGUMENT(call, float, index));
    case ICEBERG_DOUBLE:
        return real_value(UDF_ARGUMENT(call, double, index));
    case ICEBERG_DECIMAL:
        return (IcebergValue){.integer = decimal_argument(call, index, type.precision)};
    case ICEBERG_UUID:
        return (IcebergValue){.bytes = uuid_argument(call, index, buffer)};
    case ICEBERG_STRING:
    case ICEBERG_BINARY: {
        UdfText text = udf_text(call, index);
        return (IcebergValue){.bytes = {(const uint8_t *)text.at, text.length}};
    }
    default:
        return (IcebergValue){.integer = UDF_ARGUMENT(call, int64_t, index)};
    }
}

static void append_value(GString *key, const UdfCall *call, guint index)
{
    const IcebergPartitionField *field = &current->spec->fields[index];
    IcebergBuffer buffers[2];
    IcebergValue result = {0};
    bool is_known =
        !udf_is_null(call, index) &&
        iceberg_transform_apply(field->transform, field->source_type,
                                argument(call, index, field->source_type, &buffers[0]), &result);
    Bytes bytes = is_known ? iceberg_value_encode(field->type, result, &buffers[1]) : (Bytes){0};
    uint32_t length = is_known ? (uint32_t)bytes.length : NULL_LENGTH;
    g_string_append_len(key, (const char *)&length, sizeof length);
    if (bytes.length)
        g_string_append_len(key, (const char *)bytes.data, (gssize)bytes.length);
}

/* Under the lock. Returns -1 past the limit. */
static int64_t number_of(const GString *key, GError **error)
{
    void *number = NULL;
    if (g_hash_table_lookup_extended(current->numbers, key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    guint next = current->keys->len;
    if (!limits_check_partitions(current->limit, next + 1, error))
        return -1;
    GString *kept = g_string_new_len(key->str, (gssize)key->len);
    g_ptr_array_add(current->keys, kept);
    g_hash_table_insert(current->numbers, kept, GUINT_TO_POINTER(next));
    uplink_count(METRIC_CREATED_PARTITIONS, current->is_counted);
    return next;
}

/* The keys are made first, side by side, so that the lock is taken once and briefly. */
static void place_rows(UdfCall *call)
{
    int64_t *places = call->result.values;
    for (call->row = 0; call->row < call->rows; call->row++) {
        for (guint i = 0; i < current->spec->count; i++)
            append_value(call->out, call, i);
        places[call->row] = (int64_t)call->out->len;
    }
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&current->lock);
    (void)locked;
    gsize start = 0;
    for (idx_t row = 0; row < call->rows; row++) {
        GString key = {.str = call->out->str + start, .len = (gsize)places[row] - start};
        start += key.len;
        g_autoptr(GError) excess = NULL;
        int64_t number = number_of(&key, &excess);
        if (number < 0) {
            udf_fail(call, "%s", excess->message);
            return;
        }
        places[row] = number << PLACE_BITS | current->rows++;
    }
}

const Udf partitioner_udfs[] = {
    {PARTITIONER_PLACE, "?*>l", .chunk = place_rows, .sees_nulls = true, .is_volatile = true},
    {0},
};
