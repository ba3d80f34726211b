/* INSERT OVERWRITE ... IF NOT EXISTS. */
#pragma once

#include "exec/worker/runtime/runner.h"
#include "table/write_spec.h"

/* Sets *exists to whether the table has the spec's static partition, with or without rows. */
bool existing_partition(const Runner *runner, const WriteSpec *spec, bool *exists, GError **error);
