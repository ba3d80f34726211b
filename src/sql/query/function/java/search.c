#include "sql/query/function/java/search.h"

#include "base/error.h"
#include "base/reader.h"

typedef struct {
    const GRegex *regex;
    const char *text;
    int length;
    GError **error;
    GMatchInfo *match;
    int start, end; /* of the last match */
    bool failed;
} Search;

static void search_clear(Search *search)
{
    g_clear_pointer(&search->match, g_match_info_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* Machine code has a small stack, which a group repeated a thousand times fills. */
static bool interpret(Search *search, int from)
{
    g_autoptr(GRegex) plain = g_regex_new(g_regex_get_pattern(search->regex), 0, 0, NULL);
    g_autoptr(GError) refusal = NULL;
    search_clear(search);
    if (g_regex_match_full(plain, search->text, search->length, from, 0, &search->match, &refusal))
        return true;
    search->failed = refusal != NULL;
    return refusal && error_set(search->error, ERR_LIMIT,
                                "a regular expression needs too many steps to match a value");
}

static bool search_next(Search *search)
{
    g_autoptr(GError) refusal = NULL;
    int from = search->end;
    bool found = false;
    if (!search->match) {
        found = g_regex_match_full(search->regex, search->text, search->length, 0, 0,
                                   &search->match, &refusal);
    } else if (search->start < search->length) {
        from += search->start == search->end ? g_utf8_skip[(guchar)search->text[from]] : 0;
        found = g_match_info_next(search->match, &refusal);
    }
    return (found || (refusal && interpret(search, from))) &&
           g_match_info_fetch_pos(search->match, 0, &search->start, &search->end);
}

bool java_regex_find(const GRegex *regex, const char *text, size_t length, int group, int bounds[2],
                     GError **error)
{
    g_auto(Search) search = {regex, text, (int)length, .error = error};
    if (!search_next(&search))
        return false;
    if (group < 0 || group > g_regex_get_capture_count(regex))
        return error_set(error, ERR_INVALID, "the regular expression has no group %d", group);
    bounds[0] = bounds[1] = -1;
    g_match_info_fetch_pos(search.match, group, &bounds[0], &bounds[1]);
    return true;
}

/* After the $; -1 if there is no such group. A second digit counts only if it gives one. */
static int read_group(Reader *reader, const GRegex *regex)
{
    if (reader_take(reader, '{')) {
        const char *close = memchr(reader->at, '}', reader->end - reader->at);
        if (!close)
            return -1;
        g_autofree char *name = g_strndup(reader->at, close - reader->at);
        reader->at = close + 1;
        return g_regex_get_string_number(regex, name);
    }
    int groups = g_regex_get_capture_count(regex), group = 0;
    if (!reader_take_number(reader, 1, &group))
        return -1;
    while (reader_sees_digit(reader) && group * 10 + (*reader->at - '0') <= groups)
        group = group * 10 + (*reader->at++ - '0');
    return group <= groups ? group : -1;
}

static bool put_replacement(const Search *search, Reader replacement, GString *out)
{
    while (!reader_at_end(&replacement)) {
        if (!reader_take(&replacement, '$')) {
            if (reader_take(&replacement, '\\') && reader_at_end(&replacement))
                return error_set(search->error, ERR_INVALID, "a replacement ends with a backslash");
            g_string_append_c(out, *replacement.at++);
            continue;
        }
        int group = read_group(&replacement, search->regex), start = -1, end = -1;
        if (group < 0)
            return error_set(search->error, ERR_INVALID,
                             "in a replacement, $ must name a group of the pattern");
        if (g_match_info_fetch_pos(search->match, group, &start, &end) && start >= 0)
            g_string_append_len(out, search->text + start, end - start);
    }
    return true;
}

bool java_regex_replace(const GRegex *regex, const char *text, size_t length,
                        const char *replacement, size_t replacement_length, GString *out,
                        GError **error)
{
    g_auto(Search) search = {regex, text, (int)length, .error = error};
    int copied = 0;
    for (; search_next(&search); copied = search.end) {
        g_string_append_len(out, text + copied, search.start - copied);
        if (!put_replacement(&search, (Reader){replacement, replacement + replacement_length}, out))
            return false;
    }
    g_string_append_len(out, text + copied, search.length - copied);
    return !search.failed;
}

bool java_regex_split(const GRegex *regex, const char *text, size_t length, GArray *bounds,
                      GError **error)
{
    g_auto(Search) search = {regex, text, (int)length, .error = error};
    int piece = 0;
    for (; search_next(&search); piece = search.end)
        if (search.end)
            g_array_append_vals(bounds, (int[]){piece, search.start}, 2);
    g_array_append_vals(bounds, (int[]){piece, search.length}, 2);
    return !search.failed;
}
