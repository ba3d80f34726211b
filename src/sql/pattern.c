#include "sql/pattern.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"

/* Beyond Unicode, so that no character is taken for one. */
enum { ANY_RUN = 0x110000, ANY_ONE, OR };

struct Pattern {
    gunichar *steps; /* ends with 0 */
};

static gunichar read_step(const char **at)
{
    const char *text = *at;
    if (g_str_has_prefix(text, ".*")) {
        *at += 2;
        return ANY_RUN;
    }
    bool escaped = text[0] == '\\' && text[1];
    *at = g_utf8_next_char(text + escaped);
    if (*text == '%' || *text == '*')
        return ANY_RUN;
    if (*text == '|')
        return OR;
    return *text == '_' ? ANY_ONE : g_utf8_get_char(text + escaped);
}

Pattern *pattern_new(const char *text, GError **error)
{
    if (text && (strlen(text) > MAX_PATTERN_BYTES || !g_utf8_validate(text, -1, NULL))) {
        error_set(error, ERR_INVALID, "A name pattern must be UTF-8, of at most %d bytes",
                  MAX_PATTERN_BYTES);
        return NULL;
    }
    g_autofree char *folded = text_fold(text ? text : "%");
    Pattern *pattern = g_new(Pattern, 1);
    gunichar *step = pattern->steps = g_new0(gunichar, strlen(folded) + 1);
    for (const char *at = folded; *at;)
        *step++ = read_step(&at);
    return pattern;
}

/* Only the latest run need ever grow: it can take whatever an earlier one would have. */
static bool alternative_matches(const gunichar *step, const char *name)
{
    const gunichar *after_run = NULL;
    const char *run_end = name;
    while (*name) {
        if (*step == ANY_RUN) {
            after_run = ++step;
            run_end = name;
        } else if (*step == ANY_ONE || *step == g_utf8_get_char(name)) {
            step++;
            name = g_utf8_next_char(name);
        } else if (after_run) {
            step = after_run;
            name = run_end = g_utf8_next_char(run_end);
        } else {
            return false;
        }
    }
    while (*step == ANY_RUN)
        step++;
    return !*step || *step == OR;
}

bool pattern_matches(const Pattern *pattern, const char *name)
{
    pace_point();
    bool matches = alternative_matches(pattern->steps, name);
    for (const gunichar *step = pattern->steps; !matches && *step; step++)
        matches = *step == OR && alternative_matches(step + 1, name);
    return matches;
}

void pattern_free(Pattern *pattern)
{
    g_free(pattern->steps);
    g_free(pattern);
}
