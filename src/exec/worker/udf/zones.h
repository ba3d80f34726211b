/* The time zone of the statement that this process is working on, and conversions between zones. */
#pragma once

#include "base/zone.h"
#include "exec/worker/udf/udf.h"

extern const Udf udf_zones[];

/* Only between statements, while no function runs. NULL is UTC. */
bool zones_set_session(const char *name, GError **error);
const Zone *zones_session(void);

/* By the session's zone. It notes if that loses the instant, so that no write moves it. */
int64_t zones_to_local(int64_t instant);

/* Text as zone_parse_stated takes it, converted in that way if it states a zone. */
bool zones_parse_local(const char *text, size_t length, int64_t *local);
