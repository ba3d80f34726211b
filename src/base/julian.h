/* The old dates and times of writers that used java.util's calendar and zones. */
#pragma once

#include "base/calendar.h"
#include "base/zone.h"

#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
/* 1900, where java.util's zones start. */
#define FIRST_ZONED_INSTANT (-2208988800LL * G_USEC_PER_SEC)

static inline int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* The Gregorian day with this day's Julian name. A 29 February that it lacks is 1 March. */
int64_t julian_rename_day(int64_t days);
int64_t julian_rename_time(int64_t micros);

/* A day as java.util's calendar names it: by the Julian one before 15 October 1582. */
CalendarDay julian_day(int32_t days);

/* The reverse. A month or a day that is out of range counts on. */
int64_t julian_days(int64_t year, int64_t month, int64_t day);

/* To java.util.TimeZone, a zone had today's winter time in all the years before 1900. */
const ClockSetting *julian_old_setting(const Zone *zone);
int julian_old_offset(const Zone *zone);

/* The time that such a writer's clock showed at an instant, still on its calendar. */
int64_t julian_old_local(const Zone *zone, int64_t instant);

/* The reverse. A time that comes twice is the second. */
int64_t julian_old_instant(const Zone *zone, int64_t local);
