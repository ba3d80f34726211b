#include "server/statement/whatif/question.h"

#include <math.h>

#include "base/error.h"
#include "base/text.h"
#include "wm/replay/advise.h"

/* The year comes first, as 03/04 is March in one country and April in the next. */
#define MOMENT                                                                                     \
    "^([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})"                                                \
    "(?:(?:t|\\s+)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:\\.[0-9]+)?))?)?"                         \
    "\\s*([-+][0-9:]+|[a-z][-+_/a-z0-9]*|)$"
#define AGO " ago"
#define MAX_SHOWN 64

enum { YEAR = 1, MONTH, DAY, HOUR, MINUTE, SECOND, ZONE };

static int field(char *const *parts, int index)
{
    return (int)g_ascii_strtoll(parts[index], NULL, 10);
}

static bool read_absolute(const Zone *zone, const char *text, int64_t *time)
{
    g_autoptr(GRegex) pattern = g_regex_new(MOMENT, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    if (*parts[ZONE])
        zone = zone_find(parts[ZONE]);
    g_autoptr(GDateTime) local = g_date_time_new_utc(
        field(parts, YEAR), field(parts, MONTH), field(parts, DAY), field(parts, HOUR),
        field(parts, MINUTE), g_ascii_strtod(parts[SECOND], NULL));
    if (!zone || !local)
        return false;
    *time = zone_to_instant(zone, g_date_time_to_unix(local) * G_USEC_PER_SEC +
                                      g_date_time_get_microsecond(local));
    return true;
}

static bool read_relative(const char *text, int64_t now, int64_t *time)
{
    g_autofree char *folded = text_fold(text);
    int64_t ago_ms = 0;
    if (g_str_has_suffix(folded, AGO)) {
        char *end = g_strrstr(folded, AGO);
        *end = '\0';
        if (end == folded || !g_ascii_isalpha(end[-1]) ||
            !units_parse(UNIT_TIME, folded, &ago_ms, NULL))
            return false;
    } else if (!g_str_equal(folded, "now")) {
        return false;
    }
    *time = now - MIN(ago_ms, now / 1000) * 1000;
    return true;
}

static bool read_time(const Zone *zone, const char *clause, const char *text, int64_t now,
                      int64_t *time, GError **error)
{
    if (!text)
        return true;
    g_autofree char *trimmed = g_strstrip(text_shorten(text, MAX_SHOWN));
    if (read_relative(trimmed, now, time) || read_absolute(zone, trimmed, time))
        return true;
    error_set(error, ERR_INVALID, "Invalid time '%s' after %s", trimmed, clause);
    return error_hint(error,
                      "Write the year first, as in '2025-03-31' or '2025-03-31 14:30', which "
                      "are %s, or add a zone such as Europe/Paris or +02:00; or write '2h ago'.",
                      zone_name(zone));
}

static bool read_period(const ReplayClauses *clauses, int64_t now, Question *question,
                        GError **error)
{
    question->to = now;
    if (!read_time(question->zone, "TO", clauses->to, now, &question->to, error))
        return false;
    question->from = MAX(question->to - G_TIME_SPAN_DAY, 0);
    if (!read_time(question->zone, "FROM", clauses->from, now, &question->from, error))
        return false;
    if (question->from < question->to)
        return true;
    g_autofree char *period = question_period(question);
    return error_set(error, ERR_INVALID, "FROM must be before TO, but the period is %s", period);
}

bool question_read(const ReplayClauses *clauses, int64_t now, const Zone *zone, Question *question,
                   GError **error)
{
    question->zone = zone;
    double cores = clauses->cores ? g_ascii_strtod(clauses->cores, NULL) : 0;
    if (clauses->cores && (cores < 1 || cores > MAX_REPLAY_CORES || cores != floor(cores)))
        return error_set(error, ERR_INVALID, "CORES must be a whole number from 1 to %d",
                         MAX_REPLAY_CORES);
    question->cores = (int)cores;
    question->load = clauses->load ? g_ascii_strtod(clauses->load, NULL) : 1;
    if (question->load <= 0 || question->load > MAX_LOAD)
        return error_set(error, ERR_INVALID,
                         "LOAD must be above 0 and at most %d; 1 is the recorded load", MAX_LOAD);
    return read_period(clauses, now, question, error) &&
           (!clauses->goals || (question->goals = goals_parse(clauses->goals, error)));
}

static char *format_time(const Zone *zone, int64_t time)
{
    char *text = zone_format(zone, time, "%F %T");
    return text ? text : g_strdup("a time beyond the calendar");
}

char *question_period(const Question *question)
{
    g_autofree char *from = format_time(question->zone, question->from);
    g_autofree char *to = format_time(question->zone, question->to);
    return g_strdup_printf("from %s to %s %s", from, to, zone_name(question->zone));
}
