#include "base/calendar.h"

#include <stdlib.h>

/* Counting years from March puts the leap day last. An era is 400 years. */
#define ERA_YEARS 400
#define ERA_DAYS 146097
#define DAYS_FROM_YEAR_0_TO_1970 719468
#define MAX_YEAR 290000 /* a timestamp's microseconds fit in 64 bits */
#define MAX_NUMBER_DIGITS 9
#define MICRO_DIGITS 6

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

int calendar_month_length(int year, int month)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % ERA_YEARS == 0);
    return lengths[month - 1] + (month == 2 && is_leap);
}

static int64_t days_before_year(int64_t year_of_era)
{
    return year_of_era * 365 + year_of_era / 4 - year_of_era / 100 + year_of_era / ERA_YEARS;
}

/* From March on, each five months have 153 days. */
static int days_before_month(int month_from_march)
{
    return (153 * month_from_march + 2) / 5;
}

int32_t calendar_days(CalendarDay day)
{
    int year = day.year - (day.month < 3);
    int64_t era = divide_down(year, ERA_YEARS);
    return (int32_t)(era * ERA_DAYS + days_before_year(year - era * ERA_YEARS) +
                     days_before_month((day.month + 9) % 12) + day.day - 1 -
                     DAYS_FROM_YEAR_0_TO_1970);
}

CalendarDay calendar_day(int32_t days)
{
    int64_t count = (int64_t)days + DAYS_FROM_YEAR_0_TO_1970;
    int64_t era = divide_down(count, ERA_DAYS);
    count -= era * ERA_DAYS;
    int64_t year = count / 365;
    year -= days_before_year(year) > count;
    int day_of_year = (int)(count - days_before_year(year));
    int from_march = (5 * day_of_year + 2) / 153;
    int month = (from_march + 2) % 12 + 1;
    return (CalendarDay){(int)(era * ERA_YEARS + year + (month < 3)), month,
                         day_of_year - days_before_month(from_march) + 1};
}

int32_t calendar_date_of(int64_t micros)
{
    return (int32_t)divide_down(micros, G_TIME_SPAN_DAY);
}

static bool read_date(Reader *reader, int32_t *days)
{
    CalendarDay day;
    bool negative = reader_take(reader, '-');
    if (!reader_take_number(reader, MAX_NUMBER_DIGITS, &day.year) || !reader_take(reader, '-') ||
        !reader_take_number(reader, 2, &day.month) || !reader_take(reader, '-') ||
        !reader_take_number(reader, 2, &day.day) || reader_sees_digit(reader))
        return false;
    if (day.year > MAX_YEAR || day.month < 1 || day.month > 12 || day.day < 1 ||
        day.day > calendar_month_length(day.year, day.month))
        return false;
    day.year = negative ? -day.year : day.year;
    *days = calendar_days(day);
    return true;
}

bool calendar_parse_date(const char *text, size_t length, int32_t *days)
{
    Reader reader = reader_trimmed(text, length);
    return read_date(&reader, days);
}

static int read_fraction(Reader *reader)
{
    const char *start = reader->at;
    int micros;
    reader_take_number(reader, MICRO_DIGITS, &micros);
    for (ptrdiff_t digits = reader->at - start; digits < MICRO_DIGITS; digits++)
        micros *= 10;
    reader_skip_digits(reader);
    return micros;
}

static bool read_time(Reader *reader, bool needs_seconds, int64_t *micros)
{
    int hour;
    int minute;
    int second = 0;
    if (!reader_take_number(reader, 2, &hour) || !reader_take(reader, ':') ||
        !reader_take_number(reader, 2, &minute))
        return false;
    bool has_seconds = reader_take(reader, ':');
    if (has_seconds ? !reader_take_number(reader, 2, &second) : needs_seconds)
        return false;
    *micros = hour * G_TIME_SPAN_HOUR + minute * G_TIME_SPAN_MINUTE + second * G_TIME_SPAN_SECOND;
    if (has_seconds && reader_take(reader, '.'))
        *micros += read_fraction(reader);
    return hour < 24 && minute < 60 && second < 60;
}

/* An offset, or what has the look of a zone's name. */
static bool is_zone(Reader reader)
{
    reader_take(&reader, ' ');
    if (reader_at_end(&reader))
        return true;
    bool is_offset = *reader.at == '+' || *reader.at == '-';
    if (!is_offset && !g_ascii_isupper(*reader.at))
        return false;
    if (reader_rest_is(&reader, "AM") || reader_rest_is(&reader, "PM"))
        return false;
    for (reader.at++; !reader_at_end(&reader); reader.at++)
        if (!g_ascii_isdigit(*reader.at) && *reader.at != ':' &&
            (is_offset ||
             !(g_ascii_isalpha(*reader.at) || (*reader.at && strchr("/_+-", *reader.at)))))
            return false;
    return true;
}

bool calendar_parse_zoned(const char *text, size_t length, int64_t *micros, Reader *zone)
{
    Reader reader = reader_trimmed(text, length);
    int32_t days;
    int64_t time = 0;
    if (!read_date(&reader, &days))
        return false;
    if (!reader_at_end(&reader) && !((reader_take(&reader, ' ') || reader_take(&reader, 'T')) &&
                                     read_time(&reader, false, &time) && is_zone(reader)))
        return false;
    reader_take(&reader, ' ');
    *zone = reader;
    *micros = days * G_TIME_SPAN_DAY + time;
    return true;
}

bool calendar_parse_timestamp(const char *text, size_t length, int64_t *micros)
{
    Reader zone;
    return calendar_parse_zoned(text, length, micros, &zone);
}

bool calendar_parse_exact(const char *text, size_t length, int64_t *micros)
{
    Reader reader = reader_trimmed(text, length);
    int32_t days;
    int64_t time = 0;
    if (!read_date(&reader, &days))
        return false;
    bool is_iso = reader_take(&reader, 'T');
    if ((is_iso || reader_take(&reader, ' ')) && !read_time(&reader, !is_iso, &time))
        return false;
    *micros = days * G_TIME_SPAN_DAY + time;
    return reader_at_end(&reader);
}

bool calendar_parse_clock(const char *text, size_t length, int64_t *micros)
{
    Reader reader = reader_trimmed(text, length);
    return read_time(&reader, false, micros) && reader_at_end(&reader);
}

bool calendar_cast_timestamp(const char *text, size_t length, int64_t *micros)
{
    if (calendar_parse_timestamp(text, length, micros))
        return true;
    int32_t days = 0;
    bool valid = calendar_parse_date(text, length, &days);
    *micros = days * G_TIME_SPAN_DAY;
    return valid;
}

bool calendar_parse_months(const char *text, size_t length, int32_t *months)
{
    Reader reader = reader_trimmed(text, length);
    bool negative = reader_take_sign(&reader);
    int years;
    int rest;
    if (!reader_take_number(&reader, MAX_NUMBER_DIGITS, &years) || !reader_take(&reader, '-') ||
        !reader_take_number(&reader, 2, &rest) || !reader_at_end(&reader) || rest >= 12 ||
        years >= INT32_MAX / 12)
        return false;
    *months = (negative ? -1 : 1) * (years * 12 + rest);
    return true;
}

bool calendar_parse_span(const char *text, size_t length, int64_t *micros)
{
    Reader reader = reader_trimmed(text, length);
    bool negative = reader_take_sign(&reader);
    int days;
    int64_t time;
    if (!reader_take_number(&reader, MAX_NUMBER_DIGITS, &days) || !reader_take(&reader, ' ') ||
        !read_time(&reader, true, &time) || !reader_at_end(&reader) ||
        days >= INT64_MAX / G_TIME_SPAN_DAY)
        return false;
    *micros = (negative ? -1 : 1) * (days * G_TIME_SPAN_DAY + time);
    return true;
}

/* printf would take most of the time that a large result needs. Returns the end. */
static char *put_digits(char *at, int64_t value, int width)
{
    for (int i = width - 1; i >= 0; i--, value /= 10)
        at[i] = (char)('0' + value % 10);
    return at + width;
}

void calendar_append_date(GString *out, int32_t days)
{
    CalendarDay day = calendar_day(days);
    char text[] = "0000-00-00";
    if (day.year < 0 || day.year > 9999)
        g_string_append_c(out, day.year < 0 ? '-' : '+');
    if (abs(day.year) > 9999)
        g_string_append_printf(out, "%d", abs(day.year) / 10000);
    put_digits(put_digits(put_digits(text, abs(day.year), 4) + 1, day.month, 2) + 1, day.day, 2);
    g_string_append_len(out, text, sizeof text - 1);
}

static void append_time(GString *out, int64_t micros, bool whole_fraction)
{
    char text[] = " 00:00:00.000000000";
    char *end = put_digits(text + 1, micros / G_TIME_SPAN_HOUR, 2);
    end = put_digits(end + 1, micros / G_TIME_SPAN_MINUTE % 60, 2);
    end = put_digits(end + 1, micros / G_TIME_SPAN_SECOND % 60, 2);
    end = put_digits(end + 1, micros % G_TIME_SPAN_SECOND, MICRO_DIGITS);
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    g_string_append_len(out, text, whole_fraction ? (gssize)sizeof text - 1 : end - text);
}

void calendar_append_timestamp(GString *out, int64_t micros)
{
    int64_t time = micros % G_TIME_SPAN_DAY;
    calendar_append_date(out, calendar_date_of(micros));
    append_time(out, time < 0 ? time + G_TIME_SPAN_DAY : time, false);
}

void calendar_append_months(GString *out, int32_t months)
{
    g_string_append_printf(out, "%s%d-%d", months < 0 ? "-" : "", abs(months / 12),
                           abs(months % 12));
}

void calendar_append_span(GString *out, int64_t days, int64_t micros)
{
    __int128 span = (__int128)days * G_TIME_SPAN_DAY + micros;
    __int128 size = span < 0 ? -span : span;
    g_string_append_printf(out, "%s%" G_GINT64_FORMAT, span < 0 ? "-" : "",
                           (int64_t)(size / G_TIME_SPAN_DAY));
    append_time(out, (int64_t)(size % G_TIME_SPAN_DAY), true);
}
