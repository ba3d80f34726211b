#include "sql/query/function/java/document.h"

#include <math.h>

#include "base/json.h"
#include "base/number.h"
#include "base/reader.h"

#define READ_FLAGS (JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL)
#define MAX_SURE_DIGITS 18
#define UNIT_ESCAPE_LENGTH 6
/* An integer too long for Jansson is held as a string that starts with this non-character. */
#define LONG_INTEGER "\xEF\xB7\x90"
#define NUL_ESCAPE "\\u0000"
/* Jansson takes no NUL in a key, so another non-character stands for it there. */
#define NUL_IN_KEY "\xEF\xB7\x91"

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* Takes the escape of half a surrogate pair, whose second digit is one of `digits`. */
static bool take_surrogate(Reader *reader, const char *digits)
{
    const char *at = reader->at;
    bool seen = reader->end - at >= UNIT_ESCAPE_LENGTH && at[0] == '\\' && at[1] == 'u' &&
                is_one_of(at[2], "dD") && is_one_of(at[3], digits) && g_ascii_isxdigit(at[4]) &&
                g_ascii_isxdigit(at[5]);
    reader->at += seen ? UNIT_ESCAPE_LENGTH : 0;
    return seen;
}

/* Text that was cut inside an emoji has half a pair, which Java writes as a question mark. */
static bool loosen_surrogates(Reader *reader, GString *out)
{
    const char *start = reader->at;
    bool has_high = take_surrogate(reader, "89abAB"), has_low = take_surrogate(reader, "cdefCDEF");
    if (has_high && has_low)
        g_string_append_len(out, start, reader->at - start);
    else if (has_high || has_low)
        g_string_append_c(out, '?');
    return has_high || has_low;
}

static bool take_nul(Reader *reader)
{
    size_t length = strlen(NUL_ESCAPE);
    bool seen =
        (size_t)(reader->end - reader->at) >= length && !memcmp(reader->at, NUL_ESCAPE, length);
    reader->at += seen ? length : 0;
    return seen || reader_take(reader, '\0');
}

static void loosen_string(Reader *reader, GString *out, const char *nul)
{
    g_string_append_c(out, '"');
    while (!reader_at_end(reader) && !reader_take(reader, '"')) {
        if (loosen_surrogates(reader, out))
            continue;
        if (take_nul(reader)) {
            g_string_append(out, nul);
            continue;
        }
        bool escaped = reader_take(reader, '\\') && !reader_at_end(reader);
        unsigned char byte = reader_at_end(reader) ? ' ' : *reader->at++;
        if (byte < ' ')
            g_string_append_printf(out, "\\u%04x", byte);
        else if (escaped && strchr("\"\\bfnrtu", byte))
            g_string_append_printf(out, "\\%c", byte);
        else
            g_string_append_c(out, (char)byte);
    }
    g_string_append_c(out, '"');
}

static void loosen_string_or_key(Reader *reader, GString *out)
{
    Reader again = *reader;
    size_t start = out->len;
    loosen_string(reader, out, NUL_ESCAPE);
    while (!reader_at_end(reader) && is_one_of(*reader->at, " \t\r\n"))
        reader->at++;
    if (!reader_at_end(reader) && *reader->at == ':')
        loosen_string(&again, g_string_truncate(out, start), NUL_IN_KEY);
}

static void loosen_number(GString *out, const char *text, size_t length, bool is_long)
{
    g_autofree char *number = g_strndup(text, length);
    if (is_long)
        g_string_append_printf(out, "\"" LONG_INTEGER "%s\"", number);
    else if (isinf(g_ascii_strtod(number, NULL)))
        g_string_append(out, *number == '-' ? "\"-Infinity\"" : "\"Infinity\"");
    else
        g_string_append(out, number);
}

/* Hive also takes control characters in a string, a backslash before anything, and any number. */
static json_t *read_loosely(const char *text, size_t length)
{
    g_autoptr(GString) strict = g_string_sized_new(length);
    for (Reader reader = {text, text + length}; !reader_at_end(&reader);) {
        const char *start = reader.at;
        if (reader_take(&reader, '"')) {
            loosen_string_or_key(&reader, strict);
            continue;
        }
        reader_take(&reader, '-');
        bool is_long = reader_skip_digits(&reader) > MAX_SURE_DIGITS;
        for (; !reader_at_end(&reader) && is_one_of(*reader.at, "0123456789.eE+-"); reader.at++)
            is_long = false;
        if (reader.at > start)
            loosen_number(strict, start, reader.at - start, is_long);
        else
            g_string_append_c(strict, *reader.at++);
    }
    return json_loadb(strict->str, strict->len, READ_FLAGS, NULL);
}

json_t *document_read(const char *text, size_t length)
{
    json_t *document = json_loadb(text, length, READ_FLAGS, NULL);
    return document ? document : read_loosely(text, length);
}

/* In an array, the key is looked up in each object, and arrays that are found are merged. */
static json_t *follow_key(json_t *value, const char *key, size_t length)
{
    if (!json_is_array(value))
        return json_incref(json_object_getn(value, key, length));
    g_autoptr(json_t) found = json_array();
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *member = json_object_getn(json_array_get(value, i), key, length);
        if (json_is_array(member))
            json_array_extend(found, member);
        else if (member && !json_is_null(member))
            json_array_append(found, member);
    }
    return json_array_size(found) ? json_incref(found) : NULL;
}

/* Follows each [n] and [*] in `step`. Several results come as an array, and one as itself. */
static json_t *follow_indexes(json_t *value, Reader step)
{
    g_autoptr(json_t) found = json_pack("[O]", value);
    while (!reader_at_end(&step)) {
        if (*step.at++ != '[')
            continue;
        int index = 0;
        bool all = reader_take(&step, '*');
        if ((!all && !reader_take_number(&step, 9, &index)) || !reader_take(&step, ']'))
            continue;
        g_autoptr(json_t) arrays = found;
        found = json_array();
        for (size_t i = 0; i < json_array_size(arrays); i++)
            if (all)
                json_array_extend(found, json_array_get(arrays, i));
            else
                json_array_append(found, json_array_get(json_array_get(arrays, i), index));
    }
    return json_incref(json_array_size(found) > 1 ? found : json_array_get(found, 0));
}

/* A key ends before the first character that is not in Hive's set, and the rest is ignored. */
static json_t *follow_step(json_t *value, Reader step)
{
    const char *end = step.at;
    while (end < step.end &&
           (g_ascii_isalnum(*end) || g_ascii_isspace(*end) || is_one_of(*end, "_-:")))
        end++;
    g_autoptr(json_t) member = end > step.at ? follow_key(value, step.at, end - step.at) : NULL;
    return member && end < step.end ? follow_indexes(member, step) : json_incref(member);
}

static Reader take_step(Reader *path)
{
    const char *dot = memchr(path->at, '.', path->end - path->at);
    Reader step = {path->at, dot ? dot : path->end};
    path->at = step.end;
    return step;
}

json_t *document_find(json_t *document, const char *path, size_t length)
{
    Reader rest = {path, path + length};
    if (!reader_take(&rest, '$'))
        return NULL;
    if (reader_at_end(&rest))
        return json_incref(document);
    bool dotted = reader_take(&rest, '.');
    bool indexed = !reader_at_end(&rest) && *rest.at == '[';
    if (indexed ? !json_is_array(document) : !dotted || !json_is_object(document))
        return NULL;
    json_t *value = (indexed ? follow_indexes : follow_step)(document, take_step(&rest));
    while (value && reader_take(&rest, '.')) {
        g_autoptr(json_t) outer = value;
        value = follow_step(outer, take_step(&rest));
    }
    return value;
}

static void write_quoted(GString *out, const char *text, size_t length)
{
    static const char escapes[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = text[i];
        if (byte < sizeof escapes && escapes[byte])
            g_string_append_printf(out, "\\%c", escapes[byte]);
        else if (byte < ' ')
            g_string_append_printf(out, "\\u%04X", byte);
        else
            g_string_append_c(out, (char)byte);
    }
    g_string_append_c(out, '"');
}

static void write_key(GString *out, const char *key)
{
    size_t start = out->len;
    write_quoted(out, key, strlen(key));
    if (!strstr(key, NUL_IN_KEY))
        return;
    g_autoptr(GString) quoted = g_string_new(out->str + start);
    g_string_replace(quoted, NUL_IN_KEY, NUL_ESCAPE, 0);
    g_string_append(g_string_truncate(out, start), quoted->str);
}

static bool is_long_integer(const json_t *value)
{
    return json_is_string(value) && g_str_has_prefix(json_string_value(value), LONG_INTEGER);
}

static void write_value(GString *out, json_t *value)
{
    size_t index = 0;
    const char *key = NULL;
    json_t *member = NULL;
    if (json_is_object(value)) {
        g_string_append_c(out, '{');
        json_object_foreach (value, key, member) {
            write_key(g_string_append(out, index++ ? "," : ""), key);
            write_value(g_string_append_c(out, ':'), member);
        }
        g_string_append_c(out, '}');
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        json_array_foreach (value, index, member)
            write_value(g_string_append(out, index ? "," : ""), member);
        g_string_append_c(out, ']');
    } else if (is_long_integer(value)) {
        g_string_append(out, json_string_value(value) + strlen(LONG_INTEGER));
    } else if (json_is_string(value)) {
        write_quoted(out, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        number_append_real(out, json_real_value(value), false);
    } else {
        g_string_append(out, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    }
}

bool document_write(json_t *value, GString *out)
{
    if (!value || json_is_null(value))
        return false;
    if (json_is_string(value) && !is_long_integer(value))
        g_string_append_len(out, json_string_value(value), (gssize)json_string_length(value));
    else
        write_value(out, value);
    return true;
}
