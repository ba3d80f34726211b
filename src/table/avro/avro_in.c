#include "table/avro/avro_in.h"

#include "base/error.h"
#include "base/pace.h"
#include "table/avro/header.h"

struct AvroIn {
    char *name;
    GBytes *contents;
    size_t most_bytes;
    AvroHeader header;
    AvroCursor blocks;
};

AvroIn *avro_in_new(const char *name, GBytes *contents, size_t most_bytes, GError **error)
{
    gsize length;
    const uint8_t *data = g_bytes_get_data(contents, &length);
    g_autoptr(AvroIn) in = g_new(AvroIn, 1);
    *in = (AvroIn){.name = g_strdup(name),
                   .contents = g_bytes_ref(contents),
                   .most_bytes = most_bytes,
                   .blocks = {data, data + length, false}};
    if (avro_header_read(&in->blocks, &in->header, error))
        return g_steal_pointer(&in);
    g_prefix_error(error, "Cannot read %s: ", name);
    return NULL;
}

void avro_in_free(AvroIn *in)
{
    if (!in)
        return;
    g_free(in->name);
    g_bytes_unref(in->contents);
    avro_header_clear(&in->header);
    g_free(in);
}

size_t avro_in_size(const AvroIn *in)
{
    return g_bytes_get_size(in->contents);
}

const char *avro_in_property(const AvroIn *in, const char *key)
{
    return g_hash_table_lookup(in->header.properties, key);
}

static bool refuse_damage(GError **error)
{
    g_clear_error(error);
    return error_set(error, ERR_DATA, "it is cut short or damaged");
}

static bool visit_blocks(AvroIn *in, AvroVisit visit, void *data, GError **error)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    const Bytes marker = {in->header.marker, AVRO_MARKER_BYTES};
    size_t total = 0;
    for (AvroCursor blocks = in->blocks, cursor; blocks.at < blocks.end;) {
        int64_t count = avro_take_integer(&blocks);
        Bytes block = avro_take_counted(&blocks);
        if (!bytes_equal(avro_take(&blocks, marker.length), marker) ||
            !avro_open_block(&in->header, block, count, in->most_bytes, plain, &cursor))
            return refuse_damage(error);
        total += (size_t)(cursor.end - cursor.at);
        if (total > in->most_bytes)
            return error_set(error, ERR_LIMIT, "it holds more than %zu MB", in->most_bytes >> 20);
        for (; count > 0 && !cursor.is_broken; count--)
            if (!pace_check(error) ||
                (!visit(&cursor, in->header.schema->record, data, error) && !cursor.is_broken))
                return false;
        if (cursor.is_broken || cursor.at != cursor.end)
            return refuse_damage(error);
    }
    return true;
}

bool avro_in_each(AvroIn *in, AvroVisit visit, void *data, GError **error)
{
    if (visit_blocks(in, visit, data, error))
        return true;
    g_prefix_error(error, "Cannot read %s: ", in->name);
    return false;
}
