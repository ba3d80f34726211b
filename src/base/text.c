#include "base/text.h"

#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/number.h"
#include "base/pace.h"

#define REPLACEMENT_CHARACTER 0xFFFD

char *text_fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_strdown(g_strstrip(valid), -1);
}

char *text_printable(const char *text, gssize length)
{
    g_autofree char *valid = g_utf8_make_valid(text, length);
    GString *out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c == '\n')
            g_string_append(out, "\\n");
        else if (c == '\r')
            g_string_append(out, "\\r");
        else if (c == '\t')
            g_string_append(out, "\\t");
        else if (g_unichar_iscntrl(c))
            g_string_append_printf(out, "\\x%02x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

/* How many of the bytes belong to the character that the first one starts, whole or not. */
static size_t sequence_length(const uint8_t *bytes, size_t left)
{
    uint8_t lead = *bytes;
    if (lead < 0xC2 || lead > 0xF4 || left == 1 || (lead == 0xE0 && bytes[1] < 0xA0) ||
        (lead == 0xF0 && bytes[1] < 0x90) || (lead == 0xF4 && bytes[1] > 0x8F))
        return 1;
    size_t wanted = MIN(left, (size_t)g_utf8_skip[lead]);
    size_t length = 1;
    while (length < wanted && (bytes[length] & 0xC0) == 0x80)
        length++;
    return length;
}

void text_append_decoded(GString *text, const char *at, size_t length)
{
    const char *end = at + length;
    while (at < end) {
        const char *fault = NULL;
        g_utf8_validate_len(at, (size_t)(end - at), &fault);
        g_string_append_len(text, at, fault - at);
        if (fault == end)
            break;
        /* GLib also stops at a NUL. */
        g_string_append_unichar(text, *fault ? REPLACEMENT_CHARACTER : 0);
        at = fault + sequence_length((const uint8_t *)fault, (size_t)(end - fault));
    }
}

char *text_shorten(const char *text, size_t max_bytes)
{
    if (strnlen(text, max_bytes + 1) <= max_bytes)
        return g_strdup(text);
    while (max_bytes > 0 && (text[max_bytes] & 0xC0) == 0x80)
        max_bytes--;
    return g_strdup_printf("%.*s...", (int)max_bytes, text);
}

char *text_from_double(double value)
{
    GString *text = g_string_new(NULL);
    number_append_real(text, value, false);
    return g_string_free(text, FALSE);
}

void text_append_quoted(GString *out, const char *text, char quote)
{
    g_string_append_c(out, quote);
    for (const char *p = text; *p; p++) {
        if (*p == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *p);
    }
    g_string_append_c(out, quote);
}

static bool is_same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

unsigned text_distance(const char *a, const char *b)
{
    size_t height = strlen(a), width = strlen(b) + 1;
    g_autofree unsigned *rows = g_new0(unsigned, 3 * width);
    for (size_t i = 0; i <= height; i++) {
        unsigned *row = rows + i % 3 * width;
        const unsigned *last = rows + (i + 2) % 3 * width, *earlier = rows + (i + 1) % 3 * width;
        for (size_t j = 0; j < width; j++) {
            row[j] = !i || !j ? (unsigned)(i + j)
                              : MIN(MIN(row[j - 1], last[j]) + 1,
                                    last[j - 1] + !is_same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(a[i - 1], b[j - 2]) &&
                is_same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], earlier[j - 2] + 1);
        }
    }
    return rows[height % 3 * width + width - 1];
}

char *text_read_file(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    return text_from_file_contents(path, text, length, error);
}

char *text_from_file_contents(const char *path, const char *text, size_t length, GError **error)
{
    const char *bad = NULL;
    if (!g_utf8_validate_len(text, length, &bad)) {
        error_set_at(error, ERR_INVALID, text, (size_t)(bad - text),
                     "this is not UTF-8 text; save the file as UTF-8");
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_strdup(text + text_mark_length(text));
}

size_t text_mark_length(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

int text_compare_indirect(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *text_sorted_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_sized_new(g_hash_table_size(table));
    GHashTableIter iter;
    void *key = NULL;
    g_hash_table_iter_init(&iter, table);
    while (g_hash_table_iter_next(&iter, &key, NULL))
        g_ptr_array_add(keys, key);
    pace_sort(keys, text_compare_indirect);
    return keys;
}

char *text_join(const GPtrArray *parts, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++)
        g_string_append_printf(out, "%s%s", i ? separator : "", (char *)parts->pdata[i]);
    return g_string_free(out, FALSE);
}
