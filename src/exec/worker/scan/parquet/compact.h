/* Thrift's compact protocol, in which Parquet's footers are written. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    COMPACT_STOP,
    COMPACT_TRUE,
    COMPACT_FALSE,
    COMPACT_I8,
    COMPACT_I16,
    COMPACT_I32,
    COMPACT_I64,
    COMPACT_DOUBLE,
    COMPACT_BINARY,
    COMPACT_LIST,
    COMPACT_SET,
    COMPACT_MAP,
    COMPACT_STRUCT
} CompactType;

/* After a failure, all reads give nothing. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
} Compact;

/* All zero before a struct's first field. */
typedef struct {
    int id;
    CompactType type;
} CompactField;

/* In the reader's memory. `at` is NULL for none. */
typedef struct {
    const uint8_t *at;
    size_t length;
} CompactBytes;

/* Moves to a struct's next field, whose value must then be read or skipped. False at its end. */
bool compact_next(Compact *in, CompactField *field);

/* Whether a field is the one with this id. As in Thrift, one of another type is not. */
bool compact_is(CompactField field, int id, CompactType type);

/* An I16, I32 or I64. */
int64_t compact_integer(Compact *in);
uint8_t compact_byte(Compact *in);
CompactBytes compact_bytes(Compact *in);

/* The length of a list of structs, which is never more than the bytes that are left. */
size_t compact_structs(Compact *in);
void compact_skip(Compact *in, CompactField field);

/* Skips a union, and gives the id of its member. */
int compact_choice(Compact *in);

void compact_put_varint(GByteArray *out, uint64_t value);
void compact_put_field(GByteArray *out, int id, CompactType type);
void compact_put_i32(GByteArray *out, int id, int32_t value);
void compact_put_i64(GByteArray *out, int id, int64_t value);
void compact_put_bytes(GByteArray *out, int id, CompactBytes bytes);
void compact_put_text(GByteArray *out, int id, const char *text);
void compact_put_structs(GByteArray *out, int id, size_t count);
void compact_put_i32s(GByteArray *out, int id, const int32_t *values, size_t count);
void compact_put_texts(GByteArray *out, int id, const GPtrArray *texts);
void compact_put_stop(GByteArray *out);

/* Copies the field that `in` has just moved to. */
void compact_copy(GByteArray *out, Compact *in, CompactField field);
