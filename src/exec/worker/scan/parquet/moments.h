/* SQL for a leaf's dates and timestamps. The text belongs to the build. */
#pragma once

#include "exec/worker/scan/parquet/schema.h"
#include "exec/worker/scan/parquet/writer.h"
#include "sql/query/expr/build.h"

/* A DATE or TIMESTAMP with the count of days or microseconds that is stored. */
const char *moments_decode(Build *build, const ParquetField *leaf, const Writer *writer,
                           const char *source);

/* Whether the leaf may hold times that its writer counted on the Julian calendar, or in old zones.
 */
bool moments_may_be_julian(const ParquetField *leaf, const Writer *writer);

/*
 * Turns that into the date or time that was written, and an instant into the session's local time.
 * NULL if the writer's zone is unknown.
 */
const char *moments_as_written(Build *build, const ParquetField *leaf, const Writer *writer,
                               const char *stored);
