#include "exec/worker/scan/iceberg/facts.h"

#include <string.h>

#define WHOLE_CHUNK 2048

/* They change only between queries, so the engine's threads read them without a lock. */
static GPtrArray *texts;
static GPtrArray *deletions;

static GPtrArray *list_of(GPtrArray **list)
{
    if (!*list)
        *list = g_ptr_array_new_with_free_func(g_free);
    return *list;
}

void facts_forget(void)
{
    g_clear_pointer(&texts, g_ptr_array_unref);
    g_clear_pointer(&deletions, g_ptr_array_unref);
}

/* The rows of one file share a copy of its text. */
static void give_texts(UdfCall *call)
{
    const int64_t *numbers = call->arguments[0].values;
    duckdb_string_t *results = call->result.values;
    for (idx_t row = 0; row < call->rows; row++) {
        const char *text = texts->pdata[numbers[row]];
        if (!text)
            udf_set_null(call, row);
        else if (row && numbers[row] == numbers[row - 1])
            results[row] = results[row - 1];
        else
            duckdb_vector_assign_string_element(call->result.vector, row, text);
    }
}

/* Whether the rows follow each other in one file. A whole chunk lets the compiler use vectors. */
static bool is_unfiltered(const UdfCall *call)
{
    const uint64_t *numbers = call->arguments[0].values;
    const uint64_t *positions = call->arguments[1].values;
    uint64_t differences = 0;
    if (call->rows != WHOLE_CHUNK)
        return false;
    for (uint64_t row = 0; row < WHOLE_CHUNK; row++)
        differences |= (numbers[row] ^ numbers[0]) | ((positions[row] - row) ^ positions[0]);
    return !differences;
}

/* It visits only the deleted rows. */
static void tell_live_run(const DeletedRows *deleted, uint64_t first, bool *live)
{
    uint64_t end = MIN(first + WHOLE_CHUNK, (uint64_t)deleted->rows);
    memset(live, true, WHOLE_CHUNK);
    for (uint64_t word = first / 64; word * 64 < end; word++) {
        for (uint64_t bits = deleted->bits[word]; bits; bits &= bits - 1) {
            uint64_t row = word * 64 + (uint64_t)__builtin_ctzll(bits) - first;
            if (row < WHOLE_CHUNK)
                live[row] = false;
        }
    }
}

static void tell_live_rows(UdfCall *call)
{
    const int64_t *numbers = call->arguments[0].values;
    const uint64_t *positions = call->arguments[1].values;
    bool *live = call->result.values;
    if (is_unfiltered(call)) {
        tell_live_run(deletions->pdata[numbers[0]], positions[0], live);
        return;
    }
    for (idx_t row = 0, end = call->rows; row < end;) {
        int64_t number = numbers[row];
        const DeletedRows *deleted = deletions->pdata[number];
        uint64_t rows = (uint64_t)deleted->rows;
        for (; row < end && numbers[row] == number; row++) {
            uint64_t at = positions[row];
            live[row] = at >= rows || !(deleted->bits[at / 64] >> at % 64 & 1);
        }
    }
}

const Udf fact_udfs[] = {
    {"iceberg_fact", "l>s", .chunk = give_texts},
    {"iceberg_row_is_live", "ll>b", .chunk = tell_live_rows},
    {0},
};

char *facts_path(const GPtrArray *files, const char *index)
{
    guint first = list_of(&texts)->len;
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(texts, g_strdup(((IcebergFile *)files->pdata[i])->path));
    return g_strdup_printf("iceberg_fact(%s + %u)", index, first);
}

int facts_identity_place(const IcebergSpec *spec, int field_id)
{
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].source_id == field_id &&
            spec->fields[i].transform.kind == TRANSFORM_IDENTITY)
            return (int)i;
    return -1;
}

/* A string may hold any bytes, so it goes in hexadecimal as a binary does. */
static bool goes_in_hex(IcebergType type)
{
    return iceberg_type_has_bytes(type) && type.kind != ICEBERG_UUID;
}

static char *partition_text(const IcebergMetadata *metadata, const IcebergFile *file, int field_id)
{
    const IcebergSpec *spec = iceberg_metadata_spec(metadata, file->spec_id);
    int place = facts_identity_place(spec, field_id);
    if (place < 0)
        return NULL;
    IcebergType type = spec->fields[place].type;
    IcebergValue value = {0};
    if (!iceberg_value_decode(type, g_array_index(file->partition, Bytes, place), &value))
        return NULL;
    if (goes_in_hex(type))
        return iceberg_bytes_to_hex(value.bytes);
    /* The engine takes no sign before a year past 9999. */
    g_autofree char *text = iceberg_value_format(type, value);
    return g_strdup(text + (*text == '+'));
}

char *facts_partition_value(const IcebergMetadata *metadata, const GPtrArray *files,
                            const IcebergField *field, const char *type, const char *index)
{
    guint first = list_of(&texts)->len;
    bool any = false;
    for (guint i = 0; i < files->len; i++) {
        char *text = partition_text(metadata, files->pdata[i], field->id);
        g_ptr_array_add(texts, text);
        any = any || text;
    }
    if (!any)
        return NULL;
    return g_strdup_printf("CAST(CAST(%s(iceberg_fact(%s + %u)) AS %s) AS %s)",
                           goes_in_hex(field->type) ? "unhex" : "", index, first,
                           field->type.kind == ICEBERG_TIME ? "TIME" : type, type);
}

char *facts_row_is_live(const GPtrArray *files, GHashTable *deleted, const char *index,
                        const char *position)
{
    guint first = list_of(&deletions)->len;
    for (guint i = 0; i < files->len; i++) {
        g_ptr_array_add(deletions, g_hash_table_lookup(deleted, files->pdata[i]));
        g_hash_table_steal(deleted, files->pdata[i]);
    }
    return g_strdup_printf("iceberg_row_is_live(%s + %u, %s)", index, first, position);
}
