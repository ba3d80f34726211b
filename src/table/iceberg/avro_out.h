/*
 * Writes Avro container files. libavro encodes the records, but the container is ours, as libavro's
 * drops the schema's field ids and takes no metadata.
 */
#pragma once

#include <avro.h>

#include "base/json.h"
#include "table/iceberg/value.h"

typedef struct AvroOut AvroOut;

/* Each makes a part of a schema, and takes the references that it is given. */
json_t *avro_out_required(const char *name, int id, json_t *type);
json_t *avro_out_optional(const char *name, int id, json_t *type);
json_t *avro_out_record_type(const char *name, json_t *fields);

/* Each appends a field of a primitive type to an array of fields. */
void avro_out_declare(json_t *fields, const char *name, int id, const char *type);
void avro_out_declare_optional(json_t *fields, const char *name, int id, const char *type);

/* `properties` is an object of strings, for the header. */
AvroOut *avro_out_new(const json_t *schema, const json_t *properties, GError **error);
void avro_out_free(AvroOut *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AvroOut, avro_out_free)

/* A record that is being filled, field after field in the schema's order. */
typedef struct {
    AvroOut *out;
    avro_value_t value;
    size_t next;
} AvroRecord;

/* Starts the file's next record, and ends it. Any fault in between is reported by avro_out_save. */
AvroRecord avro_out_begin(AvroOut *out);
void avro_out_end(AvroOut *out);

/* Each fills the next field, whether that is optional or not. NULL bytes are null. */
void avro_out_null(AvroRecord *record);
void avro_out_integer(AvroRecord *record, int64_t number); /* a boolean, an int or a long */
void avro_out_real(AvroRecord *record, double number);
void avro_out_bytes(AvroRecord *record, Bytes bytes); /* a string, bytes or a fixed */
void avro_out_text(AvroRecord *record, const char *text);

/* Enters the next field, which is a record or an array of records. */
AvroRecord avro_out_enter(AvroRecord *record);
AvroRecord avro_out_add_item(AvroRecord *array);

/* Writes a new, synced file. `size` may be NULL. */
bool avro_out_save(AvroOut *out, const char *path, int64_t *size, GError **error);
