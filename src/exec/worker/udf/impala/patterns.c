/*
 * Impala's regular expressions. It has RE2 find the longest of the leftmost matches, which the
 * engine's RE2 cannot be asked for. PCRE reads the same syntax, and can.
 */
#include "exec/worker/udf/impala/functions.h"

/* With G_REGEX_RAW, this reads UTF-8 but keeps \d and \w to ASCII. */
#define PRELUDE "(*UTF)(*NO_AUTO_POSSESS)"
#define NO_FLAGS ((UdfText){"", 0})

typedef struct {
    GString *text;
    GRegexCompileFlags flags;
    GRegex *first;
    GRegex *to_end; /* matches only up to the end; NULL if the first match is always the longest */
} Pattern;

static void pattern_free(void *data)
{
    Pattern *pattern = data;
    g_string_free(pattern->text, true);
    g_clear_pointer(&pattern->first, g_regex_unref);
    g_clear_pointer(&pattern->to_end, g_regex_unref);
    g_free(pattern);
}

static bool read_flags(UdfCall *call, UdfText letters, GRegexCompileFlags *flags)
{
    *flags = G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY | G_REGEX_NEWLINE_LF;
    for (size_t i = 0; i < letters.length; i++) {
        char letter = letters.at[i];
        if (letter == 'c')
            *flags &= ~G_REGEX_CASELESS;
        else if (letter == 'i')
            *flags |= G_REGEX_CASELESS;
        else if (letter == 'm' || letter == 'n')
            *flags |= letter == 'm' ? G_REGEX_MULTILINE : G_REGEX_DOTALL;
        else
            return udf_fail(call, "Illegal match parameter %c", letter);
    }
    return true;
}

static GRegex *compile(UdfCall *call, const Pattern *pattern, const char *end)
{
    g_autofree char *whole = g_strconcat(PRELUDE "(?:", pattern->text->str, "\\E)", end, NULL);
    GRegex *regex = g_regex_new(whole, pattern->flags, 0, NULL);
    if (!regex || g_regex_get_max_backref(regex) || strlen(pattern->text->str) < pattern->text->len)
        udf_fail(call, "Could not compile the pattern %.100s", pattern->text->str);
    return regex;
}

/* The second argument, compiled again only when it changes. NULL after a failure. */
static const Pattern *pattern_of(UdfCall *call, UdfText letters)
{
    UdfText text = udf_text(call, 1);
    Pattern *pattern = call->state;
    GRegexCompileFlags flags = 0;
    if (!read_flags(call, letters, &flags))
        return NULL;
    if (pattern && pattern->flags == flags &&
        udf_text_is(text, pattern->text->str, pattern->text->len))
        return pattern;
    g_clear_pointer(&call->state, pattern_free);
    call->state = pattern = g_new0(Pattern, 1);
    call->free_state = pattern_free;
    *pattern = (Pattern){.text = g_string_new_len(text.at, (gssize)text.length), .flags = flags};
    pattern->first = compile(call, pattern, "");
    const char *written = pattern->text->str;
    if (strpbrk(written, "|?{") || strstr(written, ")*") || strstr(written, ")+"))
        pattern->to_end = compile(call, pattern, "\\z");
    return call->failed ? NULL : pattern;
}

static UdfText group_of(UdfText text, const GMatchInfo *match, int group)
{
    int start = -1, end = -1;
    g_match_info_fetch_pos(match, group, &start, &end);
    return start < 0 ? (UdfText){text.at, 0} : (UdfText){text.at + start, (size_t)(end - start)};
}

static GMatchInfo *search(UdfCall *call, const GRegex *regex, UdfText text, size_t from,
                          GRegexMatchFlags flags, bool wants_all)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    bool found = (wants_all ? g_regex_match_all_full : g_regex_match_full)(
        regex, text.at, (gssize)text.length, (int)from, flags, &match, &error);
    if (error)
        udf_fail(call, "A regular expression needs too many steps");
    return found ? g_steal_pointer(&match) : NULL;
}

/* NULL if there is no match, or after a failure. */
static GMatchInfo *find(UdfCall *call, const Pattern *pattern, UdfText text, size_t from)
{
    g_autoptr(GMatchInfo) first = search(call, pattern->first, text, from, 0, false);
    if (!first || !pattern->to_end)
        return g_steal_pointer(&first);
    UdfText found = group_of(text, first, 0);
    from = (size_t)(found.at - text.at);
    g_autoptr(GMatchInfo) all =
        search(call, pattern->first, text, from, G_REGEX_MATCH_ANCHORED, true);
    size_t longest = all ? group_of(text, all, 0).length : 0;
    if (longest <= found.length)
        return g_steal_pointer(&first);
    GRegexMatchFlags flags = from + longest < text.length ? G_REGEX_MATCH_NOTEOL : 0;
    return search(call, pattern->to_end, (UdfText){text.at, from + longest}, from,
                  flags | G_REGEX_MATCH_ANCHORED, false);
}

/* Where the search goes on: after the match, or after one more character if that was empty. */
static size_t after(UdfText text, UdfText found)
{
    size_t end = (size_t)(found.at - text.at) + found.length;
    if (found.length)
        return end;
    return end < text.length ? (size_t)(g_utf8_next_char(found.at) - text.at) : end + 1;
}

static bool extract(UdfCall *call)
{
    const Pattern *pattern = pattern_of(call, NO_FLAGS);
    UdfText text = udf_text(call, 0);
    int64_t group = UDF_ARGUMENT(call, int64_t, 2);
    g_autoptr(GMatchInfo) match = pattern ? find(call, pattern, text, 0) : NULL;
    if (match && group >= 0 && group < g_match_info_get_match_count(match))
        udf_append(call, group_of(text, match, (int)group));
    return true;
}

/* RE2 gives up on a replacement at an escape that is neither a digit nor a backslash. */
static void append_replacement(UdfCall *call, UdfText text, const GMatchInfo *match)
{
    UdfText with = udf_text(call, 2);
    for (size_t i = 0; i < with.length; i++) {
        bool is_escape = with.at[i] == '\\';
        if (is_escape && ++i < with.length && g_ascii_isdigit(with.at[i]))
            udf_append(call, group_of(text, match, with.at[i] - '0'));
        else if (is_escape && (i == with.length || with.at[i] != '\\'))
            return;
        else
            g_string_append_c(call->out, with.at[i]);
    }
}

static bool has_groups_for(const Pattern *pattern, UdfText with)
{
    for (size_t i = 0; i + 1 < with.length; i++)
        if (with.at[i] == '\\' &&
            g_ascii_digit_value(with.at[++i]) > g_regex_get_capture_count(pattern->first))
            return false;
    return true;
}

static bool replace(UdfCall *call)
{
    const Pattern *pattern = pattern_of(call, NO_FLAGS);
    UdfText text = udf_text(call, 0);
    const char *copied = text.at, *last_end = NULL;
    bool replaces = pattern && has_groups_for(pattern, udf_text(call, 2));
    for (size_t from = 0; replaces && from <= text.length;) {
        g_autoptr(GMatchInfo) match = find(call, pattern, text, from);
        if (!match)
            break;
        UdfText found = group_of(text, match, 0);
        from = after(text, found);
        if (!found.length && found.at == last_end)
            continue;
        udf_append(call, (UdfText){copied, (size_t)(found.at - copied)});
        append_replacement(call, text, match);
        copied = last_end = found.at + found.length;
    }
    udf_append(call, (UdfText){copied, (size_t)(text.at + text.length - copied)});
    return true;
}

static bool count_matches(UdfCall *call)
{
    const Pattern *pattern = pattern_of(call, udf_text(call, 3));
    UdfText text = udf_text(call, 0);
    int position = UDF_ARGUMENT(call, int32_t, 2);
    if (position < 1)
        return udf_fail(call, "Illegal starting position %d", position);
    size_t from = MIN((size_t)position - 1, text.length);
    while (from < text.length && (text.at[from] & 0xc0) == 0x80)
        from++;
    for (UDF_RESULT(call, int32_t) = 0; pattern && from <= text.length;) {
        g_autoptr(GMatchInfo) match = find(call, pattern, text, from);
        if (!match)
            break;
        UDF_RESULT(call, int32_t)++;
        from = after(text, group_of(text, match, 0));
    }
    return true;
}

const Udf udf_impala_patterns[] = {
    {"impala_extract", "ssl>s", .row = extract},
    {"impala_replace", "sss>s", .row = replace},
    {"impala_count_matches", "ssis>i", .row = count_matches},
    {0},
};
