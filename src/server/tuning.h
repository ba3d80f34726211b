/* What becomes of the settings that scripts for Hive and Impala are full of. Names are folded. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ENGINE_SETTING "hive.execution.engine"
#define ZONE_SETTING "hive.local.time.zone"
#define PROGRESS_SETTING "hive.server2.in.place.progress"

typedef enum { TUNING_UNKNOWN, TUNING_IGNORED, TUNING_HONOURED } Tuning;

Tuning tuning_of(const char *name);

/* Refuses a value that would change an answer or set a limit there, and does not here. */
bool tuning_check(const char *name, const char *value, GError **error);

/* The settings that limit a query's time. It ends with NULL. */
extern const char *const tuning_timeouts[];

/* The value of one of those, which has passed tuning_check. 0 is no limit. */
int64_t tuning_seconds(const char *value);
