/* Writing a time by a pattern of Java's. */
#include "base/error.h"
#include "base/julian.h"
#include "sql/query/function/java/time_elements.h"
#include "sql/query/function/java/zone_names.h"

typedef struct {
    int32_t days;
    CalendarDay date;
    int64_t micros; /* since midnight */
    int offset;     /* in seconds */
    const char *zone_id, *zone_name;
    bool is_simple; /* and so on the Julian calendar before 1582 */
} Moment;

static CalendarDay date_at(const Moment *moment, int32_t days)
{
    return moment->is_simple ? julian_day(days) : calendar_day(days);
}

static int day_of_year(const Moment *moment, int32_t days)
{
    return moment->is_simple ? (int)(days - julian_days(julian_day(days).year, 1, 1)) + 1
                             : time_day_of_year(days);
}

/* An American week runs from Sunday, and belongs to the year of its Saturday. */
static int days_since_sunday(int32_t days)
{
    return time_weekday_of(days + 1);
}

static int32_t saturday_of(int32_t days)
{
    return days + 6 - days_since_sunday(days);
}

static int number_of(char letter, const Moment *moment)
{
    CalendarDay date = moment->date;
    int hour = (int)(moment->micros / G_TIME_SPAN_HOUR);
    switch (letter) {
    case 'y':
        return date.year > 0 ? date.year : 1 - date.year;
    case 'u':
        return moment->is_simple ? time_weekday_of(moment->days) + 1 : date.year;
    case 'Y':
        return date_at(moment, saturday_of(moment->days)).year;
    case 'Q':
    case 'q':
        return (date.month + 2) / 3;
    case 'M':
    case 'L':
        return date.month;
    case 'w':
        return (day_of_year(moment, saturday_of(moment->days)) + 6) / 7;
    case 'W':
        return (date.day + saturday_of(moment->days) - moment->days + 6) / 7;
    case 'd':
        return date.day;
    case 'D':
        return day_of_year(moment, moment->days);
    case 'F':
        return (date.day + 6) / 7;
    case 'S':
        return (int)(moment->micros % G_TIME_SPAN_SECOND / G_TIME_SPAN_MILLISECOND);
    case 'e':
        return days_since_sunday(moment->days) + 1;
    case 'H':
        return hour;
    case 'k':
        return hour ? hour : 24;
    case 'h':
        return (hour + 11) % 12 + 1;
    case 'K':
        return hour % 12;
    case 'm':
        return (int)(moment->micros / G_TIME_SPAN_MINUTE % 60);
    default:
        return (int)(moment->micros / G_TIME_SPAN_SECOND % 60);
    }
}

static void write_number(GString *out, Element element, const Moment *moment)
{
    int number = number_of(element.letter, moment);
    bool is_year = strchr(moment->is_simple ? "yY" : "yuY", element.letter);
    if (is_year && element.count == 2)
        number = abs(number) % 100;
    size_t start = out->len;
    bool overflows = time_append_digits(out, abs(number), element.count) > element.count;
    if (number < 0 || (overflows && is_year && element.count >= 4 && !moment->is_simple))
        g_string_insert_c(out, (gssize)start, number < 0 ? '-' : '+');
}

static void write_name(GString *out, Element element, const char *name)
{
    g_string_append_len(out, name, element.count > TIME_SHORT_NAME ? -1 : TIME_SHORT_NAME);
}

static void write_offset(GString *out, Element element, int offset)
{
    int form = element.letter == 'Z' ? 2 : element.count;
    int minutes = abs(offset) / 60;
    if (element.letter == 'X' && !offset) {
        g_string_append_c(out, 'Z');
        return;
    }
    time_append_digits(g_string_append_c(out, offset < 0 ? '-' : '+'), minutes / 60, 2);
    if (form > 1 || minutes % 60)
        time_append_digits(g_string_append(out, form == 3 ? ":" : ""), minutes % 60, 2);
}

static void write_element(GString *out, Element element, const Moment *moment)
{
    char letter = element.letter;
    if (strchr("ML", letter) && element.count >= TIME_SHORT_NAME) {
        write_name(out, element, time_months[moment->date.month - 1]);
    } else if (letter == 'E') {
        write_name(out, element, time_weekdays[time_weekday_of(moment->days)]);
    } else if (letter == 'Q' && element.count == TIME_SHORT_NAME) {
        time_append_digits(g_string_append_c(out, 'Q'), number_of(letter, moment), 1);
    } else if (letter == 'a') {
        g_string_append(out, time_halves[moment->micros >= 12 * G_TIME_SPAN_HOUR]);
    } else if (letter == 'G') {
        g_string_append(out, time_eras[moment->date.year > 0]);
    } else if (letter == 'S' && !moment->is_simple) {
        time_append_digits(out, (int)(moment->micros % G_TIME_SPAN_SECOND) * 1000, MAX_DIGITS);
        g_string_truncate(out, out->len - MAX_DIGITS + element.count);
    } else if (strchr("ZXx", letter)) {
        write_offset(out, element, moment->offset);
    } else if (strchr("zV", letter)) {
        g_string_append(out, letter == 'z' ? moment->zone_name : moment->zone_id);
    } else if (!strchr("[]", letter)) {
        write_number(out, element, moment);
    }
}

bool time_pattern_write(const TimePattern *pattern, const Zone *zone, int64_t instant, GString *out,
                        GError **error)
{
    int64_t local =
        pattern->is_simple ? julian_old_local(zone, instant) : zone_to_local(zone, instant);
    Moment moment = {.days = calendar_date_of(local),
                     .offset = (int)((local - instant) / G_TIME_SPAN_SECOND),
                     .zone_id = zone_name(zone),
                     .is_simple = pattern->is_simple};
    moment.date = date_at(&moment, moment.days);
    moment.micros = local - moment.days * G_TIME_SPAN_DAY;
    if (pattern->names_zone && !(moment.zone_name = zone_names_at(zone, instant)))
        return error_set(
            error, ERR_UNSUPPORTED,
            "The pattern's z has no abbreviation for %s at that time: use XXX for the offset",
            zone_name(zone));
    for (guint i = 0; i < pattern->elements->len; i++) {
        Element element = g_array_index(pattern->elements, Element, i);
        if (element.count)
            write_element(out, element, &moment);
        else
            g_string_append_c(out, element.letter);
    }
    return true;
}
