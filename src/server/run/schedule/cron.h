/* Five-field cron expressions in a time zone. Times are microseconds since 1970. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Cron Cron;

/* Reads the zone's file, so it may block. Refuses an expression that no date matches. */
Cron *cron_parse(const char *expression, const char *time_zone, GError **error);
void cron_free(Cron *cron);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cron, cron_free)

/*
 * The first firing after `time`, and the last one up to it. A time of day that the clocks skip
 * fires as they jump. One that they repeat fires the first time only, unless every hour matches.
 */
int64_t cron_next(const Cron *cron, int64_t time);
int64_t cron_latest(const Cron *cron, int64_t time);

/* Such as "Mon 2027-01-04 20:00 CET". */
char *cron_format_time(const Cron *cron, int64_t time);
