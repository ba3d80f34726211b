#include "sql/query/impala/times.h"

#define FIRST_TIMESTAMP_DAY (-208188)
#define FIRST_DAY (-719162)
#define LAST_DAY 2932896
#define FRACTION_DIGITS 6
#define WHOLE_TIME_LENGTH (sizeof "yyyy-MM-dd HH:mm:ss" - 1)

bool impala_has_timestamp(int64_t micros)
{
    return micros >= FIRST_TIMESTAMP_DAY * G_TIME_SPAN_DAY &&
           micros < (LAST_DAY + 1) * G_TIME_SPAN_DAY;
}

bool impala_has_date(int64_t days)
{
    return days >= FIRST_DAY && days <= LAST_DAY;
}

bool impala_join_time(CalendarDay day, int64_t clock, int64_t *micros)
{
    if (day.year < 1 || day.month < 1 || day.month > 12 || day.day < 1 ||
        day.day > calendar_month_length(day.year, day.month))
        return false;
    *micros = calendar_days(day) * G_TIME_SPAN_DAY + clock;
    return true;
}

int impala_fraction(const char *digits, size_t count)
{
    int micros = 0;
    for (size_t i = 0; i < FRACTION_DIGITS; i++)
        micros = micros * 10 + (i < count ? digits[i] - '0' : 0);
    return micros;
}

/* All that is left. */
static bool take_clock(Reader *reader, int64_t *clock)
{
    int hour = 0, minute = 0, second = 0;
    if (!reader_take_number(reader, 2, &hour) || !reader_take(reader, ':') ||
        !reader_take_number(reader, 2, &minute) || !reader_take(reader, ':') ||
        !reader_take_number(reader, 2, &second) || hour > 23 || minute > 59 || second > 59)
        return false;
    *clock = ((hour * 60 + minute) * 60 + second) * G_TIME_SPAN_SECOND;
    if (reader_take(reader, '.')) {
        const char *digits = reader->at;
        if (!reader_sees_digit(reader))
            return false;
        *clock += impala_fraction(digits, reader_skip_digits(reader));
    }
    return reader_at_end(reader);
}

static bool take_time(Reader *reader, int64_t *micros)
{
    const char *start = reader->at;
    CalendarDay day;
    int64_t clock = 0;
    if (!reader_take_number(reader, 4, &day.year) || reader->at != start + 4 ||
        !reader_take(reader, '-') || !reader_take_number(reader, 2, &day.month) ||
        !reader_take(reader, '-') || !reader_take_number(reader, 2, &day.day))
        return false;
    const char *date_end = reader->at;
    if (!reader_take(reader, 'T'))
        while (reader_take(reader, ' '))
            continue;
    return (date_end == reader->end || (reader->at > date_end && take_clock(reader, &clock))) &&
           impala_join_time(day, clock, micros);
}

static Reader without_zone(const char *text, size_t length)
{
    Reader reader = reader_trimmed(text, length);
    length = (size_t)(reader.end - reader.at);
    if (length && reader.end[-1] == 'Z')
        return (Reader){reader.at, reader.end - 1};
    for (size_t i = WHOLE_TIME_LENGTH; i + 2 < length; i++)
        if (reader.at[i] == '+' || reader.at[i] == '-')
            return (Reader){reader.at, reader.at + i};
    return reader;
}

bool impala_parse_timestamp(const char *text, size_t length, int64_t *micros)
{
    Reader reader = without_zone(text, length);
    return take_time(&reader, micros) && impala_has_timestamp(*micros);
}

bool impala_parse_date(const char *text, size_t length, int32_t *days)
{
    Reader reader = reader_trimmed(text, length);
    int64_t micros = 0;
    bool valid = take_time(&reader, &micros);
    *days = calendar_date_of(micros);
    return valid;
}

bool impala_parse_clock(const char *text, size_t length, int64_t *micros)
{
    Reader reader = without_zone(text, length);
    return impala_parse_timestamp(text, length, micros) ||
           (reader.end - reader.at >= (ptrdiff_t)strlen("HH:mm:ss") && reader.at[2] == ':' &&
            reader.at[5] == ':' && take_clock(&reader, micros));
}

void impala_append_timestamp(GString *out, int64_t micros)
{
    int fraction = (int)((micros % G_USEC_PER_SEC + G_USEC_PER_SEC) % G_USEC_PER_SEC);
    calendar_append_timestamp(out, micros - fraction);
    if (fraction)
        g_string_append_printf(out, ".%06d000", fraction);
}
