#include "exec/worker/scan/text/values.h"

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/number.h"
#include "base/text.h"
#include "exec/worker/udf/zones.h"
#include "table/format.h"
#include "table/text/misread.h"

#define BASE64_GROUP 4
#define YEAR_DIGITS 4

static const Dialect *dialect_of(const ValueReader *reader)
{
    return &reader->record.format->dialect;
}

static TableFormat format_of(const ValueReader *reader)
{
    return reader->record.format->table->format;
}

/* Hive reads each column of OpenCSV as a string, so a declared type loses nothing there. */
static bool must_fit(const ValueReader *reader)
{
    return format_of(reader) == FORMAT_CSV && dialect_of(reader)->checks_values;
}

static Span first_characters(Span text, int count)
{
    const char *end = text.at;
    for (; count && end < span_end(text); count--)
        end = g_utf8_next_char(end);
    return span_between(text.at, end);
}

static Span without_padding(Span text, char pad)
{
    while (text.length && text.at[text.length - 1] == pad)
        text.length--;
    return text;
}

static bool read_text(const ValueReader *reader, const RecordColumn *column, Span text, Span *kept)
{
    if (!span_is_utf8(text)) {
        if (dialect_of(reader)->is_strict && !misread_check_bytes(&reader->record, text))
            return false;
        text_append_decoded(g_string_truncate(reader->made, 0), text.at, text.length);
        text = span_of_string(reader->made);
    }
    *kept = column->type.precision ? first_characters(text, column->type.precision) : text;
    if (kept->length < text.length && must_fit(reader) &&
        kept->length < without_padding(text, ' ').length)
        return misread_refuse_misfit(&reader->record, column, text);
    if (column->type.kind == TYPE_CHAR)
        *kept = without_padding(*kept, ' ');
    return true;
}

/* Java's decoder, which delimited text goes by, needs no padding. */
static bool is_base64(Span text, bool needs_padding)
{
    Span digits = without_padding(text, '=');
    for (size_t i = 0; i < digits.length; i++)
        if (!g_ascii_isalnum(digits.at[i]) && digits.at[i] != '+' && digits.at[i] != '/')
            return false;
    size_t padding = text.length - digits.length;
    size_t lacking = -digits.length % BASE64_GROUP;
    return lacking < 3 && (padding == lacking || (!padding && !needs_padding));
}

static bool read_binary(const ValueReader *reader, const RecordColumn *column, Span text,
                        Span *bytes)
{
    BinaryForm form = dialect_of(reader)->binary_form;
    *bytes = text;
    if (form == BINARY_RAW || !text.length)
        return true;
    /* Hive's JSON parser takes Base64 that is broken into lines. */
    g_string_truncate(reader->made, 0);
    for (const char *at = text.at; at < span_end(text); at++)
        if (format_of(reader) != FORMAT_JSON || (*at != '\n' && *at != '\r'))
            g_string_append_c(reader->made, *at);
    if (!reader->made->len ||
        !is_base64(span_of_string(reader->made), !format_is_delimited(format_of(reader))))
        return form != BINARY_BASE64 ||
               misread_refuse_value(&reader->record, column, text, "Base64");
    while (reader->made->len % BASE64_GROUP)
        g_string_append_c(reader->made, '=');
    bytes->at = (char *)g_base64_decode_inplace(reader->made->str, &bytes->length);
    return true;
}

static bool parse_boolean(const Dialect *dialect, Span text, __int128 *truth)
{
    bool is_short = dialect->short_booleans && text.length == 1 && *text.at;
    *truth = span_is_caseless(text, "true") || (is_short && strchr("Tt1", *text.at));
    return *truth || span_is_caseless(text, "false") || (is_short && strchr("Ff0", *text.at));
}

static bool fits_integer(TypeKind kind, __int128 number)
{
    __int128 limit = (__int128)1 << ((8 << (kind - TYPE_TINYINT)) - 1);
    return number >= -limit && number < limit;
}

/* False for a date such as 31-12-21, whose first number need not be the year. */
static bool has_whole_year(Span text)
{
    const char *dash = memchr(text.at + 1, '-', text.length - 1);
    return dash && dash - text.at >= YEAR_DIGITS;
}

/* Java takes BST for Dhaka's time and AST for Alaska's, which a file's writer hardly meant. */
static bool has_ambiguous_zone(Span text)
{
    static const char *const names[] = {"ACT", "ART", "AST", "BST", "CST",
                                        "ECT", "IST", "NST", "SST"};
    const char *name = span_end(text);
    while (name > text.at && g_ascii_isalpha(name[-1]))
        name--;
    for (size_t i = 0; name < span_end(text) && i < G_N_ELEMENTS(names); i++)
        if (span_is(span_between(name, span_end(text)), names[i]))
            return true;
    return false;
}

static bool parse_timestamp(const TimeFormats *spellings, Span text, int64_t *local)
{
    bool is_instant = false;
    if (!time_formats_read(spellings, text.at, text.length, local, &is_instant))
        return has_whole_year(text) && !has_ambiguous_zone(text) &&
               zones_parse_local(text.at, text.length, local);
    if (is_instant)
        *local = zones_to_local(*local);
    return true;
}

static bool parse(const ValueReader *reader, DataType type, Span text, Value *value)
{
    int64_t number = 0;
    int32_t days = 0;
    bool parsed = false;
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return parse_boolean(dialect_of(reader), text, &value->whole);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return number_parse_real(text.at, text.length, type.kind == TYPE_FLOAT, &value->real);
    case TYPE_DECIMAL:
        return decimal_parse(text.at, text.length, type, &value->whole);
    case TYPE_DATE:
        parsed = has_whole_year(text) && calendar_parse_date(text.at, text.length, &days);
        number = days;
        break;
    case TYPE_TIMESTAMP:
        parsed = parse_timestamp(reader->times, text, &number);
        break;
    default:
        parsed =
            number_parse_integer(text.at, text.length, &number) && fits_integer(type.kind, number);
    }
    value->whole = number;
    return parsed;
}

/* A number or a boolean of JSON is cast as such, and not as text. */
static bool cast_literal(DataType type, Span text, Value *value)
{
    bool is_true = span_is(text, "true");
    if (is_true || span_is(text, "false"))
        text = span_of(is_true ? "1" : "0");
    double real = 0;
    if (datatype_is_time(type) || !number_parse_real(text.at, text.length, false, &real))
        return false;
    if (type.kind == TYPE_DECIMAL)
        return decimal_parse(text.at, text.length, type, &value->whole);
    if (datatype_is_real(type)) {
        value->real = real;
        return true;
    }
    if (type.kind == TYPE_BOOLEAN) {
        value->whole = real != 0;
        return true;
    }
    DataType exact = {.kind = TYPE_DECIMAL, .precision = DECIMAL_MAX_PRECISION, .scale = 18};
    if (!decimal_parse(text.at, text.length, exact, &value->whole))
        return false;
    value->whole /= decimal_power(exact.scale);
    return fits_integer(type.kind, value->whole);
}

static bool has_fraction(Span number)
{
    Span digits = without_padding(number, '0');
    return memchr(digits.at, '.', digits.length) && span_end(digits)[-1] != '.';
}

/* What Hive, R, Excel, Python, pandas and MySQL write for a value that is not there. */
static bool says_missing(Span text)
{
    static const char *const words[] = {"\\N",
                                        "null",
                                        "NA",
                                        "N/A",
                                        "#N/A",
                                        "-",
                                        "None",
                                        "NaN",
                                        "NaT",
                                        "0000-00-00",
                                        "0000-00-00 00:00:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (span_is_caseless(text, words[i]))
            return true;
    return false;
}

/* Text that is not of its column's type is NULL, unless that would lose good data. */
static bool give_null(const ValueReader *reader, const RecordColumn *column, Span text)
{
    const Record *record = &reader->record;
    if (!dialect_of(reader)->checks_values || says_missing(text))
        return false;
    return misread_check_bytes(record, text) && misread_check_value(record, column, text) &&
           must_fit(reader) && misread_refuse_misfit(record, column, text);
}

bool values_read(const ValueReader *reader, const RecordColumn *column, Written written,
                 Value *value)
{
    DataType type = column->type;
    Span text;
    *value = (Value){0};
    if (record_is_null(&reader->record, written) ||
        !record_decode(&reader->record, column, written, &text))
        return false;
    if (datatype_is_text(type))
        return read_text(reader, column, text, &value->bytes);
    if (type.kind == TYPE_BINARY)
        return read_binary(reader, column, text, &value->bytes);
    text = span_trim(text);
    const char *null_text = dialect_of(reader)->null_text;
    if (!text.length || (format_of(reader) == FORMAT_CSV && null_text && span_is(text, null_text)))
        return false;
    if (parse(reader, type, text, value))
        return !must_fit(reader) || !datatype_is_integer(type) || !has_fraction(text) ||
               misread_refuse_misfit(&reader->record, column, text);
    bool is_literal = format_of(reader) == FORMAT_JSON && *written.text.at != '"';
    return (is_literal && cast_literal(type, text, value)) || give_null(reader, column, text);
}
