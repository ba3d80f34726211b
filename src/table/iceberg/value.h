/* Iceberg's primitive types, their values, and the binary form of bounds and partition values. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/zone.h"

typedef enum {
    ICEBERG_BOOLEAN,
    ICEBERG_INT,
    ICEBERG_LONG,
    ICEBERG_FLOAT,
    ICEBERG_DOUBLE,
    ICEBERG_DECIMAL,
    ICEBERG_DATE,
    ICEBERG_TIME,
    ICEBERG_TIMESTAMP,
    ICEBERG_TIMESTAMPTZ,
    ICEBERG_STRING,
    ICEBERG_UUID,
    ICEBERG_FIXED,
    ICEBERG_BINARY,
    ICEBERG_STRUCT,
    ICEBERG_LIST,
    ICEBERG_MAP,
} IcebergKind;

typedef struct {
    IcebergKind kind;
    int precision; /* of a decimal; the length of a fixed */
    int scale;
} IcebergType;

/* A value that is not NULL. Its type says which member counts. */
typedef struct {
    __int128 integer; /* a boolean, an integer, a decimal's units, days or microseconds */
    double real;      /* a float or a double */
    Bytes bytes;      /* a string, uuid, fixed or binary */
} IcebergValue;

/* Room for the binary form of any value that does not have its own bytes. */
typedef struct {
    uint8_t data[16];
} IcebergBuffer;

/* Reads a primitive type as metadata spells it, such as "decimal(9, 2)". */
bool iceberg_type_parse(const char *text, IcebergType *type, GError **error);
char *iceberg_type_format(IcebergType type);
bool iceberg_type_is_nested(IcebergType type);
bool iceberg_type_is_real(IcebergType type);
bool iceberg_type_has_bytes(IcebergType type);

/* Whether a primitive column may change so: to itself, int to long, float to double, more digits.
 */
bool iceberg_type_widens(IcebergType from, IcebergType to);

/* The result points into `buffer`, or at the value's own bytes. */
Bytes iceberg_value_encode(IcebergType type, IcebergValue value, IcebergBuffer *buffer);

/* Also takes the form of a type that widens to `type`. False for NULL or a wrong length. */
bool iceberg_value_decode(IcebergType type, Bytes bytes, IcebergValue *value);

/* Negative, zero or positive. The zeros are equal, and NaN is above every other number. */
int iceberg_value_compare(IcebergType type, IcebergValue a, IcebergValue b);

/*
 * Reads a value as SQL spells it: 12.50, true, 2024-01-02, 2024-01-02 03:04:05.6. It is false
 * unless the type holds the value exactly; a real is rounded. A string, fixed or binary borrows
 * `text`, and a uuid uses `buffer`.
 */
bool iceberg_value_parse(IcebergType type, const char *text, size_t length, IcebergBuffer *buffer,
                         IcebergValue *value);

/* The same for what a user wrote, in which a timestamptz is in `zone` unless it states another. */
bool iceberg_value_parse_in(const Zone *zone, IcebergType type, const char *text,
                            IcebergBuffer *buffer, IcebergValue *value);

/* The spelling that iceberg_value_parse reads, except that a fixed or binary is in hexadecimal. */
char *iceberg_value_format(IcebergType type, IcebergValue value);

char *iceberg_bytes_to_hex(Bytes bytes);

/* NULL unless `text` is pairs of hexadecimal digits. */
GBytes *iceberg_bytes_from_hex(const char *text);

/* The first `count` characters of a string, or bytes of a binary. */
Bytes iceberg_bytes_prefix(IcebergType type, Bytes bytes, size_t count);

/* A copy that lasts as long as `arena`. NULL stays NULL. */
Bytes iceberg_bytes_keep(GStringChunk *arena, Bytes bytes);

/* Other engines put -0.0 before 0.0, so a bound of zero must take in both. */
IcebergValue iceberg_value_as_bound(IcebergType type, IcebergValue value, bool is_upper);

/* The fewest bytes that hold every decimal of so many digits. */
size_t iceberg_decimal_bytes(int precision);
