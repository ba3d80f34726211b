#include "table/avro/header.h"

#include <string.h>

#include "base/error.h"

#define MAGIC "Obj\1"

static char *take_text(AvroCursor *cursor)
{
    Bytes bytes = avro_take_counted(cursor);
    return bytes.length ? g_strndup((const char *)bytes.data, bytes.length) : g_strdup("");
}

bool avro_header_read(AvroCursor *cursor, AvroHeader *header, GError **error)
{
    *header =
        (AvroHeader){.properties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    Bytes magic = {(const uint8_t *)MAGIC, strlen(MAGIC)};
    if (!bytes_equal(avro_take(cursor, magic.length), magic))
        return error_set(error, ERR_DATA, "it is not an Avro file");
    for (int64_t left = 0; avro_next_item(cursor, &left);) {
        char *key = take_text(cursor);
        g_hash_table_insert(header->properties, key, take_text(cursor));
    }
    Bytes marker = avro_take(cursor, AVRO_MARKER_BYTES);
    const char *text = g_hash_table_lookup(header->properties, "avro.schema");
    g_autoptr(json_t) schema =
        text && marker.data ? json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
    if (!schema)
        return error_set(error, ERR_DATA, "its header is cut short or damaged");
    memcpy(header->marker, marker.data, marker.length);
    return (header->schema = avro_schema_new(schema, error)) &&
           avro_codec_find(g_hash_table_lookup(header->properties, "avro.codec"), &header->codec,
                           error);
}

void avro_header_clear(AvroHeader *header)
{
    g_clear_pointer(&header->properties, g_hash_table_unref);
    g_clear_pointer(&header->schema, avro_schema_free);
}

bool avro_open_block(const AvroHeader *header, Bytes block, int64_t records, size_t most,
                     GByteArray *plain, AvroCursor *cursor)
{
    if (header->codec) {
        if (!header->codec(block, most, g_byte_array_set_size(plain, 0)))
            return false;
        block = (Bytes){plain->len ? plain->data : block.data, plain->len};
    }
    *cursor = (AvroCursor){block.data, block.data + block.length, false};
    return (uint64_t)records <= block.length;
}
