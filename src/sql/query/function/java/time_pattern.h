/* Patterns of Java's DateTimeFormatter, as Hive 4 uses them: in US English. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/zone.h"

typedef struct TimePattern TimePattern;

typedef enum { TIME_TO_WRITE, TIME_TO_READ } TimeJob;

/* NULL, with the error, if a letter has no meaning in that job. */
TimePattern *time_pattern_new(const char *text, size_t length, TimeJob job, GError **error);
void time_pattern_free(TimePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimePattern, time_pattern_free)

/* Whether Java's older SimpleDateFormat would write the same. */
bool time_pattern_is_simple(const TimePattern *pattern);

/* It fails where the pattern wants the zone's abbreviation, and Java's is not known. */
bool time_pattern_write(const TimePattern *pattern, const Zone *zone, int64_t instant, GString *out,
                        GError **error);

/*
 * The whole text must fit, and give a whole date. A time that is not whole counts as midnight. The
 * text is a local time of `zone` unless it states an offset.
 */
bool time_pattern_read(const TimePattern *pattern, const Zone *zone, const char *text,
                       size_t length, int64_t *local);
bool time_pattern_read_instant(const TimePattern *pattern, const Zone *zone, const char *text,
                               size_t length, int64_t *instant);

/* 0 for Monday, from a name's first two or three letters or all of them; otherwise -1. */
int time_weekday_named(const char *text, size_t length);
int time_weekday_of(int32_t days);
