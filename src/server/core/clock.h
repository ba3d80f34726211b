/* A session's time zone: the server's time_zone, unless ZONE_SETTING says another. */
#pragma once

#include "base/settings.h"
#include "base/zone.h"
#include "server/core/variables.h"

/* Whether ZONE_SETTING may have this value. */
bool clock_check(const char *value, GError **error);

const Zone *clock_zone(const Variables *variables, const Settings *settings);

/* Refuses Impala's way of keeping Unix times in UTC while the session is in another zone. */
bool clock_check_query(const Variables *variables, const Zone *zone, GError **error);
