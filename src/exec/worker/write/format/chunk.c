#include "exec/worker/write/format/chunk.h"

#include <string.h>
#include <xxhash.h>

#include "base/units.h"
#include "exec/worker/scan/parquet/footer.h"
#include "exec/worker/write/format/runs.h"

#define PAGE_VALUES 20000
#define PAGE_BYTES MIB
#define DICTIONARY_VALUES 16384
#define DICTIONARY_BYTES MIB
#define BYTES_PER_ENTRY 80
#define MAX_BOUND_BYTES 256

/* Ids and numbers in Parquet's Thrift definition, beside those of footer.h. */
enum { PAGE_KIND = 1, PAGE_PLAIN_BYTES, PAGE_PACKED_BYTES, PAGE_OF_DATA = 5, PAGE_OF_ENTRIES = 7 };
enum { KIND_DATA, KIND_DICTIONARY = 2 };
enum { HEAD_VALUES = 1, HEAD_ENCODING, HEAD_DEFINITIONS, HEAD_REPETITIONS };
enum { ENCODING_PLAIN, ENCODING_DICTIONARY = 2, ENCODING_RUNS };
enum { STATISTIC_NULLS = 3, STATISTIC_MAX = 5, STATISTIC_MIN };

typedef struct {
    Bytes value;
    uint32_t number;
    uint8_t bytes[];
} Entry;

typedef struct {
    GByteArray *value;
    __int128 rank;
} Bound;

struct Chunk {
    const ChunkForm *form;

    /* The page that is being filled. */
    GArray *repetitions; /* this and the next two are of uint32_t */
    GArray *definitions;
    GArray *numbers; /* of entries, or booleans */
    GByteArray *plain;

    GHashTable *entries; /* NULL once there are too many */
    GByteArray *dictionary;
    uint32_t entry_count;

    GByteArray *pages;
    int64_t plain_bytes;
    int64_t values;
    int64_t nulls;
    Bound bounds[2]; /* the least and the greatest */
    bool is_unbounded;
    bool has_failed;
};

static guint hash_entry(const void *entry)
{
    Bytes value = ((const Entry *)entry)->value;
    return (guint)XXH3_64bits(value.data, value.length);
}

static int compare_bytes(Bytes a, Bytes b)
{
    int order = a.length && b.length ? memcmp(a.data, b.data, MIN(a.length, b.length)) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static gboolean is_same_entry(const void *a, const void *b)
{
    return compare_bytes(((const Entry *)a)->value, ((const Entry *)b)->value) == 0;
}

/* The format gives an INT96 no order, and readers differ on that of NaN and of the two zeros. */
Chunk *chunk_new(const ChunkForm *form)
{
    Physical physical = form->physical;
    Chunk *chunk = g_new(Chunk, 1);
    *chunk = (Chunk){
        .form = form,
        .repetitions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .definitions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .plain = g_byte_array_new(),
        .entries = physical == PHYSICAL_BOOLEAN || physical == PHYSICAL_FIXED_BYTES
                       ? NULL
                       : g_hash_table_new_full(hash_entry, is_same_entry, g_free, NULL),
        .dictionary = g_byte_array_new(),
        .pages = g_byte_array_new(),
        .bounds = {{g_byte_array_new(), 0}, {g_byte_array_new(), 0}},
        .is_unbounded = physical >= PHYSICAL_INT96 && physical <= PHYSICAL_DOUBLE,
    };
    return chunk;
}

void chunk_free(Chunk *chunk)
{
    g_array_unref(chunk->repetitions);
    g_array_unref(chunk->definitions);
    g_array_unref(chunk->numbers);
    g_byte_array_unref(chunk->plain);
    g_clear_pointer(&chunk->entries, g_hash_table_unref);
    g_byte_array_unref(chunk->dictionary);
    g_byte_array_unref(chunk->pages);
    g_byte_array_unref(chunk->bounds[0].value);
    g_byte_array_unref(chunk->bounds[1].value);
    g_free(chunk);
}

static void put_page(Chunk *chunk, GByteArray *out, const GByteArray *body, int kind,
                     uint32_t count)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    chunk->has_failed |= !codec_pack(chunk->form->codec, body, packed);
    guint start = out->len;
    compact_put_i32(out, PAGE_KIND, kind);
    compact_put_i32(out, PAGE_PLAIN_BYTES, (int32_t)body->len);
    compact_put_i32(out, PAGE_PACKED_BYTES, (int32_t)packed->len);
    compact_put_field(out, kind == KIND_DATA ? PAGE_OF_DATA : PAGE_OF_ENTRIES, COMPACT_STRUCT);
    compact_put_i32(out, HEAD_VALUES, (int32_t)count);
    bool has_entries = kind == KIND_DICTIONARY || (chunk->entries && chunk->numbers->len);
    compact_put_i32(out, HEAD_ENCODING, has_entries ? ENCODING_DICTIONARY : ENCODING_PLAIN);
    if (kind == KIND_DATA) {
        compact_put_i32(out, HEAD_DEFINITIONS, ENCODING_RUNS);
        compact_put_i32(out, HEAD_REPETITIONS, ENCODING_RUNS);
    }
    compact_put_stop(out);
    compact_put_stop(out);
    chunk->plain_bytes += out->len - start + body->len;
    g_byte_array_append(out, packed->data, packed->len);
}

static void put_counted(GByteArray *out, Bytes bytes)
{
    uint32_t length = GUINT32_TO_LE((uint32_t)bytes.length);
    g_byte_array_append(out, (const guint8 *)&length, sizeof length);
    g_byte_array_append(out, bytes.data, (guint)bytes.length);
}

static void put_levels(GByteArray *body, const GArray *levels, uint32_t deepest)
{
    g_autoptr(GByteArray) runs = g_byte_array_new();
    if (!deepest)
        return;
    runs_encode(runs, levels, g_bit_storage(deepest));
    put_counted(body, (Bytes){runs->data, runs->len});
}

static void end_page(Chunk *chunk)
{
    if (!chunk->definitions->len)
        return;
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_levels(body, chunk->repetitions, chunk->form->deepest.repeated);
    put_levels(body, chunk->definitions, chunk->form->deepest.defined);
    if (chunk->form->physical == PHYSICAL_BOOLEAN) {
        runs_pack(body, (const uint32_t *)(void *)chunk->numbers->data, chunk->numbers->len, 1);
    } else if (chunk->numbers->len) {
        guint8 width = (guint8)g_bit_storage(chunk->entry_count - 1);
        runs_encode(g_byte_array_append(body, &width, 1), chunk->numbers, width);
    }
    g_byte_array_append(body, chunk->plain->data, chunk->plain->len);
    put_page(chunk, chunk->pages, body, KIND_DATA, chunk->definitions->len);
    g_array_set_size(chunk->repetitions, 0);
    g_array_set_size(chunk->definitions, 0);
    g_array_set_size(chunk->numbers, 0);
    g_byte_array_set_size(chunk->plain, 0);
}

/* A page ends only with a row. */
static void add_levels(Chunk *chunk, Levels levels)
{
    bool has_too_many = chunk->entries && (chunk->entry_count >= DICTIONARY_VALUES ||
                                           chunk->dictionary->len >= DICTIONARY_BYTES);
    if (!levels.repeated && (has_too_many || chunk->definitions->len >= PAGE_VALUES ||
                             chunk->plain->len >= PAGE_BYTES)) {
        end_page(chunk);
        if (has_too_many)
            g_clear_pointer(&chunk->entries, g_hash_table_unref);
    }
    if (chunk->form->deepest.repeated)
        g_array_append_val(chunk->repetitions, levels.repeated);
    g_array_append_val(chunk->definitions, levels.defined);
    chunk->values++;
}

void chunk_add_null(Chunk *chunk, Levels levels)
{
    add_levels(chunk, levels);
    chunk->nulls++;
}

static void put_plain(const Chunk *chunk, GByteArray *out, Bytes value)
{
    if (chunk->form->physical == PHYSICAL_BYTES)
        put_counted(out, value);
    else
        g_byte_array_append(out, value.data, (guint)value.length);
}

static uint32_t number_of(Chunk *chunk, Bytes value)
{
    Entry *entry = g_hash_table_lookup(chunk->entries, &(Entry){.value = value});
    if (entry)
        return entry->number;
    entry = g_malloc(sizeof *entry + value.length);
    entry->value = (Bytes){memcpy(entry->bytes, value.data, value.length), value.length};
    entry->number = chunk->entry_count++;
    g_hash_table_add(chunk->entries, entry);
    put_plain(chunk, chunk->dictionary, value);
    return entry->number;
}

static void widen_bounds(Chunk *chunk, Bytes value, __int128 rank)
{
    chunk->is_unbounded |= value.length > MAX_BOUND_BYTES;
    for (int side = 0; side < 2 && !chunk->is_unbounded; side++) {
        Bound *bound = &chunk->bounds[side];
        int order = chunk->form->physical == PHYSICAL_BYTES
                        ? compare_bytes(value, (Bytes){bound->value->data, bound->value->len})
                        : (rank > bound->rank) - (rank < bound->rank);
        if (chunk->values - chunk->nulls > 1 && (side ? order <= 0 : order >= 0))
            continue;
        bound->rank = rank;
        g_byte_array_append(g_byte_array_set_size(bound->value, 0), value.data,
                            (guint)value.length);
    }
}

void chunk_add(Chunk *chunk, uint32_t repeated, Bytes value, __int128 rank)
{
    add_levels(chunk, (Levels){repeated, chunk->form->deepest.defined});
    widen_bounds(chunk, value, rank);
    if (!chunk->entries && chunk->form->physical != PHYSICAL_BOOLEAN) {
        put_plain(chunk, chunk->plain, value);
        return;
    }
    uint32_t number = chunk->entries ? number_of(chunk, value) : *value.data;
    g_array_append_val(chunk->numbers, number);
}

size_t chunk_bytes(const Chunk *chunk)
{
    size_t of_entries = (size_t)chunk->entry_count * BYTES_PER_ENTRY + chunk->dictionary->len;
    return chunk->pages->len + chunk->plain->len + chunk->dictionary->len +
           (chunk->entries ? of_entries : 0) +
           sizeof(uint32_t) *
               (chunk->repetitions->len + chunk->definitions->len + chunk->numbers->len);
}

static void put_statistics(const Chunk *chunk, GByteArray *out)
{
    compact_put_field(out, DETAILS_STATISTICS, COMPACT_STRUCT);
    compact_put_i64(out, STATISTIC_NULLS, chunk->nulls);
    for (int side = 0; side < 2 && !chunk->is_unbounded && chunk->values > chunk->nulls; side++) {
        const GByteArray *bound = chunk->bounds[side].value;
        compact_put_bytes(out, side ? STATISTIC_MAX : STATISTIC_MIN,
                          (CompactBytes){bound->data, bound->len});
    }
    compact_put_stop(out);
}

static void put_details(const Chunk *chunk, GByteArray *out, int64_t offset, guint dictionary_bytes)
{
    static const int32_t encodings[] = {ENCODING_PLAIN, ENCODING_RUNS, ENCODING_DICTIONARY};
    const ChunkForm *form = chunk->form;
    compact_put_i64(out, CHUNK_OFFSET, offset);
    compact_put_field(out, CHUNK_DETAILS, COMPACT_STRUCT);
    compact_put_i32(out, DETAILS_TYPE, form->physical);
    compact_put_i32s(out, DETAILS_ENCODINGS, encodings,
                     G_N_ELEMENTS(encodings) - !dictionary_bytes);
    compact_put_texts(out, DETAILS_PATH, form->path);
    compact_put_i32(out, DETAILS_CODEC, form->codec);
    compact_put_i64(out, DETAILS_VALUES, chunk->values);
    compact_put_i64(out, DETAILS_PLAIN_BYTES, chunk->plain_bytes);
    compact_put_i64(out, DETAILS_PACKED_BYTES, dictionary_bytes + chunk->pages->len);
    compact_put_i64(out, DETAILS_FIRST_PAGE, offset + dictionary_bytes);
    if (dictionary_bytes)
        compact_put_i64(out, DETAILS_DICTIONARY, offset);
    put_statistics(chunk, out);
    compact_put_stop(out);
    compact_put_stop(out);
}

GByteArray *chunk_finish(Chunk *chunk, int64_t offset, GByteArray *footer, int64_t *plain_bytes)
{
    end_page(chunk);
    g_autoptr(GByteArray) first = g_byte_array_new();
    if (chunk->entry_count)
        put_page(chunk, first, chunk->dictionary, KIND_DICTIONARY, chunk->entry_count);
    put_details(chunk, footer, offset, first->len);
    *plain_bytes += chunk->plain_bytes;
    return chunk->has_failed ? NULL : g_byte_array_prepend(chunk->pages, first->data, first->len);
}
