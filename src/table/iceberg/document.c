#include "table/iceberg/document.h"

#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/pace.h"
#include "base/units.h"
#include "table/iceberg/files.h"

/* A small file gets less than the most, as gzip packs a thousandfold. */
#define MAX_TREE_BYTES (256 * MIB)
#define FREE_TREE_BYTES (16 * MIB)
#define TREE_BYTES_PER_STORED_BYTE 1000
#define TEXT_BYTES_PER_STORED_BYTE 100

/* About what Jansson allocates. */
#define OBJECT_BYTES 240
#define ARRAY_BYTES 130
#define MEMBER_BYTES 100
#define VALUE_BYTES 70

static int64_t estimate_tree(const char *text, size_t length)
{
    int64_t bytes = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') {
            quoted = !quoted;
            pace_point();
        } else if (quoted) {
            i += text[i] == '\\';
            bytes++;
        } else {
            bytes += text[i] == '{'   ? OBJECT_BYTES
                     : text[i] == '[' ? ARRAY_BYTES
                     : text[i] == ':' ? MEMBER_BYTES
                     : text[i] == ',' ? VALUE_BYTES
                                      : 0;
        }
    }
    return bytes;
}

static int64_t allowance_for(size_t stored)
{
    return MIN(MAX_TREE_BYTES, FREE_TREE_BYTES + (int64_t)stored * TREE_BYTES_PER_STORED_BYTE);
}

static bool check_tree(const char *text, size_t length, int64_t allowance, GError **error)
{
    return estimate_tree(text, length) <= allowance ||
           error_set(error, ERR_LIMIT,
                     "The metadata is too large: parsed, it would take more than %d MB",
                     (int)(allowance / MIB));
}

static json_t *parse(const char *text, size_t length, GError **error)
{
    json_error_t cause;
    json_t *document = json_loadb(length ? text : "", length, JSON_ALLOW_NUL, &cause);
    if (!document && json_error_code(&cause) == json_error_null_byte_in_key)
        error_set(error, ERR_UNSUPPORTED, "A name with \\u0000 in it is not supported, at line %d",
                  cause.line);
    else if (!document)
        error_set(error, ERR_DATA, "It is not valid JSON, at line %d", cause.line);
    return document;
}

static json_t *unpack(GBytes *contents, GError **error)
{
    gsize length;
    const uint8_t *data = g_bytes_get_data(contents, &length);
    int64_t allowance = allowance_for(length);
    g_autoptr(GByteArray) plain = g_byte_array_new();
    if (length >= 2 && data[0] == 0x1f && data[1] == 0x8b) {
        size_t most = MIN(MAX_TREE_BYTES, FREE_TREE_BYTES + length * TEXT_BYTES_PER_STORED_BYTE);
        if (!bytes_inflate((Bytes){data, length}, true, most, plain)) {
            error_set(error, ERR_DATA, "Its gzip data is damaged or too large");
            return NULL;
        }
        data = plain->data;
        length = plain->len;
    }
    return check_tree((const char *)data, length, allowance, error)
               ? parse((const char *)data, length, error)
               : NULL;
}

json_t *iceberg_document_read(const char *path, const Storage *storage, GError **error)
{
    g_autoptr(GBytes) contents = iceberg_file_read(path, storage, error);
    json_t *document = contents ? unpack(contents, error) : NULL;
    if (contents && !document)
        g_prefix_error(error, "Cannot read %s: ", path);
    return document;
}

bool iceberg_document_write(const char *path, const json_t *document, GError **error)
{
    g_autofree char *text = json_dumps(document, JSON_COMPACT);
    if (!text)
        return error_set(error, ERR_INTERNAL, "Cannot encode the table's metadata");
    size_t length = strlen(text);
    if (!check_tree(text, length, allowance_for(length), error))
        return error_hint(error, "Expire the table's older snapshots first.");
    return iceberg_file_write(path, text, length, error);
}
