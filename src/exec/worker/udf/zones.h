/* The time zone of the statement that this process is working on, and conversions between zones. */
#pragma once

#include "base/zone.h"
#include "exec/worker/udf/udf.h"

extern const Udf udf_zones[];

/* Only between statements, while no function runs. NULL is UTC. */
bool zones_set_session(const char *name, GError **error);
const Zone *zones_session(void);
