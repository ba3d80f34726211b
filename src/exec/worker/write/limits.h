/* What a session's hive.exec settings allow a statement to write. */
#pragma once

#include "exec/protocol.h"
#include "table/iceberg/spec.h"

/* Whether rows may choose among the partitions, with `given` as a WriteSpec's keys_given. */
bool limits_check_keys(const WriteLimits *limits, int given, const IcebergSpec *spec,
                       GError **error);
