/*
 * Dates, timestamps and intervals as Hive reads and writes them, in the proleptic Gregorian
 * calendar. A date counts days from 1970, and a timestamp microseconds; finer digits are dropped.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/reader.h"

typedef struct {
    int year; /* 0 is 1 BC */
    int month;
    int day;
} CalendarDay;

int calendar_month_length(int year, int month);
int32_t calendar_days(CalendarDay day);
CalendarDay calendar_day(int32_t days);

/* The date on which a timestamp falls. */
int32_t calendar_date_of(int64_t micros);

/* year-month-day. What follows it is ignored, unless it is a digit. */
bool calendar_parse_date(const char *text, size_t length, int32_t *days);

/* A date, with an optional time after a space or a T. A zone after that is ignored. */
bool calendar_parse_timestamp(const char *text, size_t length, int64_t *micros);

/* The same. *zone is the text of that zone, which is empty if there is none. */
bool calendar_parse_zoned(const char *text, size_t length, int64_t *micros, Reader *zone);

/* As Hive's Timestamp.valueOf: with no zone, and with seconds unless a T comes before the time. */
bool calendar_parse_exact(const char *text, size_t length, int64_t *micros);

/* A time with no date, as microseconds since midnight. */
bool calendar_parse_clock(const char *text, size_t length, int64_t *micros);

/* As CAST does: where the time is not valid but the date is, it gives midnight. */
bool calendar_cast_timestamp(const char *text, size_t length, int64_t *micros);

/* years-months, and days hours:minutes:seconds, each with an optional sign. */
bool calendar_parse_months(const char *text, size_t length, int32_t *months);
bool calendar_parse_span(const char *text, size_t length, int64_t *micros);

void calendar_append_date(GString *out, int32_t days);
void calendar_append_timestamp(GString *out, int64_t micros);
void calendar_append_months(GString *out, int32_t months);
void calendar_append_span(GString *out, int64_t days, int64_t micros);
