/* A query's filters, put to use in choosing the files of a snapshot. */
#pragma once

#include "exec/worker/scan/iceberg/reading.h"

/* The caller clears *plan, whatever the result. */
bool narrow_plan(const Reading *reading, const IcebergSnapshot *snapshot, IcebergPlan *plan,
                 GError **error);

/* The filters that read identity partitions alone. The new array borrows them. */
GPtrArray *narrow_to_partitions(const Reading *reading);
