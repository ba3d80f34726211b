/* What a session's hive.exec settings allow a statement to write. */
#pragma once

#include "base/json.h"
#include "table/iceberg/spec.h"

typedef struct {
    int64_t most;
    const char *setting; /* that says so, or NULL where there is no limit */
} Limit;

/* `order` is the request's `write`, from which it borrows. write_limits.h has the names. */
Limit limit_of(const json_t *order, const char *what);

/* Whether the statement may leave it to its rows to choose among the spec's partitions. */
bool limits_check_keys(const json_t *order, const IcebergSpec *spec, GError **error);
