#include "sql/query/function/java/time_pattern.h"

#include <string.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/reader.h"
#include "base/text.h"

#define MAX_SHOWN 100
#define MAX_DIGITS 9
#define MICRO_DIGITS 6
#define SHORT_NAME 3
#define LETTERS 128
#define SHORT_YEAR 0 /* a field that no letter names */
#define UNSET G_MININT
#define SHORT_YEARS_AHEAD 20

/* A run of one letter, or one byte of text if `count` is 0. */
typedef struct {
    char letter;
    int count;
} Element;

struct TimePattern {
    bool names_zone;
    bool shows_zone;
    GArray *elements;
    bool is_impalas;
    CalendarDay horizon; /* the first day that a short year of Impala's cannot mean */
};

/* The longest run of each letter that can be written, and that can be read. */
static const int longest_runs[LETTERS][2] = {
    ['G'] = {3, 0}, ['y'] = {9, 4}, ['u'] = {9, 4}, ['Y'] = {9, 0}, ['Q'] = {3, 0}, ['q'] = {2, 0},
    ['M'] = {4, 4}, ['L'] = {2, 2}, ['w'] = {2, 0}, ['W'] = {1, 0}, ['d'] = {2, 2}, ['D'] = {3, 3},
    ['E'] = {4, 4}, ['e'] = {2, 0}, ['a'] = {1, 1}, ['H'] = {2, 2}, ['k'] = {2, 2}, ['h'] = {2, 2},
    ['K'] = {2, 2}, ['m'] = {2, 2}, ['s'] = {2, 2}, ['S'] = {9, 9}, ['Z'] = {3, 3}, ['X'] = {3, 3},
    ['x'] = {3, 3}, ['z'] = {3, 0},
};

static const char *const months[] = {"January",  "February", "March",  "April",     "May",
                                     "June",     "July",     "August", "September", "October",
                                     "November", "December", NULL};
static const char *const weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                       "Friday", "Saturday", "Sunday",    NULL};
static const char *const halves[] = {"AM", "PM", NULL};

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

static bool has_letter(const GArray *elements, const char *letters)
{
    for (; *letters; letters++)
        if (has_run(elements, *letters, 1, G_MAXINT))
            return true;
    return false;
}

/* Beside a month or a day of the year, and with no other year, a u can only be the year. */
static bool has_lone_u(const GArray *elements)
{
    return has_run(elements, 'u', 1, 1) &&
           (has_letter(elements, "yY") || !has_letter(elements, "MD"));
}

bool time_pattern_is_simple(const TimePattern *pattern)
{
    return !has_letter(pattern->elements, "uQqex") && !has_run(pattern->elements, 'S', 1, 2) &&
           !has_run(pattern->elements, 'S', 4, G_MAXINT);
}

bool time_pattern_shows_zone(const TimePattern *pattern)
{
    return pattern->shows_zone;
}

static TimePattern *pattern_of(GArray *elements, TimeJob job)
{
    TimePattern *pattern = g_new(TimePattern, 1);
    *pattern = (TimePattern){has_letter(elements, "z"), has_letter(elements, "zZXx"),
                             g_array_ref(elements), job == TIME_TO_READ_AS_IMPALA,
                             calendar_day(calendar_date_of(g_get_real_time()) + 1)};
    pattern->horizon.year += SHORT_YEARS_AHEAD;
    return pattern;
}

TimePattern *time_pattern_new(const char *text, size_t length, TimeJob job, GError **error)
{
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(Element));
    g_autofree char *fault = NULL;
    bool quoted = false;
    for (Reader reader = {text, text + length}; !reader_at_end(&reader) && !fault;) {
        Element element = {*reader.at++, 0};
        if (element.letter == '\'' && !reader_take(&reader, '\'')) {
            quoted = !quoted;
            continue;
        }
        if (!quoted && (g_ascii_isalpha(element.letter) ||
                        (element.letter && strchr("[]{}#", element.letter)))) {
            for (element.count = 1; reader_take(&reader, element.letter);)
                element.count++;
            if (element.count > longest_runs[(int)element.letter][job != TIME_TO_WRITE])
                fault = g_strdup_printf("%.*s is not supported in %s a time",
                                        MIN(element.count, MAX_SHOWN), reader.at - element.count,
                                        job == TIME_TO_WRITE ? "writing" : "reading");
        }
        g_array_append_val(elements, element);
    }
    bool is_unclear = !fault && has_lone_u(elements);
    if (is_unclear)
        fault = g_strdup("a lone u is the weekday in Hive 3, and the year in Hive 4");
    if (!fault && job == TIME_TO_READ_AS_IMPALA && has_letter(elements, "hK") &&
        !has_letter(elements, "a"))
        fault = g_strdup("an hour of 12 needs an a; write HH for one of 24, or XXX for an offset");
    if (!fault && !quoted)
        return pattern_of(elements, job);
    g_autofree char *whole = g_strndup(text, length);
    g_autofree char *shown = text_shorten(whole, MAX_SHOWN);
    error_set(error, ERR_INVALID, "the pattern '%s' cannot be used: %s", shown,
              fault ? fault : "a quote is not closed");
    if (is_unclear)
        error_hint(error, "Write yyyy for the year. The weekday, from 1 for Monday, is "
                          "pmod(dayofweek(d) - 2, 7) + 1.");
    return NULL;
}

int time_weekday_of(int32_t days)
{
    return (days % 7 + 10) % 7;
}

int time_weekday_named(const char *text, size_t length)
{
    for (int day = 0; weekdays[day]; day++)
        if ((length == 2 || length == SHORT_NAME || length == strlen(weekdays[day])) &&
            g_ascii_strncasecmp(text, weekdays[day], length) == 0)
            return day;
    return -1;
}

typedef struct {
    int32_t days;
    CalendarDay date;
    int64_t micros; /* since midnight */
    const ClockSetting *clock;
} Moment;

static int day_of_year(int32_t days)
{
    return days - calendar_days((CalendarDay){calendar_day(days).year, 1, 1}) + 1;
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
        return date.year;
    case 'Y':
        return calendar_day(saturday_of(moment->days)).year;
    case 'Q':
    case 'q':
        return (date.month + 2) / 3;
    case 'M':
    case 'L':
        return date.month;
    case 'w':
        return (day_of_year(saturday_of(moment->days)) + 6) / 7;
    case 'W':
        return (date.day + saturday_of(moment->days) - moment->days + 6) / 7;
    case 'd':
        return date.day;
    case 'D':
        return day_of_year(moment->days);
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

/* Returns how many digits it wrote. */
static int write_digits(GString *out, int number, int width)
{
    char digits[16];
    int count = 0;
    for (; number || count < width; number /= 10)
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    g_string_append_len(out, digits + sizeof digits - count, count);
    return count;
}

static void write_number(GString *out, Element element, int number)
{
    bool is_year = strchr("yuY", element.letter);
    if (is_year && element.count == 2)
        number = abs(number) % 100;
    size_t start = out->len;
    bool overflows = write_digits(out, abs(number), element.count) > element.count;
    if (number < 0 || (overflows && is_year && element.count >= 4))
        g_string_insert_c(out, (gssize)start, number < 0 ? '-' : '+');
}

static void write_name(GString *out, Element element, const char *name)
{
    g_string_append_len(out, name, element.count > SHORT_NAME ? -1 : SHORT_NAME);
}

static void write_offset(GString *out, Element element, int offset)
{
    int form = element.letter == 'Z' ? 2 : element.count;
    int minutes = abs(offset) / 60;
    if (element.letter == 'X' && !offset) {
        g_string_append_c(out, 'Z');
        return;
    }
    write_digits(g_string_append_c(out, offset < 0 ? '-' : '+'), minutes / 60, 2);
    if (form > 1 || minutes % 60)
        write_digits(g_string_append(out, form == 3 ? ":" : ""), minutes % 60, 2);
}

static void write_element(GString *out, Element element, const Moment *moment)
{
    char letter = element.letter;
    if (letter == 'M' && element.count >= SHORT_NAME) {
        write_name(out, element, months[moment->date.month - 1]);
    } else if (letter == 'E') {
        write_name(out, element, weekdays[time_weekday_of(moment->days)]);
    } else if (letter == 'Q' && element.count == SHORT_NAME) {
        write_digits(g_string_append_c(out, 'Q'), number_of(letter, moment), 1);
    } else if (letter == 'a') {
        g_string_append(out, halves[moment->micros >= 12 * G_TIME_SPAN_HOUR]);
    } else if (letter == 'G') {
        g_string_append(out, moment->date.year > 0 ? "AD" : "BC");
    } else if (letter == 'S') {
        write_digits(out, (int)(moment->micros % G_TIME_SPAN_SECOND) * 1000, MAX_DIGITS);
        g_string_truncate(out, out->len - MAX_DIGITS + element.count);
    } else if (strchr("ZXx", letter)) {
        write_offset(out, element, moment->clock->offset);
    } else if (letter == 'z') {
        g_string_append(out, moment->clock->abbreviation);
    } else {
        write_number(out, element, number_of(letter, moment));
    }
}

/* Java has names of its own where the tz database has a number, and today's for the far past. */
static bool has_known_name(const Zone *zone, int64_t instant)
{
    const char *name = zone_setting_at(zone, instant)->abbreviation;
    return g_str_equal(name, zone_name(zone)) || (g_ascii_isalpha(*name) && instant >= 0);
}

bool time_pattern_write(const TimePattern *pattern, const Zone *zone, int64_t instant, GString *out,
                        GError **error)
{
    if (pattern->names_zone && !has_known_name(zone, instant))
        return error_set(
            error, ERR_UNSUPPORTED,
            "The pattern's z has no abbreviation for %s at that time: use XXX for the offset",
            zone_name(zone));
    int64_t local = zone_to_local(zone, instant);
    int32_t days = calendar_date_of(local);
    Moment moment = {days, calendar_day(days), local - days * G_TIME_SPAN_DAY,
                     zone_setting_at(zone, instant)};
    for (guint i = 0; i < pattern->elements->len; i++) {
        Element element = g_array_index(pattern->elements, Element, i);
        if (element.count)
            write_element(out, element, &moment);
        else
            g_string_append_c(out, element.letter);
    }
    return true;
}

static bool read_name(Reader *reader, const char *const *names, bool whole, int *index)
{
    for (*index = 0; names[*index]; ++*index) {
        size_t length = whole ? strlen(names[*index]) : SHORT_NAME;
        if ((size_t)(reader->end - reader->at) >= length &&
            g_ascii_strncasecmp(reader->at, names[*index], length) == 0) {
            reader->at += length;
            return true;
        }
    }
    return false;
}

static bool read_digits(Reader *reader, int least, int most, int *number)
{
    const char *start = reader->at;
    return reader_take_number(reader, most, number) && reader->at - start >= least;
}

/* In minutes. */
static bool read_offset(Reader *reader, Element element, int *offset)
{
    int hours = 0, minutes = 0;
    *offset = 0;
    if (element.letter == 'X' && (reader_take(reader, 'Z') || reader_take(reader, 'z')))
        return true;
    bool behind = reader_take(reader, '-');
    if ((!behind && !reader_take(reader, '+')) || !read_digits(reader, 2, 2, &hours))
        return false;
    int form = element.letter == 'Z' ? 2 : element.count;
    if ((form == 3 && !reader_take(reader, ':')) ||
        ((form > 1 || reader_sees_digit(reader)) && !read_digits(reader, 2, 2, &minutes)))
        return false;
    *offset = (hours * 60 + minutes) * (behind ? -1 : 1);
    return minutes < 60 && abs(*offset) <= 18 * 60;
}

static bool is_number(Element element)
{
    return element.count && !strchr("EaZXx", element.letter) &&
           !(element.letter == 'M' && element.count >= SHORT_NAME);
}

static bool has_fixed_width(Element element)
{
    if (strchr("yu", element.letter))
        return element.count % 2 == 0;
    return element.letter == 'S' || element.count == (element.letter == 'D' ? 3 : 2);
}

/* A number of any width leaves the digits that the numbers right after it need. */
static bool read_number(Reader *reader, const Element *element, const Element *end, int *number)
{
    if (has_fixed_width(*element))
        return read_digits(reader, element->count, element->count, number);
    Reader ahead = *reader;
    ptrdiff_t width = (ptrdiff_t)reader_skip_digits(&ahead);
    for (const Element *next = element + 1;
         next < end && is_number(*next) && has_fixed_width(*next); next++)
        width -= next->count;
    return read_digits(reader, element->count, (int)CLAMP(width, element->count, MAX_DIGITS),
                       number);
}

/* Sets the field named by its letter, or by the usual one of its kind. */
static bool read_element(const TimePattern *pattern, Reader *reader, const Element *element,
                         int *fields)
{
    const Element *end = (const Element *)pattern->elements->data + pattern->elements->len;
    const char *start = reader->at;
    if (!element->count)
        return !reader_at_end(reader) &&
               g_ascii_tolower(*reader->at++) == g_ascii_tolower(element->letter);
    int field = (unsigned char)element->letter, value = 0;
    bool found = false;
    if (pattern->is_impalas && field == 'S' && element->count == 1)
        found = read_digits(reader, 1, MAX_DIGITS, &value);
    else if (is_number(*element))
        found = read_number(reader, element, end, &value);
    else if (field == 'M' || field == 'E')
        found = read_name(reader, field == 'M' ? months : weekdays, element->count > SHORT_NAME,
                          &value);
    else if (field == 'a')
        found = read_name(reader, halves, true, &value);
    else
        found = read_offset(reader, *element, &value);

    value += field == 'M' && !is_number(*element);
    int length = (int)(reader->at - start);
    if (strchr("yu", field) && (pattern->is_impalas ? length <= 2 : element->count == 2))
        fields[SHORT_YEAR] = value += 2000;
    found &= field != 'y' || value > 0;
    if (field == 'S')
        value = (int)(value * decimal_power(MICRO_DIGITS) / decimal_power(length));
    field = field == 'u' ? 'y' : field == 'L' ? 'M' : strchr("Xx", field) ? 'Z' : field;
    found &= fields[field] == UNSET || fields[field] == value;
    fields[field] = value;
    return found;
}

/* A day up to 31 that its month lacks is the month's last, in Java's default way of resolving. */
static bool resolve_date(const int *fields, int32_t *days)
{
    int year = fields['y'], month = fields['M'], day = fields['d'];
    if (year == UNSET || year > 9999)
        return false;
    if (month >= 1 && month <= 12 && day >= 1 && day <= 31)
        *days =
            calendar_days((CalendarDay){year, month, MIN(day, calendar_month_length(year, month))});
    else if (month == UNSET && day == UNSET && fields['D'] >= 1 && fields['D'] <= 366)
        *days = calendar_days((CalendarDay){year, 1, 1}) + fields['D'] - 1;
    else
        return false;
    return (fields['D'] == UNSET || fields['D'] == day_of_year(*days)) &&
           (fields['E'] == UNSET || fields['E'] == time_weekday_of(*days));
}

static int or_zero(int field)
{
    return field == UNSET ? 0 : field;
}

/* Sets *is_instant if it took an offset into account. */
static bool resolve_time(const int *fields, int64_t *micros, bool *is_instant)
{
    if (fields['H'] > 24 || fields['k'] > 24 || fields['h'] > 12 || fields['K'] > 11 ||
        fields['m'] > 59 || fields['s'] > 59)
        return false;
    int hour = fields['k'] == UNSET ? fields['H'] : fields['k'] % 24;
    int in_half = fields['h'] == UNSET ? fields['K'] : fields['h'] % 12;
    if (hour == UNSET && in_half != UNSET && fields['a'] != UNSET)
        hour = fields['a'] * 12 + in_half;
    *micros = 0;
    if (hour == UNSET || (fields['m'] == UNSET && fields['s'] != UNSET) ||
        (fields['s'] == UNSET && fields['S'] != UNSET))
        return true;
    int64_t in_hour = or_zero(fields['m']) * G_TIME_SPAN_MINUTE +
                      or_zero(fields['s']) * G_TIME_SPAN_SECOND + or_zero(fields['S']);
    *micros = hour * G_TIME_SPAN_HOUR + in_hour - or_zero(fields['Z']) * G_TIME_SPAN_MINUTE;
    *is_instant = fields['Z'] != UNSET;
    return (hour < 24 || !in_hour) && (fields['a'] == UNSET || fields['a'] == hour / 12 % 2);
}

/* Leaves Java's way of resolving nothing to mend or to drop. */
static bool resolve_as_impala(const TimePattern *pattern, int *fields)
{
    int month = fields['M'];
    bool has_day = month >= 1 && month <= 12 && fields['d'] >= 1;
    CalendarDay day = {fields['y'], has_day ? month : 1, has_day ? fields['d'] : 1};
    if (fields[SHORT_YEAR] != UNSET && calendar_days(day) >= calendar_days(pattern->horizon))
        fields['y'] -= 100;
    if (!has_letter(pattern->elements, "khKa"))
        fields['H'] = or_zero(fields['H']);
    fields['m'] = or_zero(fields['m']);
    fields['s'] = or_zero(fields['s']);
    return fields['H'] < 24 && (!has_day || day.day <= calendar_month_length(fields['y'], month));
}

bool time_pattern_read(const TimePattern *pattern, const char *text, size_t length, int64_t *micros,
                       bool *is_instant)
{
    int fields[LETTERS];
    *is_instant = false;
    for (int i = 0; i < LETTERS; i++)
        fields[i] = UNSET;
    Reader reader = {text, text + length};
    const Element *elements = (const Element *)pattern->elements->data;
    for (guint i = 0; i < pattern->elements->len; i++)
        if (!read_element(pattern, &reader, elements + i, fields))
            return false;
    int32_t days = 0;
    bool fits = pattern->is_impalas ? resolve_as_impala(pattern, fields) : reader_at_end(&reader);
    if (!fits || !resolve_date(fields, &days) || !resolve_time(fields, micros, is_instant))
        return false;
    *micros += days * G_TIME_SPAN_DAY;
    return true;
}
