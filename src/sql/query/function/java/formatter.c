#include "sql/query/function/java/formatter.h"

#include <math.h>

#include "base/error.h"
#include "base/number.h"
#include "sql/query/function/java/letters.h"
#include "sql/query/function/java/rounding.h"

#define FLAGS "-#+ 0,(<"
#define MAX_WIDTH_DIGITS 4
#define USUAL_PLACES 6
#define GROUP 3
#define LEAST_PLAIN_EXPONENT (-4)
#define NONE (-1)

/* What follows a percent sign. */
typedef struct {
    char flags[sizeof FLAGS];
    int index, width, precision;
    char letter; /* in lower case */
    bool is_upper;
} Conversion;

static bool has_flag(const Conversion *conversion, char flag)
{
    return strchr(conversion->flags, flag);
}

static bool take_conversion(Reader *format, Conversion *conversion)
{
    *conversion = (Conversion){.precision = NONE};
    Reader ahead = *format;
    if (reader_take_number(&ahead, MAX_WIDTH_DIGITS, &conversion->index) &&
        reader_take(&ahead, '$'))
        *format = ahead;
    else
        conversion->index = 0;
    for (size_t count = 0; !reader_at_end(format) && *format->at && strchr(FLAGS, *format->at) &&
                           !has_flag(conversion, *format->at);)
        conversion->flags[count++] = *format->at++;
    reader_take_number(format, MAX_WIDTH_DIGITS, &conversion->width);
    if ((reader_take(format, '.') &&
         !reader_take_number(format, MAX_WIDTH_DIGITS, &conversion->precision)) ||
        reader_at_end(format))
        return false;
    conversion->is_upper = g_ascii_isupper(*format->at);
    conversion->letter = g_ascii_tolower(*format->at++);
    return true;
}

static bool is_valid(const Conversion *conversion)
{
    static const char *const flags[128] = {
        ['s'] = "-<",      ['b'] = "-<",      ['h'] = "-<",   ['c'] = "-<",   ['%'] = "-",
        ['n'] = "",        ['d'] = "-+ 0,(<", ['o'] = "-#0<", ['x'] = "-#0<", ['e'] = "-+ 0(<",
        ['f'] = "-+ 0,(<", ['g'] = "-+ 0,(<", ['a'] = "-+ <",
    };
    char letter = conversion->letter;
    const char *allowed = letter & 0x80 ? NULL : flags[(int)letter];
    bool pads = has_flag(conversion, '-') || has_flag(conversion, '0');
    return allowed && !conversion->flags[strspn(conversion->flags, allowed)] &&
           !(conversion->is_upper && strchr("dofn", letter)) && (!pads || conversion->width) &&
           !(has_flag(conversion, '-') && has_flag(conversion, '0')) &&
           (conversion->precision == NONE || strchr("sbhefg", letter));
}

static void append_cut(GString *out, Reader text, int characters)
{
    const char *end = text.at;
    for (; end < text.end && characters; characters--)
        end = g_utf8_next_char(end);
    g_string_append_len(out, text.at, end - text.at);
}

static void append_word(GString *out, const char *word, int characters)
{
    append_cut(out, (Reader){word, word + strlen(word)}, characters);
}

/* Puts commas, zeros and the sign around the digits that `out` holds. */
static void finish_number(GString *out, const Conversion *conversion, bool is_negative,
                          const char *prefix)
{
    bool is_finite = g_ascii_isxdigit(*out->str);
    gssize whole = (gssize)strspn(out->str, "0123456789");
    for (whole -= GROUP; has_flag(conversion, ',') && whole > 0; whole -= GROUP)
        g_string_insert_c(out, whole, ',');
    bool has_brackets = is_negative && has_flag(conversion, '(');
    const char *sign = has_brackets                ? "("
                       : is_negative               ? "-"
                       : has_flag(conversion, '+') ? "+"
                       : has_flag(conversion, ' ') ? " "
                                                   : prefix;
    g_string_append(out, has_brackets ? ")" : "");
    while (is_finite && has_flag(conversion, '0') &&
           (int)(out->len + strlen(sign)) < conversion->width)
        g_string_prepend_c(out, '0');
    g_string_prepend(out, sign);
}

static void append_integer(GString *out, const Conversion *conversion, int64_t value, TypeKind kind)
{
    uint64_t bits = (uint64_t)value;
    if (conversion->letter == 'd') {
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, value < 0 ? -bits : bits);
        finish_number(out, conversion, value < 0, "");
        return;
    }
    bits &= UINT64_MAX >> (64 - (8 << (kind - TYPE_TINYINT)));
    bool is_octal = conversion->letter == 'o';
    g_string_append_printf(out, is_octal ? "%" G_GINT64_MODIFIER "o" : "%" G_GINT64_MODIFIER "x",
                           bits);
    finish_number(out, conversion, false, !has_flag(conversion, '#') ? "" : is_octal ? "0" : "0x");
}

/* Appends the shortest digits of a value, rounded to one before the point. Gives the exponent. */
static int append_mantissa(GString *out, double value, int places)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    number_append_real(digits, value, false);
    size_t point = strcspn(digits->str, "."), end = strcspn(digits->str, "E");
    int exponent =
        (digits->str[end] ? (int)strtol(digits->str + end + 1, NULL, 10) : 0) + (int)point - 1;
    g_string_erase(g_string_truncate(digits, end), (gssize)point, 1);
    size_t zeros = value ? strspn(digits->str, "0") : 0;
    g_string_insert_c(g_string_erase(digits, 0, (gssize)zeros), 1, '.');
    rounding_append_text(out, digits->str, digits->len, places, ROUND_HALF_UP);
    bool carries = g_str_has_prefix(out->str, "10");
    if (carries)
        g_string_erase(out, 1, 1);
    return exponent - (int)zeros + carries;
}

static void append_magnitude(GString *out, const Conversion *conversion, double value)
{
    int places = conversion->precision == NONE ? USUAL_PLACES : conversion->precision;
    if (conversion->letter == 'f') {
        rounding_append_double(out, value, places, ROUND_HALF_UP);
    } else if (conversion->letter == 'a') {
        g_string_printf(out, "%a", value);
        g_string_replace(out, "p+", "p", 1);
        g_string_replace(out, "p", strchr(out->str, '.') ? "p" : ".0p", 1);
    } else {
        places = conversion->letter == 'g' ? MAX(places - 1, 0) : places;
        int exponent = append_mantissa(out, value, places);
        if (conversion->letter == 'g' && exponent >= LEAST_PLAIN_EXPONENT && exponent <= places)
            rounding_append_double(g_string_truncate(out, 0), value, places - exponent,
                                   ROUND_HALF_UP);
        else
            g_string_append_printf(out, "e%+03d", exponent);
    }
}

static double real_of(Printed value)
{
    double real = 0;
    number_parse_real(value.text.at, (size_t)(value.text.end - value.text.at),
                      value.kind == TYPE_FLOAT, &real);
    return real;
}

static void append_real(GString *out, const Conversion *conversion, double value)
{
    if (isfinite(value))
        append_magnitude(out, conversion, fabs(value));
    else
        number_append_real(out, fabs(value), false);
    if (!isnan(value))
        finish_number(out, conversion, signbit(value), "");
}

/* False if the letter does not take such a value. */
static bool append_value(GString *out, const Conversion *conversion, Printed value)
{
    DataType type = {.kind = value.kind};
    char letter = conversion->letter;
    int64_t integer = 0;
    if (datatype_is_integer(type))
        number_parse_integer(value.text.at, (size_t)(value.text.end - value.text.at), &integer);
    if (letter == 's' && value.kind != TYPE_VOID) {
        append_cut(out, value.text, conversion->precision);
    } else if (letter == 'b') {
        bool is_false = value.kind == TYPE_VOID ||
                        (value.kind == TYPE_BOOLEAN && reader_rest_is(&value.text, "false"));
        append_word(out, is_false ? "false" : "true", conversion->precision);
    } else if (value.kind == TYPE_VOID) {
        append_word(out, "null", conversion->precision);
    } else if (datatype_is_real(type) && strchr("efga", letter)) {
        append_real(out, conversion, real_of(value));
    } else if (datatype_is_integer(type) && strchr("dox", letter)) {
        append_integer(out, conversion, integer, value.kind);
    } else if (datatype_is_integer(type) && letter == 'h') {
        g_autofree char *code = g_strdup_printf(
            "%x", (unsigned)(value.kind == TYPE_BIGINT ? integer ^ integer >> 32 : integer));
        append_word(out, code, conversion->precision);
    } else if (datatype_is_integer(type) && letter == 'c' && value.kind != TYPE_BIGINT &&
               g_unichar_validate((gunichar)integer)) {
        g_string_append_unichar(out, (gunichar)integer);
    } else {
        return false;
    }
    return true;
}

static void append_justified(GString *out, const Conversion *conversion, const GString *piece)
{
    int lacking = conversion->width;
    for (size_t i = 0; i < piece->len; i++)
        lacking -= (piece->str[i] & 0xC0) != 0x80;
    lacking = MAX(lacking, 0);
    g_string_append_printf(out, "%*s", has_flag(conversion, '-') ? 0 : lacking, "");
    if (conversion->is_upper)
        letters_append_upper(out, (Reader){piece->str, piece->str + piece->len});
    else
        g_string_append_len(out, piece->str, (gssize)piece->len);
    g_string_append_printf(out, "%*s", has_flag(conversion, '-') ? lacking : 0, "");
}

bool formatter_append(GString *out, Reader format, const Printed *values, size_t count,
                      GError **error)
{
    g_autoptr(GString) piece = g_string_new(NULL);
    size_t taken = 0, last = count;
    while (!reader_at_end(&format)) {
        const char *start = format.at;
        if (!reader_take(&format, '%')) {
            g_string_append_c(out, *format.at++);
            continue;
        }
        Conversion conversion;
        bool valid = take_conversion(&format, &conversion) && is_valid(&conversion);
        int length = (int)(format.at - start);
        if (!valid)
            return error_set(error, ERR_UNSUPPORTED, "printf is not supported with the format %.*s",
                             length, start);
        g_string_assign(piece, conversion.letter == '%'   ? "%"
                               : conversion.letter == 'n' ? "\n"
                                                          : "");
        if (!piece->len) {
            if (!has_flag(&conversion, '<'))
                last = conversion.index ? (size_t)conversion.index - 1 : taken++;
            if (last >= count)
                return error_set(error, ERR_INVALID, "printf has no argument for %.*s", length,
                                 start);
            if (!append_value(piece, &conversion, values[last]))
                return error_set(error, ERR_INVALID,
                                 "printf cannot write its argument %zu with %.*s", last + 1, length,
                                 start);
        }
        append_justified(out, &conversion, piece);
    }
    return true;
}
