#include "table/iceberg/avro_out.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "table/iceberg/files.h"

#define MAGIC "Obj\1"
#define BLOCK_BYTES (256 << 10)

struct AvroOut {
    avro_value_t record;
    avro_writer_t encoder;
    uint32_t marker[4];
    GString *file;
    GString *block;
    int64_t block_records;
    bool has_failed; /* and then no value may be touched */
};

json_t *avro_out_required(const char *name, int id, json_t *type)
{
    return json_pack("{ss so si}", "name", name, "type", type, "field-id", id);
}

json_t *avro_out_optional(const char *name, int id, json_t *type)
{
    return json_pack("{ss s[so] sn si}", "name", name, "type", "null", type, "default", "field-id",
                     id);
}

json_t *avro_out_record_type(const char *name, json_t *fields)
{
    return json_pack("{ss ss so}", "type", "record", "name", name, "fields", fields);
}

void avro_out_declare(json_t *fields, const char *name, int id, const char *type)
{
    json_array_append_new(fields, avro_out_required(name, id, json_string(type)));
}

void avro_out_declare_optional(json_t *fields, const char *name, int id, const char *type)
{
    json_array_append_new(fields, avro_out_optional(name, id, json_string(type)));
}

static void append_count(GString *file, uint64_t count)
{
    uint64_t zigzag = count << 1;
    for (; zigzag >= 0x80; zigzag >>= 7)
        g_string_append_c(file, (char)(zigzag | 0x80));
    g_string_append_c(file, (char)zigzag);
}

static void append_counted(GString *file, const char *data, size_t length)
{
    append_count(file, length);
    g_string_append_len(file, data, (gssize)length);
}

static void append_marker(AvroOut *out)
{
    g_string_append_len(out->file, (const char *)out->marker, sizeof out->marker);
}

static void append_header(AvroOut *out, const char *schema, const json_t *properties)
{
    g_autoptr(json_t) entries = json_pack("{ss ss}", "avro.schema", schema, "avro.codec", "null");
    json_object_update(entries, (json_t *)properties);
    append_count(out->file, json_object_size(entries));
    const char *key;
    json_t *value;
    json_object_foreach (entries, key, value) {
        append_counted(out->file, key, strlen(key));
        append_counted(out->file, json_string_value(value), json_string_length(value));
    }
    append_count(out->file, 0);
    append_marker(out);
}

static bool make_record(const char *text, avro_value_t *record)
{
    avro_schema_t schema;
    if (!text || avro_schema_from_json_length(text, strlen(text), &schema) != 0)
        return false;
    avro_value_iface_t *class = avro_generic_class_from_schema(schema);
    avro_schema_decref(schema);
    if (!class)
        return false;
    bool made = avro_generic_value_new(class, record) == 0;
    avro_value_iface_decref(class);
    return made;
}

AvroOut *avro_out_new(const json_t *schema, const json_t *properties, GError **error)
{
    g_autofree char *text = json_dumps(schema, JSON_COMPACT);
    avro_value_t record;
    if (!make_record(text, &record)) {
        error_set(error, ERR_INTERNAL, "libavro refuses a manifest's schema: %s", avro_strerror());
        return NULL;
    }
    AvroOut *out = g_new(AvroOut, 1);
    *out = (AvroOut){.record = record,
                     .encoder = avro_writer_memory(NULL, 0),
                     .marker = {g_random_int(), g_random_int(), g_random_int(), g_random_int()},
                     .file = g_string_new(MAGIC),
                     .block = g_string_new(NULL)};
    append_header(out, text, properties);
    return out;
}

void avro_out_free(AvroOut *out)
{
    if (!out)
        return;
    avro_value_decref(&out->record);
    avro_writer_free(out->encoder);
    g_string_free(out->file, TRUE);
    g_string_free(out->block, TRUE);
    g_free(out);
}

static bool check(AvroOut *out, int status)
{
    out->has_failed = out->has_failed || status != 0;
    return !out->has_failed;
}

static void flush_block(AvroOut *out)
{
    if (out->block_records == 0)
        return;
    append_count(out->file, (uint64_t)out->block_records);
    append_counted(out->file, out->block->str, out->block->len);
    append_marker(out);
    g_string_truncate(out->block, 0);
    out->block_records = 0;
}

AvroRecord avro_out_begin(AvroOut *out)
{
    pace_point();
    check(out, avro_value_reset(&out->record));
    return (AvroRecord){out, out->record, 0};
}

void avro_out_end(AvroOut *out)
{
    size_t size = 0;
    if (out->has_failed || !check(out, avro_value_sizeof(&out->record, &size)))
        return;
    size_t used = out->block->len;
    g_string_set_size(out->block, used + size);
    avro_writer_memory_set_dest(out->encoder, out->block->str + used, (int64_t)size);
    check(out, avro_value_write(out->encoder, &out->record));
    out->block_records++;
    if (out->block->len >= BLOCK_BYTES)
        flush_block(out);
}

/* Of an optional field, it chooses the branch. */
static bool next_field(AvroRecord *record, bool is_null, avro_value_t *field)
{
    AvroOut *out = record->out;
    if (out->has_failed ||
        !check(out, avro_value_get_by_index(&record->value, record->next++, field, NULL)))
        return false;
    if (avro_value_get_type(field) != AVRO_UNION)
        return check(out, is_null);
    avro_value_t choice = *field;
    return check(out, avro_value_set_branch(&choice, !is_null, field));
}

void avro_out_null(AvroRecord *record)
{
    avro_value_t field;
    next_field(record, true, &field);
}

void avro_out_integer(AvroRecord *record, int64_t number)
{
    avro_value_t field;
    if (!next_field(record, false, &field))
        return;
    avro_type_t type = avro_value_get_type(&field);
    if (type == AVRO_BOOLEAN)
        check(record->out, avro_value_set_boolean(&field, number != 0));
    else if (type == AVRO_INT32)
        check(record->out, avro_value_set_int(&field, (int32_t)number));
    else
        check(record->out, avro_value_set_long(&field, number));
}

void avro_out_real(AvroRecord *record, double number)
{
    avro_value_t field;
    if (!next_field(record, false, &field))
        return;
    if (avro_value_get_type(&field) == AVRO_FLOAT)
        check(record->out, avro_value_set_float(&field, (float)number));
    else
        check(record->out, avro_value_set_double(&field, number));
}

void avro_out_bytes(AvroRecord *record, Bytes bytes)
{
    avro_value_t field;
    if (!next_field(record, !bytes.data, &field) || !bytes.data)
        return;
    avro_type_t type = avro_value_get_type(&field);
    if (type == AVRO_FIXED) {
        check(record->out, avro_value_set_fixed(&field, (void *)bytes.data, bytes.length));
    } else if (type == AVRO_BYTES) {
        check(record->out, avro_value_set_bytes(&field, (void *)bytes.data, bytes.length));
    } else {
        /* libavro counts a NUL at the end of a string. */
        g_autoptr(GString) text = g_string_new_len((const char *)bytes.data, (gssize)bytes.length);
        check(record->out, avro_value_set_string_len(&field, text->str, text->len + 1));
    }
}

void avro_out_text(AvroRecord *record, const char *text)
{
    avro_out_bytes(record, (Bytes){(const uint8_t *)text, strlen(text)});
}

AvroRecord avro_out_enter(AvroRecord *record)
{
    AvroRecord inner = {.out = record->out};
    next_field(record, false, &inner.value);
    return inner;
}

AvroRecord avro_out_add_item(AvroRecord *array)
{
    AvroRecord item = {.out = array->out};
    if (!array->out->has_failed)
        check(array->out, avro_value_append(&array->value, &item.value, NULL));
    return item;
}

bool avro_out_save(AvroOut *out, const char *path, int64_t *size, GError **error)
{
    if (out->has_failed)
        return error_set(error, ERR_INTERNAL, "Cannot encode a record of %s", path);
    flush_block(out);
    if (size)
        *size = (int64_t)out->file->len;
    return iceberg_file_write(path, out->file->str, out->file->len, error);
}
