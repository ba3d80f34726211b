/* Reading a time as Java's DateTimeFormatter does. */
#include "base/decimal.h"
#include "sql/query/function/java/time_elements.h"
#include "sql/query/function/java/zone_names.h"

#define MICRO_DIGITS 6
#define SHORT_YEAR 0 /* a field that no letter names */
#define UNSET G_MININT

/* In minutes. */
static bool read_offset(Reader *reader, Element element, int *offset)
{
    int hours = 0, minutes = 0;
    *offset = 0;
    if (element.letter == 'X' && (reader_take(reader, 'Z') || reader_take(reader, 'z')))
        return true;
    bool behind = reader_take(reader, '-');
    if ((!behind && !reader_take(reader, '+')) || !time_take_digits(reader, 2, 2, &hours))
        return false;
    int form = element.letter == 'Z' ? 2 : element.count;
    if ((form == 3 && !reader_take(reader, ':')) ||
        ((form > 1 || reader_sees_digit(reader)) && !time_take_digits(reader, 2, 2, &minutes)))
        return false;
    *offset = (hours * 60 + minutes) * (behind ? -1 : 1);
    return minutes < 60 && abs(*offset) <= 18 * 60;
}

static bool is_number(Element element)
{
    return element.count && !strchr("EaGZXxzV[]", element.letter) &&
           !(element.letter == 'M' && element.count >= TIME_SHORT_NAME);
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
        return time_take_digits(reader, element->count, element->count, number);
    Reader ahead = *reader;
    ptrdiff_t width = (ptrdiff_t)reader_skip_digits(&ahead);
    for (const Element *next = element + 1;
         next < end && is_number(*next) && has_fixed_width(*next); next++)
        width -= next->count;
    return time_take_digits(reader, element->count, (int)CLAMP(width, element->count, MAX_DIGITS),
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
        found = time_take_digits(reader, 1, MAX_DIGITS, &value);
    else if (is_number(*element))
        found = read_number(reader, element, end, &value);
    else if (field == 'M' || field == 'E')
        found = time_take_name(reader, field == 'M' ? time_months : time_weekdays,
                               element->count > TIME_SHORT_NAME, &value);
    else if (field == 'G')
        found = time_take_name(reader, time_eras, true, &value);
    else if (field == 'a')
        found = time_take_name(reader, time_halves, true, &value);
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
    year = fields['G'] == 0 ? 1 - year : year;
    if (month >= 1 && month <= 12 && day >= 1 && day <= 31)
        *days =
            calendar_days((CalendarDay){year, month, MIN(day, calendar_month_length(year, month))});
    else if (month == UNSET && day == UNSET && fields['D'] >= 1 && fields['D'] <= 366)
        *days = calendar_days((CalendarDay){year, 1, 1}) + fields['D'] - 1;
    else
        return false;
    return (fields['D'] == UNSET || fields['D'] == time_day_of_year(*days)) &&
           (fields['E'] == UNSET || fields['E'] == time_weekday_of(*days));
}

static int or_zero(int field)
{
    return field == UNSET ? 0 : field;
}

/* Sets *is_whole if it is, without which Hive ignores an offset or a zone. */
static bool resolve_time(const int *fields, int64_t *micros, bool *is_whole)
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
    *is_whole = true;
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
    if (!elements_have(pattern->elements, "khKa"))
        fields['H'] = or_zero(fields['H']);
    fields['m'] = or_zero(fields['m']);
    fields['s'] = or_zero(fields['s']);
    return fields['H'] < 24 && (!has_day || day.day <= calendar_month_length(fields['y'], month));
}

typedef struct {
    Reader reader;
    int fields[LETTERS];
    const Zone *zone;
} Progress;

/*
 * Goes from *next past the bracket that ends the section, or to the pattern's end. An optional
 * section that does not fit leaves no trace.
 */
static bool read_section(const TimePattern *pattern, guint *next, Progress *progress,
                         GError **error)
{
    bool fits = true;
    while (*next < pattern->elements->len) {
        const Element *element = &g_array_index(pattern->elements, Element, (*next)++);
        int letter = element->count ? element->letter : '\0';
        bool goes_on = fits && !(error && *error);
        if (letter == ']')
            break;
        if (letter == '[') {
            Progress attempt = *progress;
            if (read_section(pattern, next, &attempt, goes_on ? error : NULL))
                *progress = attempt;
        } else if (goes_on && (letter == 'z' || letter == 'V')) {
            fits = (progress->zone = zone_names_take(&progress->reader, letter == 'z', error));
        } else if (goes_on) {
            fits = read_element(pattern, &progress->reader, element, progress->fields);
        }
    }
    return fits && !(error && *error);
}

bool time_pattern_read(const TimePattern *pattern, const char *text, size_t length, int64_t *micros,
                       bool *is_instant, GError **error)
{
    Progress progress = {.reader = {text, text + length}};
    *is_instant = false;
    if (pattern->is_simple)
        return time_read_leniently(pattern, progress.reader, micros, is_instant, error);
    int *fields = progress.fields;
    for (int i = 0; i < LETTERS; i++)
        fields[i] = UNSET;
    guint next = 0;
    if (!read_section(pattern, &next, &progress, error))
        return false;
    const Zone *zone = progress.zone;
    int32_t days = 0;
    bool fits =
        pattern->is_impalas ? resolve_as_impala(pattern, fields) : reader_at_end(&progress.reader);
    bool is_whole = false;
    if (!fits || !resolve_date(fields, &days) || !resolve_time(fields, micros, &is_whole))
        return false;
    *micros += days * G_TIME_SPAN_DAY;
    *is_instant = is_whole && (zone || fields['Z'] != UNSET);
    if (*is_instant && fields['Z'] == UNSET)
        *micros = zone_to_instant(zone, *micros);
    return true;
}
