/* The engine's SQL that converts between an instant, held as a TIMESTAMP in UTC, and local time. */
#pragma once

#include "base/zone.h"

/* Each gives a new string. In UTC that is `sql` itself, so filters still reach the scan. */
char *zoned_local_sql(const Zone *zone, const char *sql);
char *zoned_instant_sql(const Zone *zone, const char *sql);
