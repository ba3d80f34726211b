/* What a session's hive.exec settings allow a statement to write. */
#pragma once

#include "exec/protocol.h"

/* Whether rows may choose among the partitions, with `given` as a WriteSpec's keys_given. */
bool limits_check_keys(const WriteLimits *limits, int given, int keys, GError **error);

bool limits_check_files(WriteLimit limit, int64_t count, GError **error);

/* Even with no setting there is a limit. */
bool limits_check_partitions(WriteLimit limit, int64_t count, GError **error);
