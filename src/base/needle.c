#include "base/needle.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/credentials.h"
#include "base/error.h"

/* A shorter start of a value is no longer that value. It is as long as the mask. */
#define MIN_CUT_BYTES 3

#define QUOTING_CHARACTERS "'\"`\\"
#define QUOTING "(?:['\"`\\\\]|%(?:27|22|60|5c)|u00(?:27|22|60|5c)|(?<=\\\\)(?:047|042|140|134))++"
#define BACKSLASHES "\\\\{0,4}"
#define JOINT "(?:['\"]\\s{0,8}['\"])?"
#define CUT BACKSLASHES "(?=\\.\\.\\.)"

struct Needle {
    GPtrArray *patterns;
    pcre2_match_data *match;
};

static void append_escapes(GString *pattern, gunichar c)
{
    char bytes[6];
    g_string_append_c(pattern, '|');
    for (int i = 0, length = g_unichar_to_utf8(c, bytes); i < length; i++)
        g_string_append_printf(pattern, "%%%02x", (guchar)bytes[i]);
    if (c > 0xFFFF)
        g_string_append_printf(pattern, "|\\\\{1,4}u%04x\\\\{1,4}u%04x", 0xD7C0 + (c >> 10),
                               0xDC00 + (c & 0x3FF));
    else
        g_string_append_printf(pattern, "|" BACKSLASHES "u%04x", c);
    if (c < 0x80)
        g_string_append_printf(pattern, "|" BACKSLASHES "%03o", c);
}

static void append_character(GString *pattern, gunichar c)
{
    gunichar other = g_unichar_isupper(c) ? g_unichar_tolower(c) : g_unichar_toupper(c);
    g_string_append_printf(pattern, BACKSLASHES "\\x{%x}", c);
    if (c == ' ')
        g_string_append(pattern, "|\\+");
    if (c == '\n' || c == '\r' || c == '\t')
        g_string_append(pattern, "|\\\\{1,4}[nrt]");
    append_escapes(pattern, c);
    if (other != c)
        append_escapes(pattern, other);
}

/* Once one character has met the cut, so do all that follow it. */
static char *pattern_of(const char *value)
{
    GString *pattern = g_string_new(NULL);
    size_t matched = 0; /* the fewest bytes */
    for (const char *at = value; *at;) {
        size_t quoting = strspn(at, QUOTING_CHARACTERS);
        const char *next = quoting ? at + quoting : g_utf8_next_char(at);
        g_string_append(pattern, at > value && !quoting ? JOINT "(?:" : "(?:");
        if (quoting)
            g_string_append(pattern, QUOTING);
        else
            append_character(pattern, g_utf8_get_char(at));
        g_string_append(pattern, matched >= MIN_CUT_BYTES ? "|" CUT ")" : ")");
        matched += quoting ? 1 : (size_t)(next - at);
        at = next;
    }
    return g_string_free(pattern, false);
}

static bool add_pattern(Needle *needle, const char *value, GError **error)
{
    g_autofree char *pattern = pattern_of(value);
    int status = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_CASELESS | PCRE2_MATCH_INVALID_UTF, &status, &offset, NULL);
    if (!code)
        return error_set(error, ERR_LIMIT, "A value is too long to search for; give it in parts");
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    g_ptr_array_add(needle->patterns, code);
    return true;
}

static bool add_value(Needle *needle, const char *value, GError **error)
{
    if (!g_utf8_validate(value, -1, NULL) || g_utf8_strlen(value, -1) > NEEDLE_MAX_CHARACTERS)
        return error_set(error, ERR_LIMIT, "A value must be UTF-8, of at most %d characters",
                         NEEDLE_MAX_CHARACTERS);
    ptrdiff_t bytes = 0;
    for (const char *at = value; *at; at = g_utf8_next_char(at))
        bytes += g_unichar_isalnum(g_utf8_get_char(at)) ? g_utf8_next_char(at) - at : 0;
    if (bytes < NEEDLE_MIN_BYTES)
        return error_set(error, ERR_INVALID,
                         "A value is too short: it needs %d bytes of letters and digits, or it "
                         "would erase what is not about it",
                         NEEDLE_MIN_BYTES);
    /* Some letters become two as capitals. */
    g_autofree char *upper = g_utf8_strup(value, -1);
    return add_pattern(needle, value, error) &&
           (g_utf8_strlen(upper, -1) == g_utf8_strlen(value, -1) ||
            add_pattern(needle, upper, error));
}

Needle *needle_new(const GPtrArray *values, GError **error)
{
    g_autoptr(Needle) needle = g_new(Needle, 1);
    *needle = (Needle){g_ptr_array_new_with_free_func((GDestroyNotify)pcre2_code_free),
                       pcre2_match_data_create(1, NULL)};
    bool is_sound = values->len <= NEEDLE_MAX_VALUES ||
                    error_set(error, ERR_LIMIT, "At most %d values go at once", NEEDLE_MAX_VALUES);
    for (guint i = 0; is_sound && i < values->len; i++)
        is_sound = add_value(needle, values->pdata[i], error);
    return is_sound ? g_steal_pointer(&needle) : NULL;
}

void needle_free(Needle *needle)
{
    g_ptr_array_unref(needle->patterns);
    pcre2_match_data_free(needle->match);
    g_free(needle);
}

/* The start and end of the next one, or NULL. What cannot be searched counts as one. */
static const size_t *find(Needle *needle, guint pattern, const void *bytes, size_t length,
                          size_t from)
{
    const pcre2_code *code = needle->patterns->pdata[pattern];
    int status = pcre2_match(code, bytes, length, from, 0, needle->match, NULL);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = pcre2_match(code, bytes, length, from, PCRE2_NO_JIT, needle->match, NULL);
    size_t *span = pcre2_get_ovector_pointer(needle->match);
    if (status < 0) {
        span[0] = from;
        span[1] = length;
    }
    return status == PCRE2_ERROR_NOMATCH ? NULL : span;
}

bool needle_is_in(Needle *needle, const void *bytes, size_t length)
{
    for (guint i = 0; length >= MIN_CUT_BYTES && i < needle->patterns->len; i++)
        if (find(needle, i, bytes, length, 0))
            return true;
    return false;
}

/* All are found before any is masked, as one value may be a part of another. */
bool needle_scrub(Needle *needle, char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (!needle_is_in(needle, text, length))
        return false;
    g_autofree char *goes = g_malloc0(length);
    for (guint i = 0; i < needle->patterns->len; i++) {
        const size_t *span = NULL;
        for (size_t from = 0; from < length && (span = find(needle, i, text, length, from));
             from = span[1])
            memset(goes + span[0], true, span[1] - span[0]);
    }
    char *out = text;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = goes[i] ? run + 1 : 0;
        if (!run)
            *out++ = text[i];
        else if (run <= strlen(CREDENTIALS_MASK))
            *out++ = CREDENTIALS_MASK[run - 1];
    }
    *out = '\0';
    return true;
}
