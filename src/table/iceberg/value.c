#include "table/iceberg/value.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/number.h"
#include "base/reader.h"

#define UUID_BYTES 16
#define EPOCH_DATE "1970-01-01 "

static const char *const names[] = {
    [ICEBERG_BOOLEAN] = "boolean",
    [ICEBERG_INT] = "int",
    [ICEBERG_LONG] = "long",
    [ICEBERG_FLOAT] = "float",
    [ICEBERG_DOUBLE] = "double",
    [ICEBERG_DECIMAL] = "decimal",
    [ICEBERG_DATE] = "date",
    [ICEBERG_TIME] = "time",
    [ICEBERG_TIMESTAMP] = "timestamp",
    [ICEBERG_TIMESTAMPTZ] = "timestamptz",
    [ICEBERG_STRING] = "string",
    [ICEBERG_UUID] = "uuid",
    [ICEBERG_FIXED] = "fixed",
    [ICEBERG_BINARY] = "binary",
    [ICEBERG_STRUCT] = "struct",
    [ICEBERG_LIST] = "list",
    [ICEBERG_MAP] = "map",
};

/* Takes a number, with any spaces around it, and the character that must follow. */
static bool take_parameter(Reader *reader, int *number, char end)
{
    while (reader_take(reader, ' '))
        continue;
    bool seen = reader_take_number(reader, 9, number);
    while (reader_take(reader, ' '))
        continue;
    return seen && reader_take(reader, end);
}

static bool take_parameters(Reader *reader, IcebergType *type)
{
    if (type->kind == ICEBERG_FIXED)
        return reader_take(reader, '[') && take_parameter(reader, &type->precision, ']');
    if (type->kind != ICEBERG_DECIMAL)
        return true;
    return reader_take(reader, '(') && take_parameter(reader, &type->precision, ',') &&
           take_parameter(reader, &type->scale, ')') && type->precision >= 1 &&
           type->precision <= DECIMAL_MAX_PRECISION && type->scale <= type->precision;
}

bool iceberg_type_parse(const char *text, IcebergType *type, GError **error)
{
    for (IcebergKind kind = 0; kind < ICEBERG_STRUCT; kind++) {
        size_t length = strlen(names[kind]);
        if (g_ascii_strncasecmp(text, names[kind], length) != 0)
            continue;
        Reader reader = {text + length, text + strlen(text)};
        *type = (IcebergType){.kind = kind};
        if (take_parameters(&reader, type) && reader_at_end(&reader))
            return true;
    }
    return error_set(error, ERR_UNSUPPORTED, "The Iceberg type %s is not supported", text);
}

char *iceberg_type_format(IcebergType type)
{
    if (type.kind == ICEBERG_DECIMAL)
        return g_strdup_printf("decimal(%d, %d)", type.precision, type.scale);
    if (type.kind == ICEBERG_FIXED)
        return g_strdup_printf("fixed[%d]", type.precision);
    return g_strdup(names[type.kind]);
}

bool iceberg_type_is_nested(IcebergType type)
{
    return type.kind >= ICEBERG_STRUCT;
}

bool iceberg_type_is_real(IcebergType type)
{
    return type.kind == ICEBERG_FLOAT || type.kind == ICEBERG_DOUBLE;
}

bool iceberg_type_has_bytes(IcebergType type)
{
    return type.kind >= ICEBERG_STRING && type.kind <= ICEBERG_BINARY;
}

bool iceberg_type_widens(IcebergType from, IcebergType to)
{
    if (from.kind != to.kind)
        return (from.kind == ICEBERG_INT && to.kind == ICEBERG_LONG) ||
               (from.kind == ICEBERG_FLOAT && to.kind == ICEBERG_DOUBLE);
    if (from.kind == ICEBERG_DECIMAL)
        return from.scale == to.scale && from.precision <= to.precision;
    return from.precision == to.precision;
}

/* Of the types whose form is a little-endian number. */
static size_t width_of(IcebergKind kind)
{
    if (kind == ICEBERG_BOOLEAN)
        return 1;
    return kind == ICEBERG_INT || kind == ICEBERG_DATE || kind == ICEBERG_FLOAT ? 4 : 8;
}

/* Two's complement, big-endian, in as few bytes as hold it. */
static Bytes encode_units(__int128 units, IcebergBuffer *buffer)
{
    uint8_t *end = buffer->data + sizeof buffer->data;
    uint8_t *at = end;
    do {
        *--at = (uint8_t)units;
        units >>= 8;
    } while (units != (*at & 0x80 ? -1 : 0));
    return (Bytes){at, (size_t)(end - at)};
}

/* All NaNs get one form, so that they fall into one partition. */
static uint64_t bits_of(double real, bool is_float)
{
    union {
        float real;
        uint32_t bits;
    } narrow = {isnan(real) ? NAN : (float)real};
    union {
        double real;
        uint64_t bits;
    } wide = {isnan(real) ? NAN : real};
    return is_float ? narrow.bits : wide.bits;
}

static double real_of(uint64_t bits, bool is_float)
{
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    return is_float ? narrow.real : wide.real;
}

Bytes iceberg_value_encode(IcebergType type, IcebergValue value, IcebergBuffer *buffer)
{
    if (iceberg_type_has_bytes(type))
        return value.bytes.data ? value.bytes : (Bytes){buffer->data, 0};
    if (type.kind == ICEBERG_DECIMAL)
        return encode_units(value.integer, buffer);
    uint64_t bits = iceberg_type_is_real(type) ? bits_of(value.real, type.kind == ICEBERG_FLOAT)
                                               : (uint64_t)value.integer;
    bits = GUINT64_TO_LE(bits);
    memcpy(buffer->data, &bits, sizeof bits);
    return (Bytes){buffer->data, width_of(type.kind)};
}

static bool decode_units(Bytes bytes, __int128 *units)
{
    if (bytes.length == 0 || bytes.length > sizeof *units)
        return false;
    unsigned __int128 bits = bytes.data[0] & 0x80 ? ~(unsigned __int128)0 : 0;
    for (size_t i = 0; i < bytes.length; i++)
        bits = bits << 8 | bytes.data[i];
    *units = (__int128)bits;
    return true;
}

bool iceberg_value_decode(IcebergType type, Bytes bytes, IcebergValue *value)
{
    *value = (IcebergValue){0};
    if (!bytes.data || iceberg_type_is_nested(type))
        return false;
    if (iceberg_type_has_bytes(type)) {
        value->bytes = bytes;
        return type.kind != ICEBERG_UUID || bytes.length == UUID_BYTES;
    }
    if (type.kind == ICEBERG_DECIMAL)
        return decode_units(bytes, &value->integer);
    bool is_narrow = bytes.length == 4;
    bool was_widened = is_narrow && (type.kind == ICEBERG_LONG || type.kind == ICEBERG_DOUBLE);
    if (bytes.length != width_of(type.kind) && !was_widened)
        return false;
    uint64_t bits = 0;
    memcpy(&bits, bytes.data, bytes.length);
    bits = GUINT64_FROM_LE(bits);
    if (iceberg_type_is_real(type))
        value->real = real_of(bits, is_narrow);
    else if (type.kind == ICEBERG_BOOLEAN)
        value->integer = bits != 0;
    else
        value->integer = is_narrow ? (int32_t)bits : (int64_t)bits;
    return true;
}

int iceberg_value_compare(IcebergType type, IcebergValue a, IcebergValue b)
{
    if (iceberg_type_has_bytes(type)) {
        size_t shared = MIN(a.bytes.length, b.bytes.length);
        int order = shared ? memcmp(a.bytes.data, b.bytes.data, shared) : 0;
        return order ? order : (a.bytes.length > shared) - (b.bytes.length > shared);
    }
    if (!iceberg_type_is_real(type))
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (isnan(a.real) || isnan(b.real))
        return !isnan(b.real) - !isnan(a.real);
    return (a.real > b.real) - (a.real < b.real);
}

static bool parse_exact(const char *text, size_t length, int precision, int scale, __int128 *units)
{
    DataType spelled;
    bool is_exact;
    Decimal number;
    if (!decimal_measure(text, length, &spelled, &is_exact) || !is_exact ||
        !decimal_parse(text, length, spelled, &number.units))
        return false;
    number.scale = spelled.scale;
    number = decimal_trim(number);
    DataType type = {.kind = TYPE_DECIMAL, .precision = precision, .scale = scale};
    return number.scale <= scale && decimal_rescale(number, type, units);
}

static bool parse_integer(const char *text, size_t length, int64_t max, __int128 *integer)
{
    return parse_exact(text, length, DECIMAL_MAX_PRECISION, 0, integer) && *integer <= max &&
           *integer >= -max - 1;
}

static bool parse_time(IcebergKind kind, const char *text, size_t length, __int128 *integer)
{
    g_autoptr(GString) whole = g_string_new(kind == ICEBERG_TIME ? EPOCH_DATE : "");
    g_string_append_len(whole, text, (gssize)length);
    int64_t micros;
    if (!calendar_parse_timestamp(whole->str, whole->len, &micros))
        return false;
    *integer = kind == ICEBERG_DATE ? calendar_date_of(micros) : micros;
    return kind != ICEBERG_DATE || micros % G_TIME_SPAN_DAY == 0;
}

static bool parse_uuid(const char *text, size_t length, IcebergBuffer *buffer, Bytes *bytes)
{
    g_autofree char *copy = g_strndup(text, length);
    if (strlen(copy) != length || !g_uuid_string_is_valid(copy))
        return false;
    const char *at = copy;
    for (int i = 0; i < UUID_BYTES; i++, at += 2) {
        at += *at == '-';
        buffer->data[i] = (uint8_t)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1]));
    }
    *bytes = (Bytes){buffer->data, UUID_BYTES};
    return true;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(text, word, length) == 0;
}

bool iceberg_value_parse(IcebergType type, const char *text, size_t length, IcebergBuffer *buffer,
                         IcebergValue *value)
{
    *value = (IcebergValue){0};
    switch (type.kind) {
    case ICEBERG_BOOLEAN:
        value->integer = is_word(text, length, "true");
        return value->integer || is_word(text, length, "false");
    case ICEBERG_INT:
        return parse_integer(text, length, INT32_MAX, &value->integer);
    case ICEBERG_LONG:
        return parse_integer(text, length, INT64_MAX, &value->integer);
    case ICEBERG_FLOAT:
    case ICEBERG_DOUBLE:
        return number_parse_real(text, length, type.kind == ICEBERG_FLOAT, &value->real);
    case ICEBERG_DECIMAL:
        return parse_exact(text, length, type.precision, type.scale, &value->integer);
    case ICEBERG_DATE:
    case ICEBERG_TIME:
    case ICEBERG_TIMESTAMP:
    case ICEBERG_TIMESTAMPTZ:
        return parse_time(type.kind, text, length, &value->integer);
    case ICEBERG_UUID:
        return parse_uuid(text, length, buffer, &value->bytes);
    default:
        value->bytes = (Bytes){(const uint8_t *)text, length};
        return iceberg_type_has_bytes(type);
    }
}

bool iceberg_value_parse_in(const Zone *zone, IcebergType type, const char *text,
                            IcebergBuffer *buffer, IcebergValue *value)
{
    if (type.kind != ICEBERG_TIMESTAMPTZ)
        return iceberg_value_parse(type, text, strlen(text), buffer, value);
    int64_t instant = 0;
    bool valid = zone_parse_instant(zone, text, strlen(text), &instant);
    *value = (IcebergValue){.integer = instant};
    return valid;
}

static char *format_bytes(IcebergKind kind, Bytes bytes)
{
    if (kind == ICEBERG_STRING)
        return g_utf8_make_valid(bytes.length ? (const char *)bytes.data : "",
                                 (gssize)bytes.length);
    g_autofree char *hex = iceberg_bytes_to_hex(bytes);
    if (kind != ICEBERG_UUID || bytes.length != UUID_BYTES)
        return g_steal_pointer(&hex);
    return g_strdup_printf("%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}

char *iceberg_value_format(IcebergType type, IcebergValue value)
{
    if (iceberg_type_has_bytes(type))
        return format_bytes(type.kind, value.bytes);
    GString *out = g_string_new(NULL);
    if (type.kind == ICEBERG_BOOLEAN)
        g_string_append(out, value.integer ? "true" : "false");
    else if (iceberg_type_is_real(type))
        number_append_real(out, value.real, type.kind == ICEBERG_FLOAT);
    else if (type.kind == ICEBERG_DATE)
        calendar_append_date(out, (int32_t)value.integer);
    else if (type.kind >= ICEBERG_TIME)
        calendar_append_timestamp(out, (int64_t)value.integer);
    else
        decimal_append(out, (Decimal){value.integer, type.scale});
    if (type.kind == ICEBERG_TIME && g_str_has_prefix(out->str, EPOCH_DATE))
        g_string_erase(out, 0, strlen(EPOCH_DATE));
    return g_string_free(out, FALSE);
}

char *iceberg_bytes_to_hex(Bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    char *text = g_malloc0(2 * bytes.length + 1);
    for (size_t i = 0; i < bytes.length; i++) {
        text[2 * i] = digits[bytes.data[i] >> 4];
        text[2 * i + 1] = digits[bytes.data[i] & 15];
    }
    return text;
}

GBytes *iceberg_bytes_from_hex(const char *text)
{
    size_t length = strlen(text) / 2;
    if (strspn(text, "0123456789abcdefABCDEF") != 2 * length || text[2 * length])
        return NULL;
    uint8_t *data = g_malloc(length + 1);
    for (size_t i = 0; i < length; i++, text += 2)
        data[i] = (uint8_t)(g_ascii_xdigit_value(text[0]) * 16 + g_ascii_xdigit_value(text[1]));
    return g_bytes_new_take(data, length);
}

size_t iceberg_decimal_bytes(int precision)
{
    IcebergBuffer buffer;
    IcebergValue greatest = {.integer = decimal_power(precision) - 1};
    return iceberg_value_encode((IcebergType){.kind = ICEBERG_DECIMAL}, greatest, &buffer).length;
}

Bytes iceberg_bytes_prefix(IcebergType type, Bytes bytes, size_t count)
{
    size_t end = 0;
    for (; end < bytes.length && count > 0; count--) {
        end++;
        while (type.kind == ICEBERG_STRING && end < bytes.length &&
               (bytes.data[end] & 0xC0) == 0x80)
            end++;
    }
    return (Bytes){bytes.data, end};
}

Bytes iceberg_bytes_keep(GStringChunk *arena, Bytes bytes)
{
    if (bytes.data)
        bytes.data = (const uint8_t *)g_string_chunk_insert_len(arena, (const char *)bytes.data,
                                                                (gssize)bytes.length);
    return bytes;
}

IcebergValue iceberg_value_as_bound(IcebergType type, IcebergValue value, bool is_upper)
{
    if (iceberg_type_is_real(type) && value.real == 0)
        value.real = is_upper ? 0.0 : -0.0;
    return value;
}
