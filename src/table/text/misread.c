#include "table/text/misread.h"

#include "base/error.h"
#include "base/text.h"
#include "table/format.h"
#include "table/properties.h"
#include "table/text/fields.h"

#define COMMON_SEPARATORS ",;\t|\001"
#define MAX_SHOWN_VALUE 60
/* As in 1/2/24. */
#define FEWEST_DATE_DIGITS 4
#define LENIENT_HINT "With the table property '" STRICT_PROPERTY "'='false', it is read as in Hive."
#define QUOTES_HINT "Use ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'."
#define NULL_HINT "With the table property '" STRICT_PROPERTY "'='false', it is NULL."

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

static const char *name_at(const RecordFormat *format, guint index)
{
    return format->row.members[index].name;
}

/* "Order ID" heads the column order_id. */
static bool is_heading(Span field, const char *name)
{
    for (const char *at = field.at;; at++, name++) {
        while (at < span_end(field) && is_among(*at, " _-\"'"))
            at++;
        while (is_among(*name, " _-"))
            name++;
        if (at == span_end(field) || !*name)
            return at == span_end(field) && !*name;
        if (g_ascii_tolower(*at) != *name)
            return false;
    }
}

bool misread_check_header(const RecordFormat *format, Span header, GError **error)
{
    if (!format->dialect.is_strict || format->table->format == FORMAT_JSON)
        return true;
    Fields fields = fields_of(dialect_marks(&format->dialect, header), header, 0);
    Span field;
    for (guint i = 0; i < format->row.count && (field = fields_next(&fields)).at; i++) {
        if (is_heading(field, name_at(format, i)))
            continue;
        for (guint other = 0; other < format->row.count; other++) {
            if (!is_heading(field, name_at(format, other)))
                continue;
            error_set(error, ERR_DATA, "the header has %s as field %u, and the table as column %u",
                      name_at(format, other), i + 1, other + 1);
            return error_hint(error, LENIENT_HINT);
        }
    }
    return true;
}

static bool is_header(const Record *record, Span line)
{
    Fields fields = fields_of(record->marks, line, 0);
    for (guint i = 0; i < record->format->row.count; i++) {
        Span field = fields_next(&fields);
        if (!field.at || !is_heading(field, name_at(record->format, i)))
            return false;
    }
    return true;
}

static bool is_separator(const Marks *marks, char byte)
{
    for (guint level = 0; level < DIALECT_SEPARATORS; level++)
        if (mark_is_byte(&marks->separators[level], byte))
            return true;
    return false;
}

static bool check_separator(const Record *record, Span line, guint fields)
{
    guint columns = record->format->row.count;
    const Mark *declared = record->marks->separators;
    for (const char *other = COMMON_SEPARATORS; *other; other++) {
        size_t parts = span_count(line, *other) + 1;
        if ((fields == 1 ? parts < columns : parts != columns) ||
            is_separator(record->marks, *other))
            continue;
        g_autofree char *found = text_printable(other, 1);
        g_autofree char *expected = text_printable(declared->bytes, declared->length);
        error_set(record->error, ERR_DATA,
                  "its fields are separated by '%s', and the table's by '%s'", found, expected);
        return error_hint(record->error, LENIENT_HINT);
    }
    return true;
}

bool misread_refuse_quote(Span text, GError **error)
{
    error_set(error, ERR_DATA, "a quote is not closed at the end of a field");
    if (memmem(text.at, text.length, "\\\"", 2))
        error_hint(error, "If a backslash is an ordinary character, set escapeChar to '\"'.");
    return false;
}

static bool check_misfit_line(const Record *record, Span line)
{
    guint count = 0;
    bool has_open_quote = false;
    bool has_stray_quote = false;
    Fields fields = fields_of(record->marks, line, 0);
    for (Span field; (field = fields_next(&fields)).at; count++) {
        has_open_quote |= field.length && *field.at == '"' && span_count(field, '"') % 2;
        has_stray_quote |= fields_has_stray_quote(record->marks, field);
    }
    if (count < record->format->row.count && !check_separator(record, line, count))
        return false;
    if (has_stray_quote)
        return misread_refuse_quote(line, record->error);
    if (!has_open_quote || record->marks->quote.length ||
        mark_is_byte(record->marks->separators, HIVE_SEPARATOR))
        return true;
    error_set(record->error, ERR_DATA,
              "a quoted field holds a separator or a line break, and ROW FORMAT DELIMITED knows no "
              "quotes");
    return error_hint(record->error, QUOTES_HINT);
}

bool misread_check_line(const Record *record, Span line, Span first_field, bool fits)
{
    const RecordFormat *format = record->format;
    if (format->dialect.header_lines && format->row.count > 1 &&
        is_heading(first_field, name_at(format, 0)) && is_header(record, line))
        return error_set(record->error, ERR_DATA,
                         "it is a header, but " HEADER_PROPERTY " is only %" G_GINT64_FORMAT,
                         format->dialect.header_lines);
    return fits || check_misfit_line(record, line);
}

static size_t count_digits(Span text)
{
    size_t digits = 0;
    for (const char *at = text.at; at < span_end(text); at++)
        digits += g_unichar_isdigit(g_utf8_get_char_validated(at, span_end(text) - at));
    return digits;
}

/* Such as 1,5 or 1 000 or $3 or (4) or 5-. Bytes past ASCII are for currency signs and thin spaces.
 */
static bool is_dressed_number(Span text)
{
    bool dressed = text.at[text.length - 1] == '-';
    for (size_t i = 0; i < text.length; i++) {
        if (is_among(text.at[i], ",'\"$%() _") || (guchar)text.at[i] > G_MAXINT8)
            dressed = true;
        else if (!is_among(text.at[i], "0123456789.+-"))
            return false;
    }
    return dressed && count_digits(text);
}

/* A day that does not exist, such as 2023-02-30, is bad data and not another spelling. */
static bool is_other_date(Span text)
{
    if (count_digits(text) < FEWEST_DATE_DIGITS)
        return false;
    size_t times = span_count(text, ' ') + span_count(text, 'T');
    bool is_iso = text.length > strlen("yyyy-") && g_ascii_isdigit(*text.at) && text.at[4] == '-' &&
                  span_count(text, '-') == 2 && times <= 1 && span_count(text, ':') == 2 * times;
    for (size_t i = 0; is_iso && i < text.length; i++)
        is_iso = is_among(text.at[i], "0123456789-:. T");
    return !is_iso;
}

static bool is_other_boolean(Span text)
{
    static const char *const words[] = {"1", "0",   "t",  "f",        "y",
                                        "n", "yes", "no", "\"true\"", "\"false\""};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (span_is_caseless(text, words[i]))
            return true;
    return false;
}

static bool is_other_infinity(Span text)
{
    Span word = span_between(text.at + is_among(*text.at, "+-"), span_end(text));
    return span_is_caseless(word, "inf") || span_is_caseless(word, "infinity");
}

/* The spelling that is expected, or NULL if the text is no such value at all. */
static const char *expected_spelling(TypeKind kind, Span text)
{
    switch (kind) {
    case TYPE_BOOLEAN:
        return is_other_boolean(text) ? "true or false" : NULL;
    case TYPE_DATE:
        return is_other_date(text) ? "a date written as 2024-12-31" : NULL;
    case TYPE_TIMESTAMP:
        return is_other_date(text) ? "a time written as 2024-12-31 23:59:00" : NULL;
    default:
        if (datatype_is_real((DataType){.kind = kind}) && is_other_infinity(text))
            return "Infinity or -Infinity";
        return is_dressed_number(text) ? "a number written as -1234.5" : NULL;
    }
}

bool misread_refuse_value(const Record *record, const RecordColumn *column, Span text,
                          const char *expected)
{
    g_autofree char *printable = text_printable(text.at, (gssize)text.length);
    g_autofree char *shown = text_shorten(printable, MAX_SHOWN_VALUE);
    return error_set(record->error, ERR_DATA, "the column %s has '%s', and needs %s", column->name,
                     shown, expected);
}

bool misread_check_value(const Record *record, const RecordColumn *column, Span text)
{
    const char *expected = expected_spelling(column->type.kind, text);
    if (!expected)
        return true;
    misread_refuse_value(record, column, text, expected);
    if (*text.at == '"' && format_is_delimited(record->format->table->format))
        return error_hint(record->error, "ROW FORMAT DELIMITED knows no quotes. " QUOTES_HINT);
    if (column->type.kind == TYPE_TIMESTAMP)
        error_hint(record->error,
                   "The SerDe property " TIME_FORMATS_PROPERTY " takes other forms.");
    return error_hint(record->error, NULL_HINT);
}

bool misread_refuse_misfit(const Record *record, const RecordColumn *column, Span text)
{
    g_autofree char *type = datatype_format(column->type);
    g_autofree char *expected = g_strconcat("a value that fits ", type, NULL);
    misread_refuse_value(record, column, text, expected);
    return error_hint(record->error,
                      "Declare it a STRING, as Hive takes every OpenCSV column to be. With the "
                      "table property '" STRICT_PROPERTY "'='false', it is cast.");
}

static bool has_foreign_bytes(const Marks *marks, Span text)
{
    for (const char *stop; !g_utf8_validate_len(text.at, text.length, &stop);) {
        if (*stop && !is_separator(marks, *stop) && !mark_is_byte(&marks->escape, *stop))
            return true;
        text = span_between(stop + 1, span_end(text));
    }
    return false;
}

bool misread_check_bytes(const Record *record, Span text)
{
    if (!has_foreign_bytes(record->marks, text))
        return true;
    error_set(record->error, ERR_DATA,
              "it is not in the table's encoding. Save it as UTF-8, or set the SerDe property "
              "'" ENCODING_PROPERTY "' to its own, such as 'windows-1252'.");
    return error_hint(record->error, LENIENT_HINT);
}
