#include "exec/worker/scan/avro/sink.h"

#include <string.h>

#include "base/error.h"
#include "base/julian.h"
#include "base/text.h"
#include "exec/worker/scan/decoded/vectors.h"
#include "table/avro/fallback.h"

#define MAX_DAYS (INT32_MAX / 2)

struct Sink {
    const AvroField *field;
    const Clock *clock;
    GByteArray *fallback;  /* the value in each row, if the file lacks the field */
    const json_t *symbols; /* of an enum */
    duckdb_vector vector;  /* NULL if the field is skipped */
    void *values;
    idx_t items, room; /* of a list or a map */
    guint count;
    Sink *children[];
};

void sink_free(Sink *sink)
{
    for (guint i = 0; i < sink->count; i++)
        g_clear_pointer(&sink->children[i], sink_free);
    g_clear_pointer(&sink->fallback, g_byte_array_unref);
    g_free(sink);
}

static Sink *make(const AvroField *field, const Clock *clock)
{
    guint count = field->stored.children->len;
    Sink *sink = g_malloc0(sizeof *sink + count * sizeof(Sink *));
    *sink = (Sink){.field = field, .clock = clock, .count = count};
    if (field->shape && g_str_equal(field->shape->type, "enum"))
        sink->symbols = json_object_get(field->shape->notes, "symbols");
    for (guint i = 0; i < count; i++)
        sink->children[i] = make(avro_child(field, i), clock);
    return sink;
}

static bool prepare(Sink *sink, GError **error)
{
    const AvroField *field = sink->field;
    if (field->is_instant && sink->clock->unknown_zone) {
        g_autofree char *zone = text_printable(sink->clock->unknown_zone, -1);
        return error_set(error, ERR_DATA, "it has times of the unknown zone '%s'", zone);
    }
    if (field->fallback) {
        sink->fallback = g_byte_array_sized_new(1);
        if (!avro_encode_fallback(sink->fallback, field->declared, field->fallback))
            return error_set(error, ERR_DATA,
                             "it lacks the field %s, whose default is not of its type",
                             field->stored.name);
    }
    for (guint i = 0; i < sink->count; i++)
        if (!prepare(sink->children[i], error))
            return false;
    return true;
}

Sink *sink_new(const AvroField *root, const Selection *selection, const Clock *clock,
               GError **error)
{
    Sink *sink = make(root, clock);
    for (guint i = 0; sink && i < selection->count; i++)
        if (!prepare(sink->children[selection->fields[i]], error))
            g_clear_pointer(&sink, sink_free);
    return sink;
}

/* Also after a list has grown, which moves all that is in it. */
static void attach(Sink *sink, duckdb_vector vector, bool is_empty)
{
    TypeKind kind = sink->field->stored.type.kind;
    sink->vector = vector;
    sink->values = duckdb_vector_get_data(vector);
    if (is_empty)
        sink->items = sink->room = 0;
    if (kind == TYPE_ARRAY || kind == TYPE_MAP)
        vector = duckdb_list_vector_get_child(vector);
    for (guint i = 0; i < sink->count; i++)
        attach(sink->children[i],
               kind == TYPE_ARRAY ? vector : duckdb_struct_vector_get_child(vector, i), is_empty);
}

void sink_attach(Sink *sink, const Selection *selection, const duckdb_vector *vectors)
{
    for (guint i = 0; i < selection->count; i++)
        attach(sink->children[selection->fields[i]], vectors[i], true);
}

static void take(Sink *sink, AvroCursor *cursor, idx_t row);

static void take_record(Sink *sink, AvroCursor *cursor, idx_t row)
{
    for (guint i = 0; i < sink->count; i++) {
        Sink *child = sink->children[i];
        const GByteArray *fallback = child->fallback;
        if (fallback)
            take(child, &(AvroCursor){fallback->data, fallback->data + fallback->len, false}, row);
        else if (child->vector)
            take(child, cursor, row);
        else if (!child->field->fallback)
            avro_pass_over(cursor, child->field->declared);
    }
}

static void take_union(Sink *sink, AvroCursor *cursor, const AvroShape *chosen, idx_t row)
{
    bool is_found = false;
    for (guint i = 1; i < sink->count; i++) {
        if (is_found || sink->children[i]->field->declared != chosen) {
            vector_set_null(sink->children[i]->vector, row);
            continue;
        }
        is_found = true;
        ((int8_t *)sink->children[0]->values)[row] = (int8_t)(i - 1);
        take(sink->children[i], cursor, row);
    }
}

static void take_items(Sink *sink, AvroCursor *cursor, idx_t row)
{
    idx_t first = sink->items;
    for (int64_t left = 0; avro_next_item(cursor, &left); sink->items++) {
        if (sink->items == sink->room) {
            sink->room = MAX(2 * sink->room, duckdb_vector_size());
            duckdb_list_vector_set_size(sink->vector, sink->items);
            duckdb_list_vector_reserve(sink->vector, sink->room);
            attach(sink, sink->vector, false);
        }
        const uint8_t *start = cursor->at;
        for (guint i = 0; i < sink->count; i++)
            take(sink->children[i], cursor, sink->items);
        /* Items that take no room would let a small file fill the memory. */
        if (cursor->at == start)
            avro_break(cursor);
    }
    duckdb_list_vector_set_size(sink->vector, sink->items);
    ((duckdb_list_entry *)sink->values)[row] = (duckdb_list_entry){first, sink->items - first};
}

static Bytes take_bytes(const Sink *sink, AvroCursor *cursor)
{
    const AvroShape *shape = sink->field->shape;
    if (!shape || shape->kind == SHAPE_BYTES)
        return avro_take_counted(cursor);
    if (shape->kind == SHAPE_FIXED)
        return avro_take(cursor, shape->size);
    const json_t *symbol = json_array_get(sink->symbols, (size_t)avro_take_integer(cursor));
    if (!json_is_string(symbol))
        avro_break(cursor);
    return (Bytes){(const uint8_t *)json_string_value(symbol), json_string_length(symbol)};
}

/* In two's complement, with the highest byte first. */
static void take_decimal(Sink *sink, AvroCursor *cursor, idx_t row)
{
    Bytes bytes = take_bytes(sink, cursor);
    __int128 units = bytes.length && bytes.data[0] & 0x80 ? -1 : 0;
    bool overflows = false;
    for (size_t i = 0; i < bytes.length; i++) {
        overflows |= units >> 119 != units >> 127;
        units = (__int128)((unsigned __int128)units << 8 | bytes.data[i]);
    }
    if (!vector_put_decimal(sink->values, sink->field->stored.type, row, units) || overflows)
        avro_break(cursor);
}

static int64_t take_within(AvroCursor *cursor, int64_t least, int64_t most)
{
    int64_t number = avro_take_integer(cursor);
    if (number >= least && number <= most)
        return number;
    avro_break(cursor);
    return 0;
}

static int64_t take_time(const Sink *sink, AvroCursor *cursor)
{
    int64_t ticks = sink->field->ticks_per_second;
    int64_t factor = MAX(G_USEC_PER_SEC / ticks, 1);
    int64_t micros = factor * take_within(cursor, -INT64_MAX / factor, INT64_MAX / factor);
    if (ticks > G_USEC_PER_SEC)
        micros = divide_down(micros, ticks / G_USEC_PER_SEC);
    return sink->field->is_instant ? clock_local_time(sink->clock, micros) : micros;
}

static void take_real(Sink *sink, AvroCursor *cursor, idx_t row)
{
    Bytes bytes = avro_take(cursor, sink->field->shape->size);
    if (bytes.data)
        memcpy((char *)sink->values + row * bytes.length, bytes.data, bytes.length);
}

static void take_string(Sink *sink, AvroCursor *cursor, idx_t row)
{
    DataType type = sink->field->stored.type;
    Bytes bytes = take_bytes(sink, cursor);
    if (datatype_is_text(type))
        vector_put_text(sink->vector, sink->values, row, (const char *)bytes.data, bytes.length,
                        type.kind == TYPE_CHAR);
    else
        vector_put_bytes(sink->vector, sink->values, row, (const char *)bytes.data, bytes.length);
}

static void take(Sink *sink, AvroCursor *cursor, idx_t row)
{
    const AvroField *field = sink->field;
    TypeKind kind = field->stored.type.kind;
    const AvroShape *chosen = field->declared ? avro_choose(cursor, field->declared) : NULL;
    if ((field->declared && !chosen) || kind == TYPE_VOID)
        vector_set_null(sink->vector, row);
    else if (kind == TYPE_INT)
        ((int32_t *)sink->values)[row] = (int32_t)take_within(cursor, INT32_MIN, INT32_MAX);
    else if (kind == TYPE_BIGINT)
        ((int64_t *)sink->values)[row] = avro_take_integer(cursor);
    else if (kind == TYPE_FLOAT || kind == TYPE_DOUBLE)
        take_real(sink, cursor, row);
    else if (kind == TYPE_BOOLEAN)
        ((bool *)sink->values)[row] = take_within(cursor, -1, 0) != 0; /* the byte 1 reads -1 */
    else if (kind == TYPE_DECIMAL)
        take_decimal(sink, cursor, row);
    else if (kind == TYPE_DATE)
        ((int32_t *)sink->values)[row] =
            (int32_t)clock_date(sink->clock, take_within(cursor, -MAX_DAYS, MAX_DAYS));
    else if (kind == TYPE_TIMESTAMP)
        ((int64_t *)sink->values)[row] = take_time(sink, cursor);
    else if (kind == TYPE_ARRAY || kind == TYPE_MAP)
        take_items(sink, cursor, row);
    else if (kind != TYPE_STRUCT)
        take_string(sink, cursor, row);
    else if (field->shape->kind == SHAPE_UNION)
        take_union(sink, cursor, chosen, row);
    else
        take_record(sink, cursor, row);
}

bool sink_take(Sink *sink, AvroCursor *records, idx_t first_row, idx_t count, GError **error)
{
    for (idx_t row = first_row; row < first_row + count && !records->is_broken; row++)
        take_record(sink, records, row);
    return !records->is_broken ||
           error_set(error, ERR_DATA, "it is damaged, or has a value that its type cannot hold");
}
