#include "exec/worker/scan/stored/julian.h"

#include "base/calendar.h"

/* From 1 March of the year 0, on the Julian calendar. */
#define DAYS_TO_1970 719470
#define DAYS_PER_YEAR 365
#define DAYS_PER_LEAP_CYCLE 1461
/* By then no zone has a change of its rules ahead of it. */
#define SETTLED_YEAR 2100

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

static int offset_in(const Zone *zone, int month)
{
    int32_t day = calendar_days((CalendarDay){SETTLED_YEAR, month, 1});
    return zone_setting_at(zone, day * G_TIME_SPAN_DAY)->offset;
}

int julian_old_offset(const Zone *zone)
{
    return MIN(offset_in(zone, G_DATE_JANUARY), offset_in(zone, G_DATE_JULY));
}

int64_t julian_old_local(const Zone *zone, int64_t instant)
{
    return instant < FIRST_ZONED_INSTANT && instant > INT64_MIN + G_TIME_SPAN_DAY
               ? instant + julian_old_offset(zone) * G_TIME_SPAN_SECOND
               : zone_to_local(zone, instant);
}
