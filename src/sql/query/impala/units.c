#include "sql/query/impala/units.h"

#include "base/calendar.h"

#define DAY G_TIME_SPAN_DAY
#define WEEK (7 * DAY)
#define FIRST_SUNDAY (3 * DAY)
#define FIRST_MONDAY (4 * DAY)

static int64_t remainder_of(int64_t value, int64_t size)
{
    return (value % size + size) % size;
}

static CalendarDay day_of(int64_t micros)
{
    return calendar_day(calendar_date_of(micros));
}

static int64_t span_start(int64_t micros, int64_t size)
{
    return micros - remainder_of(micros, size);
}

static int64_t months_start(int64_t micros, int64_t months)
{
    CalendarDay day = day_of(micros);
    int64_t month = span_start(day.year * 12 + day.month - 1, months);
    int64_t january = span_start(month, 12);
    return calendar_days((CalendarDay){(int)(january / 12), (int)(month - january) + 1, 1}) * DAY;
}

/* Centuries and millennia start in a year that ends in 1. */
static int64_t era_start(int64_t micros, int64_t years)
{
    int year = (int)span_start(day_of(micros).year - 1, years) + 1;
    return calendar_days((CalendarDay){year, 1, 1}) * DAY;
}

static int64_t week_start(int64_t micros, int64_t first)
{
    return first + span_start(micros - first, WEEK);
}

/* Weeks that start on the weekday on which the year or the month did. */
static int64_t counted_week_start(int64_t micros, int64_t months)
{
    return week_start(micros, months_start(micros, months));
}

static int64_t year(int64_t micros, int64_t size G_GNUC_UNUSED)
{
    return day_of(micros).year;
}

static int64_t part_of_year(int64_t micros, int64_t months)
{
    return (day_of(micros).month - 1) / months + 1;
}

static int64_t day_within(int64_t micros, int64_t months)
{
    return (micros - months_start(micros, months)) / DAY + 1;
}

static int64_t weekday(int64_t micros, int64_t first)
{
    return (micros - week_start(micros, first)) / DAY + 1;
}

/* A week belongs to the year of its Thursday. */
static int64_t iso_week(int64_t micros, int64_t first)
{
    return (day_within(week_start(micros, first) + 3 * DAY, 12) - 1) / 7 + 1;
}

/* A part of a second counts from the start of the minute. */
static int64_t clock_field(int64_t micros, int64_t size)
{
    int64_t whole = size == G_TIME_SPAN_HOUR     ? DAY
                    : size == G_TIME_SPAN_MINUTE ? G_TIME_SPAN_HOUR
                                                 : G_TIME_SPAN_MINUTE;
    return remainder_of(micros, whole) / size;
}

static int64_t since_1970(int64_t micros, int64_t size)
{
    return micros / size;
}

static const TimeUnit of_trunc[] = {
    {"syyyy yyyy year syear yyy yy y", months_start, 12, false},
    {"q", months_start, 3, false},
    {"month mon mm rm", months_start, 1, false},
    {"ww", counted_week_start, 12, false},
    {"w", counted_week_start, 1, false},
    {"day dy d", week_start, FIRST_MONDAY, false},
    {"ddd dd j", span_start, DAY, false},
    {"hh hh12 hh24", span_start, G_TIME_SPAN_HOUR, true},
    {"mi", span_start, G_TIME_SPAN_MINUTE, true},
    {0},
};

static const TimeUnit of_date_trunc[] = {
    {"millennium", era_start, 1000, false},
    {"century", era_start, 100, false},
    {"decade", months_start, 120, false},
    {"year", months_start, 12, false},
    {"quarter", months_start, 3, false},
    {"month", months_start, 1, false},
    {"week", week_start, FIRST_MONDAY, false},
    {"day", span_start, DAY, false},
    {"hour", span_start, G_TIME_SPAN_HOUR, true},
    {"minute", span_start, G_TIME_SPAN_MINUTE, true},
    {"second", span_start, G_TIME_SPAN_SECOND, true},
    {"milliseconds millisecond", span_start, G_TIME_SPAN_MILLISECOND, true},
    {"microseconds microsecond", span_start, 1, true},
    {0},
};

static const TimeUnit of_extract[] = {
    {"year", year, 0, false},
    {"quarter", part_of_year, 3, false},
    {"month", part_of_year, 1, false},
    {"week", iso_week, FIRST_MONDAY, false},
    {"day", day_within, 1, false},
    {"doy", day_within, 12, false},
    {"dayofweek dow", weekday, FIRST_SUNDAY, false},
    {"hour", clock_field, G_TIME_SPAN_HOUR, true},
    {"minute", clock_field, G_TIME_SPAN_MINUTE, true},
    {"second", clock_field, G_TIME_SPAN_SECOND, true},
    {"millisecond", clock_field, G_TIME_SPAN_MILLISECOND, true},
    {"microsecond", clock_field, 1, true},
    {"epoch", since_1970, G_TIME_SPAN_SECOND, true},
    {0},
};

const TimeUnit *impala_unit(UnitList list, const char *name, size_t length, bool has_clock)
{
    static const TimeUnit *const lists[] = {of_trunc, of_date_trunc, of_extract};
    for (const TimeUnit *unit = lists[list]; unit->names; unit++)
        for (const char *at = unit->names; *at; at += strspn(at, " ")) {
            size_t word = strcspn(at, " ");
            if (word == length && g_ascii_strncasecmp(at, name, length) == 0)
                return has_clock || !unit->needs_clock ? unit : NULL;
            at += word;
        }
    return NULL;
}
