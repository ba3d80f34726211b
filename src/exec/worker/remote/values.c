#include "exec/worker/remote/values.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "exec/worker/runtime/render.h"

#define NANOSECOND_DIGITS 9

static bool read_integer(TypeKind kind, const json_t *value, int64_t *number)
{
    static const int64_t limits[] = {[TYPE_TINYINT] = INT8_MAX,
                                     [TYPE_SMALLINT] = INT16_MAX,
                                     [TYPE_INT] = INT32_MAX,
                                     [TYPE_BIGINT] = INT64_MAX};
    *number = json_integer_value(value);
    return json_is_integer(value) && *number <= limits[kind] && *number >= -limits[kind] - 1;
}

/* NaN and the infinities come as strings. */
static bool read_real(const json_t *value, double *number)
{
    *number = json_number_value(value);
    return json_is_number(value) ||
           (json_is_string(value) &&
            number_parse_real(json_string_value(value), json_string_length(value), false, number));
}

/* Drops the zeros that end the fraction of the text from `start` on, and any digits past `most`. */
static void trim_fraction(GString *text, size_t start, size_t most)
{
    const char *point = strchr(text->str + start, '.');
    if (!point)
        return;
    size_t whole = (size_t)(point - text->str);
    size_t end = MIN(text->len, whole + 1 + most);
    while (text->str[end - 1] == '0')
        end--;
    g_string_truncate(text, end == whole + 1 ? whole : end);
}

static void pad_fraction(GString *text, size_t start)
{
    const char *point = strchr(text->str + start, '.');
    size_t digits = point ? strlen(point + 1) : NANOSECOND_DIGITS;
    for (; digits < NANOSECOND_DIGITS; digits++)
        g_string_append_c(text, '0');
}

/* The text of a value that is not nested, and that travels as a string or as bytes. */
static bool append_plain(GString *text, TypeKind kind, const json_t *value)
{
    if (!json_is_string(value)) {
        g_autofree char *json =
            kind == TYPE_STRING ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
        return json && g_string_append(text, json);
    }
    size_t start = text->len;
    g_string_append_len(text, json_string_value(value), (gssize)json_string_length(value));
    if (kind == TYPE_BINARY && text->len > start + 1) {
        gsize length = 0;
        g_base64_decode_inplace(text->str + start, &length);
        g_string_truncate(text, start + length);
    } else if (kind == TYPE_TIMESTAMP) {
        trim_fraction(text, start, NANOSECOND_DIGITS);
    } else if (kind == TYPE_INTERVAL_DAY_TIME) {
        pad_fraction(text, start);
    }
    return true;
}

static bool append_member(GString *text, const RemoteType *type, const json_t *value);

static bool append_sequence(GString *text, const RemoteType *type, const json_t *values)
{
    bool is_struct = type->hive.kind == TYPE_STRUCT;
    if (!json_is_array(values) || (is_struct && json_array_size(values) != type->members->len))
        return false;
    g_string_append_c(text, is_struct ? '{' : '[');
    for (size_t i = 0; i < json_array_size(values); i++) {
        const RemoteType *member = type->members->pdata[is_struct ? i : 0];
        if (i)
            g_string_append_c(text, ',');
        if (is_struct) {
            render_quoted(text, member->name, strlen(member->name));
            g_string_append_c(text, ':');
        }
        if (!append_member(text, member, json_array_get(values, i)))
            return false;
    }
    g_string_append_c(text, is_struct ? '}' : ']');
    return true;
}

/* Trino sends every key as a string, and Hive quotes only those that are no numbers. */
static bool append_key(GString *text, const RemoteType *type, const char *key)
{
    if (datatype_is_nested(type->hive)) {
        render_quoted(text, key, strlen(key));
        return true;
    }
    if (type->hive.kind == TYPE_BOOLEAN || datatype_is_integer(type->hive))
        return g_string_append(text, key);
    g_autoptr(json_t) value = json_string(key);
    return append_member(text, type, value);
}

static bool append_map(GString *text, const RemoteType *type, const json_t *entries)
{
    const char *key = NULL;
    json_t *value = NULL;
    const char *separator = "";
    g_string_append_c(text, '{');
    json_object_foreach ((json_t *)entries, key, value) {
        g_string_append(text, separator);
        separator = ",";
        if (!append_key(text, type->members->pdata[0], key))
            return false;
        g_string_append_c(text, ':');
        if (!append_member(text, type->members->pdata[1], value))
            return false;
    }
    g_string_append_c(text, '}');
    return json_is_object(entries);
}

static bool append_text_member(GString *text, TypeKind kind, const json_t *value)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    if (!append_plain(plain, kind, value))
        return false;
    if (kind == TYPE_DECIMAL) {
        trim_fraction(plain, 0, DECIMAL_MAX_PRECISION);
        g_string_append(text, plain->str);
    } else if (kind == TYPE_BINARY) {
        text_append_decoded(text, plain->str, plain->len);
    } else {
        render_quoted(text, plain->str, plain->len);
    }
    return true;
}

static bool append_member(GString *text, const RemoteType *type, const json_t *value)
{
    TypeKind kind = type->hive.kind;
    int64_t integer = 0;
    double real = 0;
    if (json_is_null(value))
        return g_string_append(text, "null");
    if (kind == TYPE_BOOLEAN)
        return json_is_boolean(value) &&
               g_string_append(text, json_is_true(value) ? "true" : "false");
    if (kind == TYPE_MAP)
        return append_map(text, type, value);
    if (datatype_is_nested(type->hive))
        return append_sequence(text, type, value);
    if (datatype_is_integer(type->hive) && read_integer(kind, value, &integer))
        g_string_append_printf(text, "%" G_GINT64_FORMAT, integer);
    else if (datatype_is_real(type->hive) && read_real(value, &real))
        number_append_real(text, kind == TYPE_FLOAT ? (float)real : real, kind == TYPE_FLOAT);
    else
        return !datatype_is_integer(type->hive) && !datatype_is_real(type->hive) &&
               append_text_member(text, kind, value);
    return true;
}

bool remote_value_add(BatchColumn *column, const RemoteType *type, const json_t *value,
                      GString *scratch)
{
    TypeKind kind = type->hive.kind;
    bool sound = true;
    if (json_is_null(value)) {
        batch_add_null(column);
    } else if (kind == TYPE_BOOLEAN) {
        sound = json_is_boolean(value);
        batch_add_integer(column, json_is_true(value));
    } else if (datatype_is_integer(type->hive)) {
        int64_t integer = 0;
        sound = read_integer(kind, value, &integer);
        batch_add_integer(column, integer);
    } else if (datatype_is_real(type->hive)) {
        double real = 0;
        sound = read_real(value, &real);
        batch_add_double(column, real);
    } else {
        g_string_truncate(scratch, 0);
        sound = datatype_is_nested(type->hive) ? append_member(scratch, type, value)
                                               : append_plain(scratch, kind, value);
        batch_add_bytes(column, scratch->str, scratch->len);
    }
    return sound;
}
