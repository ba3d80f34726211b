/* Dates and timestamps, read and written as Impala's casts do. base/calendar.h has their units. */
#pragma once

#include "base/calendar.h"

/* A timestamp lies in the years 1400 to 9999, and a date in 1 to 9999. */
bool impala_has_timestamp(int64_t micros);
bool impala_has_date(int64_t days);

/* False unless each field is in its range. `clock` counts from midnight. */
bool impala_join_time(CalendarDay day, int64_t clock, int64_t *micros);

/* The microseconds of a fraction's digits. */
int impala_fraction(const char *digits, size_t count);

/* A date, and perhaps a whole time. A timestamp may end in Z or an offset, which is ignored. */
bool impala_parse_timestamp(const char *text, size_t length, int64_t *micros);
bool impala_parse_date(const char *text, size_t length, int32_t *days);

/* A timestamp, or a time with no date. */
bool impala_parse_clock(const char *text, size_t length, int64_t *micros);

/* A fraction has nine digits. */
void impala_append_timestamp(GString *out, int64_t micros);
