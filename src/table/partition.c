#include "table/partition.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define ESCAPED_CHARACTERS "\"#%'*/:=?\\{[]^"
#define DIGITS "0123456789"

const Column *partition_key(const Table *table, guint index)
{
    return table->columns->pdata[table->columns->len - table->partition_keys + index];
}

static char *spell_integer(const char *text, int bits)
{
    gint64 largest = G_MAXINT64 >> (64 - bits);
    gint64 number = 0;
    return g_ascii_string_to_signed(text, 10, -largest - 1, largest, &number, NULL)
               ? g_strdup_printf("%" G_GINT64_FORMAT, number)
               : NULL;
}

static char *spell_double(const char *text)
{
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return *end || !isfinite(number) || strpbrk(text, "xX") ? NULL : text_from_double(number);
}

static char *spell_decimal(const char *text, DataType type)
{
    const char *whole = text + (*text == '-' || *text == '+');
    const char *point = whole + strspn(whole, DIGITS);
    const char *fraction = point + (*point == '.');
    int scale = (int)strspn(fraction, DIGITS);
    if (fraction[scale] || (point == whole && !scale))
        return NULL;
    whole += strspn(whole, "0");
    while (scale && fraction[scale - 1] == '0')
        scale--;
    int digits = (int)(point - whole);
    if (digits > type.precision - type.scale || scale > type.scale)
        return NULL;
    return g_strdup_printf("%s%s%.*s%s%.*s", *text == '-' && digits + scale ? "-" : "",
                           digits ? "" : "0", digits, whole, scale ? "." : "", scale, fraction);
}

/* Reads up to `width` digits and the `separator` after them, if there is one to expect. */
static bool take_number(const char **text, size_t width, char separator, int *number)
{
    size_t digits = strspn(*text, DIGITS);
    if (!digits || digits > width || (separator && (*text)[digits] != separator))
        return false;
    *number = (int)g_ascii_strtoll(*text, NULL, 10);
    *text += digits + (separator != 0);
    return true;
}

static char *take_date(const char **text)
{
    int year = 0;
    int month = 0;
    int day = 0;
    if (strspn(*text, DIGITS) != 4 || !take_number(text, 4, '-', &year) ||
        !take_number(text, 2, '-', &month) || !take_number(text, 2, 0, &day) ||
        !g_date_valid_dmy(day, month, year))
        return NULL;
    return g_strdup_printf("%04d-%02d-%02d", year, month, day);
}

static char *spell_date(const char *text)
{
    g_autofree char *date = take_date(&text);
    return *text ? NULL : g_steal_pointer(&date);
}

static char *spell_timestamp(const char *text)
{
    g_autofree char *date = take_date(&text);
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!date)
        return NULL;
    if (*text == ' ' || *text == 'T') {
        text++;
        if (!take_number(&text, 2, ':', &hour) || !take_number(&text, 2, ':', &minute) ||
            !take_number(&text, 2, 0, &second) || hour > 23 || minute > 59 || second > 59)
            return NULL;
    }
    int fraction = *text == '.' ? 1 + (int)strspn(text + 1, DIGITS) : 0;
    if (text[fraction])
        return NULL;
    while (fraction && strchr("0.", text[fraction - 1]))
        fraction--;
    return g_strdup_printf("%s %02d:%02d:%02d%.*s", date, hour, minute, second, fraction, text);
}

static char *spell(DataType type, const char *text)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0
                   ? g_ascii_strdown(text, -1)
                   : NULL;
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        return spell_integer(text, 8 << (type.kind - TYPE_TINYINT));
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return spell_double(text);
    case TYPE_DECIMAL:
        return spell_decimal(text, type);
    case TYPE_DATE:
        return spell_date(text);
    case TYPE_TIMESTAMP:
        return spell_timestamp(text);
    case TYPE_CHAR:
        return g_strchomp(g_strdup(text));
    default:
        return g_strdup(text);
    }
}

char *partition_value(const Column *key, const char *text, GError **error)
{
    if (!text || (!*text && !datatype_is_text(key->type)) || g_str_equal(text, DEFAULT_PARTITION))
        return g_strdup(DEFAULT_PARTITION);
    char *value = g_utf8_validate(text, -1, NULL) ? spell(key->type, text) : NULL;
    if (!value) {
        g_autofree char *type = datatype_format(key->type);
        g_autofree char *shown = text_printable(text, -1);
        error_set(error, ERR_INVALID, "'%s' is not a value for the partition key %s, of type %s",
                  shown, key->name, type);
    }
    return value;
}

static void append_escaped(GString *name, const char *text)
{
    for (; *text; text++) {
        if (g_ascii_iscntrl(*text) || strchr(ESCAPED_CHARACTERS, *text))
            g_string_append_printf(name, "%%%02X", *text);
        else
            g_string_append_c(name, *text);
    }
}

void partition_name_append(GString *name, const Column *key, const char *value)
{
    if (name->len)
        g_string_append_c(name, '/');
    append_escaped(name, key->name);
    g_string_append_c(name, '=');
    append_escaped(name, value);
}

char *partition_name(const Table *table, const char *const *values, GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < table->partition_keys; i++) {
        g_autofree char *value = partition_value(partition_key(table, i), values[i], error);
        if (!value)
            return NULL;
        partition_name_append(name, partition_key(table, i), value);
    }
    return g_strdup(name->str);
}

char *partition_unescape(const char *text, size_t length)
{
    char *plain = g_malloc(length + 1);
    size_t size = 0;
    for (size_t i = 0; i < length; i++) {
        bool escaped = text[i] == '%' && i + 2 < length && g_ascii_isxdigit(text[i + 1]) &&
                       g_ascii_isxdigit(text[i + 2]);
        int code = escaped
                       ? g_ascii_xdigit_value(text[i + 1]) * 16 + g_ascii_xdigit_value(text[i + 2])
                       : 0;
        plain[size++] = (char)(code ? code : text[i]);
        i += code ? 2 : 0;
    }
    plain[size] = '\0';
    return plain;
}

char **partition_name_values(const char *name)
{
    char **values = g_strsplit(name, "/", -1);
    for (char **part = values; *part; part++) {
        g_autofree char *pair = *part;
        const char *equals = strchr(pair, '=');
        const char *value = equals ? equals + 1 : pair;
        *part = partition_unescape(value, strlen(value));
    }
    return values;
}
