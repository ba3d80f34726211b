/* Patterns of Java's DateTimeFormatter, as Hive 4 uses them, and of Hive 3's SimpleDateFormat. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/zone.h"
#include "sql/query/function/java/time_fields.h"

typedef struct TimePattern TimePattern;

/*
 * Impala ignores text after the pattern's end, counts a missing field of the time as 0, mends no
 * day or hour, and takes a short year for one from 80 years ago to 20 ahead. The simple jobs are
 * those of SimpleDateFormat.
 */
typedef enum {
    TIME_TO_WRITE,
    TIME_TO_READ,
    TIME_TO_READ_AS_IMPALA,
    TIME_TO_WRITE_SIMPLY,
    TIME_TO_READ_SIMPLY,
} TimeJob;

/* NULL, with the error, if a letter has no meaning in that job. */
TimePattern *time_pattern_new(const char *text, size_t length, TimeJob job, GError **error);
void time_pattern_free(TimePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimePattern, time_pattern_free)

/* Whether Java's older SimpleDateFormat would write the same. */
bool time_pattern_is_simple(const TimePattern *pattern);

/* Whether its author may have meant the weekday by a u, as SimpleDateFormat does. */
bool time_pattern_has_lone_u(const TimePattern *pattern);

/* Whether it writes an offset or a name of the zone. */
bool time_pattern_shows_zone(const TimePattern *pattern);

/* It fails where the pattern wants the zone's abbreviation, and Java's is not known. */
bool time_pattern_write(const TimePattern *pattern, const Zone *zone, int64_t instant, GString *out,
                        GError **error);

/*
 * But in a simple job, the text must give a whole date. In Hive, all of it must fit, and a time
 * that is not whole counts as midnight. *micros is an instant if the text states an offset, and
 * else a local time. Text that does not fit is false with no error, but for a zone's name that only
 * Java may know.
 */
bool time_pattern_read(const TimePattern *pattern, const char *text, size_t length, int64_t *micros,
                       bool *is_instant, GError **error);
