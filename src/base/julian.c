#include "base/julian.h"

/* From 1 March of the year 0, on the Julian calendar. */
#define DAYS_TO_1970 719470
#define DAYS_PER_YEAR 365
#define DAYS_PER_LEAP_CYCLE 1461
/* By then no zone has a change of its rules ahead of it. */
#define SETTLED_YEAR 2100
/* The four years from its 1 March are like any Julian cycle. */
#define LEAP_YEAR 2000
#define MONTHS 12

CalendarDay julian_day(int32_t days)
{
    if (days >= FIRST_GREGORIAN_DAY)
        return calendar_day(days);
    int64_t cycle = divide_down(days + DAYS_TO_1970, DAYS_PER_LEAP_CYCLE);
    int64_t day = days + DAYS_TO_1970 - cycle * DAYS_PER_LEAP_CYCLE;
    CalendarDay date =
        calendar_day(calendar_days((CalendarDay){LEAP_YEAR, G_DATE_MARCH, 1}) + (int32_t)day);
    date.year += (int)(4 * cycle - LEAP_YEAR);
    return date;
}

int64_t julian_days(int64_t year, int64_t month, int64_t day)
{
    int64_t from_march = year * MONTHS + month - G_DATE_MARCH;
    int64_t cycle = divide_down(from_march, 4L * MONTHS);
    int in_cycle = (int)(from_march - cycle * 4 * MONTHS) + G_DATE_MARCH - 1;
    CalendarDay first = {in_cycle / MONTHS, in_cycle % MONTHS + 1, 1};
    int64_t gregorian =
        calendar_days((CalendarDay){first.year + (int)(4 * cycle), first.month, 1}) + day - 1;
    if (gregorian >= FIRST_GREGORIAN_DAY)
        return gregorian;
    first.year += LEAP_YEAR;
    return cycle * DAYS_PER_LEAP_CYCLE - DAYS_TO_1970 + calendar_days(first) -
           calendar_days((CalendarDay){LEAP_YEAR, G_DATE_MARCH, 1}) + day - 1;
}

int64_t julian_rename_day(int64_t days)
{
    if (days >= FIRST_GREGORIAN_DAY)
        return days;
    int64_t cycle = divide_down(days + DAYS_TO_1970, DAYS_PER_LEAP_CYCLE);
    int64_t day = days + DAYS_TO_1970 - cycle * DAYS_PER_LEAP_CYCLE;
    int64_t year = MIN(day / DAYS_PER_YEAR, 3);
    return calendar_days((CalendarDay){(int)(4 * cycle + year), G_DATE_MARCH, 1}) + day -
           year * DAYS_PER_YEAR;
}

/* A count that wraps around was no time to begin with. */
int64_t julian_rename_time(int64_t micros)
{
    int64_t days = divide_down(micros, G_TIME_SPAN_DAY);
    return (int64_t)((uint64_t)micros +
                     (uint64_t)((julian_rename_day(days) - days) * G_TIME_SPAN_DAY));
}

static const ClockSetting *setting_in(const Zone *zone, int month)
{
    return zone_setting_at(zone,
                           calendar_days((CalendarDay){SETTLED_YEAR, month, 1}) * G_TIME_SPAN_DAY);
}

const ClockSetting *julian_old_setting(const Zone *zone)
{
    const ClockSetting *january = setting_in(zone, G_DATE_JANUARY),
                       *july = setting_in(zone, G_DATE_JULY);
    return july->offset < january->offset ? july : january;
}

int julian_old_offset(const Zone *zone)
{
    return julian_old_setting(zone)->offset;
}

int64_t julian_old_local(const Zone *zone, int64_t instant)
{
    return instant < FIRST_ZONED_INSTANT && instant > INT64_MIN + G_TIME_SPAN_DAY
               ? instant + julian_old_offset(zone) * G_TIME_SPAN_SECOND
               : zone_to_local(zone, instant);
}

int64_t julian_old_instant(const Zone *zone, int64_t local)
{
    int64_t instant = zone_to_last_instant(zone, local);
    return instant < FIRST_ZONED_INSTANT ? local - julian_old_offset(zone) * G_TIME_SPAN_SECOND
                                         : instant;
}
