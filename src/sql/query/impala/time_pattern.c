#include "sql/query/impala/time_pattern.h"

#include "sql/query/impala/times.h"

#define LETTERS "yMdHmsS"
#define MONTH_NAMES "JanFebMarAprMayJunJulAugSepOctNovDec"
#define NAME_LENGTH 3
#define NANO_DIGITS 9
#define YEARS_BACK 80

/* The first seven are in the order of their letters. */
typedef enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, FRACTION, OFFSET, SEPARATOR, STRAY } Part;

typedef struct {
    Part part;
    const char *text;
    int length;
} Step;

typedef struct {
    Reader rest;
    bool has_date;
    bool has_clock;
} Steps;

static bool is_offset(Reader rest)
{
    return (reader_take(&rest, '+') || reader_take(&rest, '-')) &&
           (reader_rest_is(&rest, "hh:mm") || reader_rest_is(&rest, "hhmm") ||
            reader_rest_is(&rest, "hh"));
}

static bool next_step(Steps *steps, Step *step)
{
    Reader *rest = &steps->rest;
    if (reader_at_end(rest))
        return false;
    char first = *rest->at;
    const char *letter = first ? strchr(LETTERS, first) : NULL;
    *step = (Step){.text = rest->at};
    if (letter) {
        step->part = (Part)(letter - LETTERS);
        *(step->part < HOUR ? &steps->has_date : &steps->has_clock) = true;
        while (reader_take(rest, first))
            continue;
    } else if (steps->has_clock && is_offset(*rest)) {
        step->part = OFFSET;
        rest->at = rest->end;
    } else {
        step->part = g_ascii_isalnum(first) && first != 'T' && first != 'Z' ? STRAY : SEPARATOR;
        rest->at++;
    }
    step->length = (int)(rest->at - step->text);
    return true;
}

bool impala_pattern_is_valid(Reader pattern, bool reads)
{
    Steps steps = {.rest = pattern};
    bool is_open = false; /* a lone letter takes any number of digits, so a separator must follow */
    for (Step step; next_step(&steps, &step); is_open = step.part < OFFSET && step.length == 1)
        if (step.part == STRAY || (is_open && step.part < OFFSET) ||
            (step.part == MONTH && step.length > NAME_LENGTH))
            return false;
    return steps.has_date || (steps.has_clock && !reads);
}

void impala_pattern_write(Reader pattern, int64_t micros, GString *out)
{
    int32_t days = calendar_date_of(micros);
    CalendarDay day = calendar_day(days);
    int64_t clock = micros - days * G_TIME_SPAN_DAY;
    int seconds = (int)(clock / G_USEC_PER_SEC), nanos = (int)(clock % G_USEC_PER_SEC) * 1000;
    const int values[] = {day.year,          day.month,    day.day, seconds / 3600,
                          seconds / 60 % 60, seconds % 60, nanos};
    Steps steps = {.rest = pattern};
    for (Step step; next_step(&steps, &step) && step.part != OFFSET;) {
        if (step.part > OFFSET) {
            g_string_append_c(out, *step.text);
            continue;
        }
        int value = values[step.part];
        if (step.part == YEAR && step.length < 4)
            value %= (const int[]){10, 100, 1000}[step.length - 1];
        for (int i = step.length; step.part == FRACTION && i < NANO_DIGITS; i++)
            value /= 10;
        if (step.part == MONTH && step.length == NAME_LENGTH)
            g_string_append_len(out, &MONTH_NAMES[(ptrdiff_t)NAME_LENGTH * (value - 1)],
                                NAME_LENGTH);
        else
            g_string_append_printf(out, "%0*d", step.length, value);
    }
}

static bool take_digits(Reader *text, int count, int *value)
{
    const char *start = text->at;
    return reader_take_number(text, MIN(count, NANO_DIGITS), value) && text->at == start + count;
}

static bool take_month_name(Reader *text, int *month)
{
    for (int i = 0; i < 12 && text->end - text->at >= NAME_LENGTH; i++)
        if (g_ascii_strncasecmp(text->at, &MONTH_NAMES[(ptrdiff_t)NAME_LENGTH * i], NAME_LENGTH) ==
            0) {
            *month = i + 1;
            text->at += NAME_LENGTH;
            return true;
        }
    return false;
}

static bool take_offset(Reader *text, Step step, int *minutes)
{
    int sign = reader_take(text, '-') ? -1 : reader_take(text, '+');
    int hours = 0;
    if (!sign || !take_digits(text, 2, &hours) || (step.length == 6 && !reader_take(text, ':')) ||
        (step.length > 3 && !take_digits(text, 2, minutes)) || hours > 23 || *minutes > 59)
        return false;
    *minutes = sign * (hours * 60 + *minutes);
    return true;
}

static bool take_step(Reader *text, Step step, int *values)
{
    const char *start = text->at;
    if (step.part > OFFSET)
        return reader_take(text, *step.text);
    int *value = &values[step.part];
    if (step.part == OFFSET)
        return take_offset(text, step, value);
    if (step.part == MONTH && step.length == NAME_LENGTH)
        return take_month_name(text, value);
    if (!(step.length == 1 ? reader_take_number(text, NANO_DIGITS, value)
                           : take_digits(text, step.length, value)))
        return false;
    if (step.part == FRACTION)
        *value = impala_fraction(start, (size_t)(text->at - start));
    return true;
}

/* A short year is the first such from 80 years ago on. */
static int full_year(CalendarDay day)
{
    CalendarDay first = calendar_day(calendar_date_of(g_get_real_time()));
    first.year -= YEARS_BACK;
    day.year += first.year / 100 * 100;
    return day.year + (calendar_days(day) < calendar_days(first) ? 100 : 0);
}

bool impala_pattern_read(Reader pattern, Reader text, int64_t *micros)
{
    int values[OFFSET + 1] = {0};
    bool has_short_year = false;
    Steps steps = {.rest = pattern};
    for (Step step; next_step(&steps, &step);) {
        const char *start = text.at;
        if (!take_step(&text, step, values))
            return false;
        has_short_year |= step.part == YEAR && text.at - start <= 2;
    }
    CalendarDay day = {values[YEAR], values[MONTH], values[DAY]};
    if (day.year > 9999 || day.month < 1 || day.month > 12 || day.day > 31 || values[HOUR] > 23 ||
        values[MINUTE] > 59 || values[SECOND] > 59)
        return false;
    if (has_short_year)
        day.year = full_year(day);
    int seconds = (values[HOUR] * 60 + values[MINUTE] - values[OFFSET]) * 60 + values[SECOND];
    return impala_join_time(day, seconds * G_TIME_SPAN_SECOND + values[FRACTION], micros) &&
           impala_has_timestamp(*micros);
}
