/*
 * Thrift's binary protocol, with no definitions. Generated code would drop the fields of a newer
 * metastore than it knows, and a table that we change must go back with all of its own.
 */
#pragma once

#include "base/bytes.h"
#include "base/json.h"

typedef enum {
    THRIFT_STOP,
    THRIFT_BOOL = 2,
    THRIFT_BYTE,
    THRIFT_DOUBLE,
    THRIFT_I16 = 6,
    THRIFT_I32 = 8,
    THRIFT_I64 = 10,
    THRIFT_STRING,
    THRIFT_STRUCT,
    THRIFT_MAP,
    THRIFT_SET,
    THRIFT_LIST,
} ThriftType;

void thrift_put_integer(GByteArray *out, int64_t value, size_t bytes);
void thrift_put_string(GByteArray *out, const char *text);
void thrift_put_stop(GByteArray *out);

/* Each begins a field. */
void thrift_field(GByteArray *out, int id, ThriftType type);
void thrift_field_integer(GByteArray *out, int id, ThriftType type, int64_t value);
void thrift_field_text(GByteArray *out, int id, const char *text);
void thrift_field_list(GByteArray *out, int id, ThriftType of, size_t count);
void thrift_field_map_of_texts(GByteArray *out, int id, size_t count);

/* After a fault it stays broken, and reads give nothing. */
typedef struct ThriftIn ThriftIn;
struct ThriftIn {
    GByteArray *bytes;
    size_t at;
    bool is_broken;
    bool (*await)(ThriftIn *in); /* appends more bytes, or fails; may be NULL */
};

int64_t thrift_take_integer(ThriftIn *in, size_t bytes);

/* They last until more is read. */
Bytes thrift_take_string(ThriftIn *in);

/* False at the end of a struct. */
bool thrift_next_field(ThriftIn *in, int *id, ThriftType *type);

/* A struct is an object whose keys are its fields' ids. NULL once the input is broken. */
json_t *thrift_take(ThriftIn *in, ThriftType type);

/* A field of such a struct, or NULL. */
json_t *thrift_get(const json_t *value, int id);

static inline const char *thrift_text(const json_t *value, int id)
{
    return json_string_value(thrift_get(value, id));
}
