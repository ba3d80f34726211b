#include "table/text/dialect.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "table/format.h"
#include "table/properties.h"

#define MAX_SKIPPED_LINES 100
#define MAX_RECORD_END_BYTES 256
#define USUAL_SEPARATORS 8
#define EXTENDED_SEPARATORS 24
#define RECORD_END_PROPERTY "textinputformat.record.delimiter"
#define LINE_END_PROPERTY "line.delim"

/* Hive hands a SerDe both sets, and the table's win. */
static const char *property(const Table *table, const char *name)
{
    const char *value = json_text_of(table->properties, name);
    return value ? value : json_text_of(table->serde_properties, name);
}

static bool is_true(const Table *table, const char *name)
{
    const char *value = property(table, name);
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

static bool is_turned_off(const Table *table, const char *name)
{
    return property(table, name) && !is_true(table, name);
}

/*
 * A delimited table may give a byte by its number, so that '1' is Ctrl-A and '-2' is 0xFE. *byte is
 * the mark as Hive writes it.
 */
static bool read_mark(const Table *table, const Dialect *dialect, const char *name, Mark *mark,
                      Mark *byte, GError **error)
{
    const char *value = property(table, name);
    gint64 code = 0;
    if (!value || !*value)
        return true;
    bool is_delimited = format_is_delimited(table->format);
    bool is_byte =
        is_delimited && g_ascii_string_to_signed(value, 10, G_MININT8, G_MAXINT8, &code, NULL);
    if (is_byte && encoding_is_utf8(&dialect->encoding)) {
        *mark = *byte = mark_of_byte((char)code);
        return true;
    }
    gunichar character = g_utf8_get_char(value);
    if (is_byte && code >= 0)
        character = (gunichar)code;
    else if (is_byte ? !encoding_decode_byte(&dialect->encoding, (char)code, &character)
                     : *g_utf8_next_char(value) != '\0')
        return error_set(error, ERR_UNSUPPORTED, "%s must be one character", name);
    mark->length = (guint8)g_unichar_to_utf8(character, mark->bytes);
    bool fits_byte = is_delimited && encoding_is_utf8(&dialect->encoding) && character <= 0xFF;
    *byte = fits_byte ? mark_of_byte((char)character) : *mark;
    return true;
}

static bool ends_lines(const Dialect *dialect, const Mark *mark)
{
    if (dialect->record_end)
        return span_is((Span){mark->bytes, mark->length}, dialect->record_end);
    if (dialect->line_end.length)
        return mark_equal(mark, &dialect->line_end);
    return mark_is_byte(mark, '\n') || mark_is_byte(mark, '\r');
}

/* `mark` is one of the dialect's `marks`, and `byte` its fellow in `byte_marks`. */
static bool read_field_mark(const Table *table, Dialect *dialect, const char *name, Mark *mark,
                            Mark *byte, GError **error)
{
    if (!read_mark(table, dialect, name, mark, byte, error))
        return false;
    dialect->has_byte_marks |= !mark_equal(mark, byte);
    return !property(table, name) || !ends_lines(dialect, mark) ||
           error_set(error, ERR_UNSUPPORTED, "%s cannot be what ends a line", name);
}

static bool read_separator(const Table *table, Dialect *dialect, const char *name, guint level,
                           GError **error)
{
    return read_field_mark(table, dialect, name, &dialect->marks.separators[level],
                           &dialect->byte_marks.separators[level], error);
}

static bool read_escape(const Table *table, Dialect *dialect, const char *name, GError **error)
{
    return read_field_mark(table, dialect, name, &dialect->marks.escape,
                           &dialect->byte_marks.escape, error);
}

static guint nesting_levels(DataType type)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    guint deepest = 0;
    for (guint i = 0; i < members->len; i++) {
        guint levels = nesting_levels(((Column *)members->pdata[i])->type);
        deepest = MAX(deepest, levels);
    }
    return deepest + datatype_is_nested(type) + (type.kind == TYPE_MAP);
}

static bool check_nesting(const Table *table, guint max_levels, GError **error)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        if (nesting_levels(column->type) > max_levels)
            return error_set(
                error, ERR_UNSUPPORTED, "The column %s is nested too deeply for %s", column->name,
                max_levels ? "delimited text" : "OpenCSV, which has only plain values");
    }
    return true;
}

/* Hive's are the control characters but for tab, line feed, form feed, return and escape. */
static guint set_usual_separators(const Table *table, Marks *marks)
{
    static const char bytes[DIALECT_SEPARATORS] = {1,  2,  3,  4,  5,  6,  7,  8,  11,
                                                   14, 15, 16, 17, 18, 19, 20, 21, 22,
                                                   23, 24, 25, 26, 28, 29, 30, 31};
    guint count = is_true(table, "hive.serialization.extend.additional.nesting.levels")
                      ? DIALECT_SEPARATORS
                  : is_true(table, "hive.serialization.extend.nesting.levels") ? EXTENDED_SEPARATORS
                                                                               : USUAL_SEPARATORS;
    for (guint level = 0; level < count; level++)
        marks->separators[level] = mark_of_byte(bytes[level]);
    return count;
}

static bool read_line_end(const Table *table, Dialect *dialect, GError **error)
{
    Mark byte = {0};
    if (g_strcmp0(property(table, LINE_END_PROPERTY), "\r\n") == 0)
        return true;
    if (!read_mark(table, dialect, LINE_END_PROPERTY, &dialect->line_end, &byte, error))
        return false;
    if (mark_is_byte(&byte, '\n'))
        dialect->line_end = (Mark){0};
    else if (!mark_equal(&dialect->line_end, &byte))
        return error_set(error, ERR_UNSUPPORTED,
                         LINE_END_PROPERTY " must be an ASCII character, or a byte's number");
    return !dialect->record_end || !dialect->line_end.length ||
           span_is((Span){byte.bytes, byte.length}, dialect->record_end) ||
           error_set(error, ERR_INVALID, LINE_END_PROPERTY " and " RECORD_END_PROPERTY " differ");
}

/* MultiDelimitSerDe takes the text as it is, and no escape hides it. */
static bool read_long_separator(const Table *table, Dialect *dialect, GError **error)
{
    const char *text = property(table, "field.delim");
    if (!text || !*text || strlen(text) > MARK_MAX_BYTES || strpbrk(text, "\r\n"))
        return error_set(
            error, ERR_INVALID,
            "MultiDelimitSerDe needs a field.delim of 1 to %d bytes, with no line break",
            MARK_MAX_BYTES);
    if (property(table, "escape.delim"))
        return error_set(error, ERR_UNSUPPORTED,
                         "escape.delim is not supported with MultiDelimitSerDe");
    Mark *mark = dialect->marks.separators;
    mark->length = (guint8)strlen(text);
    memcpy(mark->bytes, text, mark->length);
    dialect->byte_marks.separators[0] = *mark;
    return true;
}

static bool read_field_separator(const Table *table, Dialect *dialect, GError **error)
{
    if (table->format == FORMAT_MULTIDELIMITED)
        return read_long_separator(table, dialect, error);
    const char *name = property(table, "field.delim") ? "field.delim" : "serialization.format";
    return read_separator(table, dialect, name, 0, error);
}

static bool read_delimited(const Table *table, Dialect *dialect, GError **error)
{
    guint separators = set_usual_separators(table, &dialect->marks);
    if (property(table, "escape.delim"))
        dialect->marks.escape = mark_of_byte('\\');
    dialect->byte_marks = dialect->marks;
    if (!dialect->null_text)
        dialect->null_text = "\\N";
    dialect->last_takes_rest = is_true(table, "serialization.last.column.takes.rest");
    dialect->short_booleans = is_true(table, "hive.lazysimple.extended_boolean_literal");
    if (is_turned_off(table, "hive.serialization.decode.binary.as.base64"))
        dialect->binary_form = BINARY_RAW;
    /* Tables made before Hive 3 have the misspelt name. */
    return read_field_separator(table, dialect, error) &&
           read_separator(table, dialect, "colelction.delim", 1, error) &&
           read_separator(table, dialect, "collection.delim", 1, error) &&
           read_separator(table, dialect, "mapkey.delim", 2, error) &&
           read_escape(table, dialect, "escape.delim", error) &&
           check_nesting(table, separators - 1, error);
}

static bool read_csv(const Table *table, Dialect *dialect, GError **error)
{
    Marks *marks = &dialect->marks;
    marks->separators[0] = mark_of_byte(',');
    marks->quote = mark_of_byte('"');
    dialect->byte_marks = *marks;
    if (!read_separator(table, dialect, "separatorChar", 0, error) ||
        !read_field_mark(table, dialect, "quoteChar", &marks->quote, &dialect->byte_marks.quote,
                         error) ||
        !read_escape(table, dialect, "escapeChar", error))
        return false;
    if (mark_equal(marks->separators, &marks->quote) ||
        mark_equal(marks->separators, &marks->escape))
        return error_set(error, ERR_INVALID,
                         "separatorChar must differ from quoteChar and escapeChar");
    dialect->has_own_escape = marks->escape.length > 0;
    if (!dialect->has_own_escape)
        marks->escape = dialect->byte_marks.escape = mark_of_byte('\\');
    return check_nesting(table, 0, error);
}

static bool check_no_mappings(json_t *properties, GError **error)
{
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at))
        if (g_str_has_prefix(json_object_iter_key(at), "mapping."))
            return error_set(error, ERR_UNSUPPORTED,
                             "%s is not supported; name the column as the key, in backquotes",
                             json_object_iter_key(at));
    return true;
}

static bool read_json(const Table *table, Dialect *dialect, GError **error)
{
    const char *binary = property(table, "json.binary.format");
    if (binary && g_ascii_strcasecmp(binary, "base64") == 0)
        dialect->binary_form = BINARY_BASE64;
    else if (binary && g_ascii_strcasecmp(binary, "rawstring") == 0)
        dialect->binary_form = BINARY_RAW;
    else if (binary)
        return error_set(error, ERR_INVALID, "json.binary.format must be base64 or rawstring");
    dialect->null_text = "null";
    dialect->json.skips_malformed = is_true(table, "ignore.malformed.json");
    dialect->json.keeps_empty_lines = is_true(table, "text.null.empty.line");
    dialect->json.refuses_extra_keys = is_turned_off(table, EXTRA_KEYS_PROPERTY);
    dialect->json.refuses_nested_strings = is_turned_off(table, "json.stringify.complex.fields");
    if (is_turned_off(table, "case.insensitive"))
        return error_set(error, ERR_UNSUPPORTED,
                         "case.insensitive must be true, as keys match in any case");
    if (is_true(table, "dots.in.keys"))
        return error_set(
            error, ERR_UNSUPPORTED,
            "dots.in.keys is not supported; name the column as the key, in backquotes");
    return check_no_mappings(table->serde_properties, error) &&
           check_no_mappings(table->properties, error);
}

static bool read_line_count(const Table *table, const char *name, int64_t *count, GError **error)
{
    const char *value = property(table, name);
    return !value || g_ascii_string_to_signed(value, 10, 0, MAX_SKIPPED_LINES, count, NULL) ||
           error_set(error, ERR_INVALID, "%s must be a number from 0 to %d", name,
                     MAX_SKIPPED_LINES);
}

static bool read_lines(const Table *table, Dialect *dialect, GError **error)
{
    static const char line_limit[] = "mapreduce.input.linerecordreader.line.maxlength";
    const char *strict = property(table, STRICT_PROPERTY);
    const char *encoding = property(table, ENCODING_PROPERTY);
    const char *record_end = property(table, RECORD_END_PROPERTY);
    if (encoding && !encoding_find(encoding, &dialect->encoding))
        return error_set(error, ERR_UNSUPPORTED,
                         "The " ENCODING_PROPERTY " %s is not one that iconv has", encoding);
    if (record_end && (!*record_end || strlen(record_end) > MAX_RECORD_END_BYTES))
        return error_set(error, ERR_INVALID, RECORD_END_PROPERTY " must have 1 to %d bytes",
                         MAX_RECORD_END_BYTES);
    if (property(table, line_limit))
        return error_set(error, ERR_UNSUPPORTED, "%s is not supported", line_limit);
    dialect->record_end = record_end;
    dialect->is_strict = !strict || g_ascii_strcasecmp(strict, "false") != 0;
    dialect->checks_values =
        dialect->is_strict && (!strict || g_ascii_strcasecmp(strict, STRICT_LAYOUT) != 0);
    dialect->null_text = property(table, "serialization.null.format");
    dialect->time_formats = property(table, TIME_FORMATS_PROPERTY);
    return read_line_count(table, HEADER_PROPERTY, &dialect->header_lines, error) &&
           read_line_count(table, "skip.footer.line.count", &dialect->footer_lines, error) &&
           read_line_end(table, dialect, error);
}

bool dialect_of_table(const Table *table, Dialect *dialect, GError **error)
{
    *dialect = (Dialect){0};
    switch (table->format) {
    case FORMAT_TEXT:
    case FORMAT_MULTIDELIMITED:
        return read_lines(table, dialect, error) && read_delimited(table, dialect, error);
    case FORMAT_CSV:
        return read_lines(table, dialect, error) && read_csv(table, dialect, error);
    case FORMAT_JSON:
        return read_lines(table, dialect, error) && read_json(table, dialect, error);
    default:
        return !is_true(table, "parquet.column.index.access") ||
               error_set(error, ERR_UNSUPPORTED,
                         "parquet.column.index.access is not supported; columns match by name");
    }
}
