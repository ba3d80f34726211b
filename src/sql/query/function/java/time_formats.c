#include "sql/query/function/java/time_formats.h"

#include <string.h>

#include "base/decimal.h"
#include "base/error.h"
#include "sql/query/function/java/time_pattern.h"

/* Its units are microseconds, up to the year 33658. */
#define MILLIS_TYPE ((DataType){.kind = TYPE_DECIMAL, .precision = 18, .scale = 3})

typedef struct {
    TimePattern *pattern;
    bool is_utc; /* though the pattern has no offset */
} Form;

struct TimeFormats {
    GArray *forms;
    bool takes_millis;
};

static void clear_form(void *form)
{
    time_pattern_free(((Form *)form)->pattern);
}

/* Whether the pattern has one of the letters outside its quotes. */
static bool has_letter(const char *pattern, const char *letters)
{
    for (bool in_quotes = false; *pattern; pattern++) {
        in_quotes ^= *pattern == '\'';
        if (!in_quotes && strchr(letters, *pattern))
            return true;
    }
    return false;
}

static bool add_pattern(TimeFormats *formats, const char *text, bool is_utc, GError **error)
{
    if (has_letter(text, "hK") && !has_letter(text, "a"))
        return error_set(error, ERR_INVALID,
                         "%s has an hour of a half day, and no a for AM or PM; HH counts to 23",
                         text);
    Form form = {time_pattern_new(text, strlen(text), TIME_TO_READ, error), is_utc};
    if (form.pattern)
        g_array_append_val(formats->forms, form);
    return form.pattern != NULL;
}

/* The usual form takes in ISO 8601. */
static bool add_format(TimeFormats *formats, const char *text, GError **error)
{
    formats->takes_millis |= g_str_equal(text, "millis");
    if (g_str_equal(text, "rfc1123"))
        return add_pattern(formats, "EEE, d MMM yyyy HH:mm:ss 'GMT'", true, error) &&
               add_pattern(formats, "EEE, d MMM yyyy HH:mm:ss Z", false, error);
    return !*text || g_str_equal(text, "millis") || g_str_equal(text, "iso8601") ||
           add_pattern(formats, text, false, error);
}

/* Commas part the formats, and a backslash escapes one. */
TimeFormats *time_formats_new(const char *list, GError **error)
{
    TimeFormats *formats = g_new(TimeFormats, 1);
    *formats = (TimeFormats){.forms = g_array_new(FALSE, FALSE, sizeof(Form))};
    g_array_set_clear_func(formats->forms, clear_form);
    g_autoptr(GString) format = g_string_new(NULL);
    for (const char *at = list; at && *at; at += *at == ',') {
        for (g_string_truncate(format, 0); *at && *at != ','; at++) {
            at += *at == '\\' && at[1];
            g_string_append_c(format, *at);
        }
        if (!add_format(formats, g_strstrip(format->str), error)) {
            g_prefix_error(error, "The table's timestamp.formats: ");
            time_formats_free(formats);
            return NULL;
        }
    }
    return formats;
}

void time_formats_free(TimeFormats *formats)
{
    g_array_unref(formats->forms);
    g_free(formats);
}

bool time_formats_read(const TimeFormats *formats, const char *text, size_t length, int64_t *time,
                       bool *is_instant)
{
    for (guint i = 0; i < formats->forms->len; i++) {
        const Form *form = &g_array_index(formats->forms, Form, i);
        if (!time_pattern_read(form->pattern, text, length, time, is_instant, NULL))
            continue;
        *is_instant |= form->is_utc;
        return true;
    }
    __int128 instant = 0;
    *is_instant = formats->takes_millis && decimal_parse(text, length, MILLIS_TYPE, &instant);
    *time = (int64_t)instant;
    return *is_instant;
}
