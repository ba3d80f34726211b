/*
 * Time zones. An instant counts microseconds from 1970 in UTC. A local time, such as a TIMESTAMP,
 * counts them on a zone's clocks. Any thread may call these.
 */
#pragma once

#include <stdbool.h>

#include "base/tzfile.h"

/* It lasts as long as the process. */
typedef struct Zone Zone;

const Zone *zone_utc(void);

/*
 * A name from the tz database, Z, or an offset such as +02:00, +0200 or -8; otherwise NULL. A
 * name's first use reads a small file.
 */
const Zone *zone_find(const char *name);

/* The same, with the error for a name that a user wrote. */
const Zone *zone_read(const char *name, GError **error);

/* Also takes what Java's ZoneId does: an offset after UTC, GMT or UT, and PST and its kin. */
const Zone *zone_find_as_java(const char *name, size_t length);

/* What zone_find takes for it. It holds no quote. */
const char *zone_name(const Zone *zone);

const ClockSetting *zone_setting_at(const Zone *zone, int64_t instant);

/* These leave alone a time within a day of the ends of int64_t. */
int64_t zone_to_local(const Zone *zone, int64_t instant);

/* As in Java, a time that comes twice is the first, and a skipped one is read on the old clock. */
int64_t zone_to_instant(const Zone *zone, int64_t local);

/* The second of a time that comes twice. */
int64_t zone_to_last_instant(const Zone *zone, int64_t local);

/* The local time by the largest and the smallest offset in force within a day of it. */
void zone_bound_instant(const Zone *zone, int64_t local, int64_t *least, int64_t *most);

/* By g_date_time_format's `format`. NULL outside the years 1 to 9999. */
char *zone_format(const Zone *zone, int64_t instant, const char *format);

/*
 * Reads text as calendar_parse_timestamp does. *stated is the zone or offset that ends the text, or
 * NULL if none does. An unknown zone is a failure.
 */
bool zone_parse_stated(const char *text, size_t length, int64_t *local, const Zone **stated);

/* The instant that such text means, in `zone` unless it states another. */
bool zone_parse_instant(const Zone *zone, const char *text, size_t length, int64_t *instant);
