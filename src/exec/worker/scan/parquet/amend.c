#include "exec/worker/scan/parquet/amend.h"

#include <string.h>

#include "exec/worker/scan/parquet/int96.h"

Element amend_leaf(const ParquetField *leaf, bool text_as_bytes)
{
    Element shown = leaf->element;
    bool is_text = shown.annotation == ANNOTATION_UTF8 || shown.annotation == ANNOTATION_ENUM ||
                   shown.annotation == ANNOTATION_JSON;
    if (leaf->stored.type.kind == TYPE_COUNT || leaf->stored.type.kind == TYPE_VOID ||
        shown.annotation == ANNOTATION_BSON || shown.annotation == ANNOTATION_TIMESTAMP_NANOS ||
        (is_text && text_as_bytes)) {
        shown.annotation = ANNOTATION_NONE;
    } else if (shown.annotation == ANNOTATION_JSON) {
        shown.annotation = ANNOTATION_UTF8;
    } else if (leaf->may_be_absurd) {
        /* An interval is the one type whose twelve bytes the engine passes on as they are. */
        shown.physical = PHYSICAL_FIXED_BYTES;
        shown.length = INT96_BYTES;
        shown.annotation = ANNOTATION_INTERVAL;
    }
    return shown;
}

static bool keeps_statistics(const ParquetField *leaf)
{
    return !leaf->has_bad_statistics && !leaf->may_be_absurd;
}

/* A bloom filter tells 0.0 from -0.0, and one NaN from another. */
static bool keeps_bloom_filter(const ParquetField *leaf)
{
    return !datatype_is_real(leaf->stored.type);
}

bool amend_is_needed(const Footer *footer, bool text_as_bytes)
{
    bool is_needed = footer->schema.is_unusual;
    for (guint i = 0; !is_needed && i < footer->schema.leaves->len; i++) {
        const ParquetField *leaf = footer->schema.leaves->pdata[i];
        is_needed = !keeps_statistics(leaf) ||
                    (leaf->has_bloom_filter && !keeps_bloom_filter(leaf)) ||
                    amend_leaf(leaf, text_as_bytes).annotation != leaf->element.annotation;
    }
    return is_needed;
}

static void put_group(GByteArray *out, const char *name, Repetition repetition,
                      Annotation annotation, guint children)
{
    Element group = {.physical = PHYSICAL_NONE,
                     .repetition = repetition,
                     .annotation = annotation,
                     .children = (int)children};
    element_write(out, &group, name);
}

/* Gives the number of elements. A level that is required changes no value's levels in the pages. */
static size_t put_field(GByteArray *out, const ParquetField *field, const char *name,
                        bool text_as_bytes)
{
    guint children = field->stored.children->len;
    size_t count = 1;
    if (!children) {
        Element shown = amend_leaf(field, text_as_bytes);
        element_write(out, &shown, name);
    } else if (field->stored.type.kind == TYPE_STRUCT) {
        put_group(out, name, field->element.repetition, ANNOTATION_NONE, children);
    } else {
        put_group(out, name, field->element.repetition,
                  field->stored.type.kind == TYPE_MAP ? ANNOTATION_MAP : ANNOTATION_LIST, 1);
        put_group(out, "entry", REPETITION_REPEATED, ANNOTATION_NONE, children);
        count++;
    }
    for (guint i = 0; i < children; i++)
        count += put_field(out, parquet_child(field, i), parquet_child(field, i)->stored.alias,
                           text_as_bytes);
    return count;
}

static void put_schema(GByteArray *out, const Footer *footer, bool text_as_bytes)
{
    g_autoptr(GByteArray) elements = g_byte_array_new();
    compact_put_structs(out, FILE_SCHEMA,
                        put_field(elements, footer->schema.root, "schema", text_as_bytes));
    g_byte_array_append(out, elements->data, elements->len);
}

static void copy_details(GByteArray *out, Compact *in, const ParquetField *leaf)
{
    compact_put_field(out, CHUNK_DETAILS, COMPACT_STRUCT);
    for (CompactField field = {0}; compact_next(in, &field);) {
        if ((field.id == DETAILS_STATISTICS && !keeps_statistics(leaf)) ||
            (field.id == DETAILS_BLOOM_FILTER && !keeps_bloom_filter(leaf)))
            compact_skip(in, field);
        else
            compact_copy(out, in, field);
    }
    compact_put_stop(out);
}

static void copy_chunks(GByteArray *out, Compact *in, const Footer *footer)
{
    const GPtrArray *leaves = footer->schema.leaves;
    compact_put_structs(out, GROUP_CHUNKS, compact_structs(in));
    for (guint i = 0; i < leaves->len; i++) {
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (compact_is(field, CHUNK_DETAILS, COMPACT_STRUCT))
                copy_details(out, in, leaves->pdata[i]);
            else
                compact_copy(out, in, field);
        }
        compact_put_stop(out);
    }
}

static void copy_row_groups(GByteArray *out, Compact *in, const Footer *footer)
{
    size_t count = compact_structs(in);
    compact_put_structs(out, FILE_ROW_GROUPS, count);
    while (count--) {
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (compact_is(field, GROUP_CHUNKS, COMPACT_LIST))
                copy_chunks(out, in, footer);
            else
                compact_copy(out, in, field);
        }
        compact_put_stop(out);
    }
}

GBytes *amend_footer(GBytes *bytes, const Footer *footer, bool text_as_bytes)
{
    const uint8_t *start = g_bytes_get_data(bytes, NULL);
    Compact in = {start, start + g_bytes_get_size(bytes), false};
    GByteArray *out = g_byte_array_sized_new(g_bytes_get_size(bytes));
    put_schema(out, footer, text_as_bytes);
    for (CompactField field = {0}; compact_next(&in, &field);) {
        if (compact_is(field, FILE_ROW_GROUPS, COMPACT_LIST))
            copy_row_groups(out, &in, footer);
        else if (field.id == FILE_SCHEMA || field.id == FILE_PAIRS)
            compact_skip(&in, field);
        else
            compact_copy(out, &in, field);
    }
    compact_put_stop(out);
    uint32_t length = GUINT32_TO_LE(out->len);
    g_byte_array_append(out, (const uint8_t *)&length, sizeof length);
    g_byte_array_append(out, (const uint8_t *)FOOTER_MAGIC, strlen(FOOTER_MAGIC));
    return g_byte_array_free_to_bytes(out);
}
