#include "sql/query/function/java/time_fields.h"

const char *const time_months[] = {"January",  "February", "March",  "April",     "May",
                                   "June",     "July",     "August", "September", "October",
                                   "November", "December", NULL};
const char *const time_weekdays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                     "Friday", "Saturday", "Sunday",    NULL};
const char *const time_halves[] = {"AM", "PM", NULL};
const char *const time_eras[] = {"BC", "AD", NULL};

bool time_take_word(Reader *reader, const char *word, size_t length)
{
    bool seen = (size_t)(reader->end - reader->at) >= length &&
                g_ascii_strncasecmp(reader->at, word, length) == 0;
    reader->at += seen ? length : 0;
    return seen;
}

bool time_take_name(Reader *reader, const char *const *names, bool whole, int *index)
{
    for (*index = 0; names[*index]; ++*index)
        if (time_take_word(reader, names[*index], whole ? strlen(names[*index]) : TIME_SHORT_NAME))
            return true;
    return false;
}

bool time_take_digits(Reader *reader, int least, int most, int *number)
{
    const char *start = reader->at;
    return reader_take_number(reader, most, number) && reader->at - start >= least;
}

int time_append_digits(GString *out, int number, int width)
{
    size_t start = out->len;
    for (; number || (int)(out->len - start) < width; number /= 10)
        g_string_insert_c(out, (gssize)start, (char)('0' + number % 10));
    return (int)(out->len - start);
}

int time_weekday_of(int32_t days)
{
    return (days % 7 + 10) % 7;
}

int time_weekday_named(const char *text, size_t length)
{
    for (int day = 0; time_weekdays[day]; day++)
        if ((length == 2 || length == TIME_SHORT_NAME || length == strlen(time_weekdays[day])) &&
            g_ascii_strncasecmp(text, time_weekdays[day], length) == 0)
            return day;
    return -1;
}

int time_day_of_year(int32_t days)
{
    return days - calendar_days((CalendarDay){calendar_day(days).year, 1, 1}) + 1;
}
