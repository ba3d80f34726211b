#include "sql/query/function/java/time_elements.h"

#include "base/error.h"
#include "base/text.h"

#define MAX_SHOWN 100
#define SHORT_YEARS_AHEAD 20
#define SIMPLE_LETTERS "GyYMLwWDdFEuaHkKhmsSzZX"
#define MAX_SIMPLE_RUN 100
#define MAX_DEPTH 10

/* The longest run of each letter that can be written, and that can be read. */
static const int longest_runs[LETTERS][2] = {
    ['G'] = {3, 3}, ['y'] = {9, 4}, ['u'] = {9, 4}, ['Y'] = {9, 0}, ['Q'] = {3, 0}, ['q'] = {2, 0},
    ['M'] = {4, 4}, ['L'] = {2, 2}, ['w'] = {2, 0}, ['W'] = {1, 0}, ['d'] = {2, 2}, ['D'] = {3, 3},
    ['E'] = {4, 4}, ['e'] = {2, 0}, ['a'] = {1, 1}, ['H'] = {2, 2}, ['k'] = {2, 2}, ['h'] = {2, 2},
    ['K'] = {2, 2}, ['m'] = {2, 2}, ['s'] = {2, 2}, ['S'] = {9, 9}, ['Z'] = {3, 3}, ['X'] = {3, 3},
    ['x'] = {3, 3}, ['z'] = {3, 3}, ['V'] = {2, 2}, ['['] = {1, 1}, [']'] = {1, 1},
};

void time_pattern_free(TimePattern *pattern)
{
    g_array_unref(pattern->elements);
    g_free(pattern);
}

/* Whether it has a run of the letter that is from `least` to `most` long. */
static bool has_run(const GArray *elements, char letter, int least, int most)
{
    for (guint i = 0; i < elements->len; i++) {
        Element element = g_array_index(elements, Element, i);
        if (element.letter == letter && element.count >= least && element.count <= most)
            return true;
    }
    return false;
}

bool elements_have(const GArray *elements, const char *letters)
{
    for (; *letters; letters++)
        if (has_run(elements, *letters, 1, G_MAXINT))
            return true;
    return false;
}

/* Beside a month or a day of the year, and with no other year, a u can only be the year. */
bool time_pattern_has_lone_u(const TimePattern *pattern)
{
    const GArray *elements = pattern->elements;
    return has_run(elements, 'u', 1, 1) &&
           (elements_have(elements, "yY") || !elements_have(elements, "MD"));
}

bool time_pattern_is_simple(const TimePattern *pattern)
{
    return !elements_have(pattern->elements, "uQqexV[") && !has_run(pattern->elements, 'S', 1, 2) &&
           !has_run(pattern->elements, 'S', 4, G_MAXINT);
}

bool time_pattern_shows_zone(const TimePattern *pattern)
{
    return pattern->shows_zone;
}

static bool is_simple(TimeJob job)
{
    return job == TIME_TO_WRITE_SIMPLY || job == TIME_TO_READ_SIMPLY;
}

static bool writes(TimeJob job)
{
    return job == TIME_TO_WRITE || job == TIME_TO_WRITE_SIMPLY;
}

static bool is_allowed(Element run, TimeJob job)
{
    if (is_simple(job))
        return strchr(SIMPLE_LETTERS, run.letter) &&
               run.count <= (strchr("zX", run.letter) ? TIME_SHORT_NAME : MAX_SIMPLE_RUN);
    return !(run.letter == '[' && job == TIME_TO_READ_AS_IMPALA) &&
           run.count <= longest_runs[(int)run.letter][!writes(job)] &&
           (run.letter != 'V' || run.count == 2);
}

static TimePattern *pattern_of(GArray *elements, TimeJob job)
{
    TimePattern *pattern = g_new(TimePattern, 1);
    *pattern = (TimePattern){elements_have(elements, "z"),
                             elements_have(elements, "zZXxV"),
                             g_array_ref(elements),
                             job == TIME_TO_READ_AS_IMPALA,
                             is_simple(job),
                             calendar_day(calendar_date_of(g_get_real_time()) + 1)};
    pattern->horizon.year += SHORT_YEARS_AHEAD;
    return pattern;
}

TimePattern *time_pattern_new(const char *text, size_t length, TimeJob job, GError **error)
{
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(Element));
    g_autofree char *fault = NULL;
    bool quoted = false;
    int depth = 0; /* in optional sections */
    for (Reader reader = {text, text + length}; !reader_at_end(&reader) && !fault;) {
        Element element = {*reader.at++, 0};
        if (element.letter == '\'' && !reader_take(&reader, '\'')) {
            quoted = !quoted;
            continue;
        }
        if (!quoted && (g_ascii_isalpha(element.letter) ||
                        (!is_simple(job) && element.letter && strchr("[]{}#", element.letter)))) {
            for (element.count = 1;
                 g_ascii_isalpha(element.letter) && reader_take(&reader, element.letter);)
                element.count++;
            depth += (element.letter == '[') - (element.letter == ']');
            if (!is_allowed(element, job) || depth < 0 || depth > MAX_DEPTH)
                fault = g_strdup_printf("%.*s is not supported in %s a time",
                                        MIN(element.count, MAX_SHOWN), reader.at - element.count,
                                        writes(job) ? "writing" : "reading");
        }
        g_array_append_val(elements, element);
    }
    if (!fault && job == TIME_TO_READ_AS_IMPALA && elements_have(elements, "hK") &&
        !elements_have(elements, "a"))
        fault = g_strdup("an hour of 12 needs an a; write HH for one of 24, or XXX for an offset");
    if (!fault && !quoted)
        return pattern_of(elements, job);
    g_autofree char *whole = g_strndup(text, length);
    g_autofree char *shown = text_shorten(whole, MAX_SHOWN);
    error_set(error, ERR_INVALID, "the pattern '%s' cannot be used: %s", shown,
              fault ? fault : "a quote is not closed");
    return NULL;
}
