/*
 * Where the columns of one target come from. The analyzer gives it as a JSON object:
 *
 *   sources  each {database, name, type, in_metastore, id, session}; a path has "" for a database
 *   links    each {place, source, column, bearing}; `place` is that of the target's column, or -1
 *            for all of its rows, `source` is an index, and `column` may be null
 *   is_cut   there were more links than DERIVATION_MAX_LINKS, or it took too long to find them
 */
#pragma once

#include <stdbool.h>

#define DERIVATION_MAX_LINKS 20000
#define ALL_ROWS (-1)

#define SOURCE_TYPE_TABLE "TABLE"
#define SOURCE_TYPE_VIEW "VIEW"
#define SOURCE_TYPE_PATH "PATH"

/* How a source bears on a target. The sys database keeps the names, which are OpenLineage's. */
typedef enum {
    BEARING_IDENTITY,
    BEARING_TRANSFORMATION,
    BEARING_AGGREGATION,
    /* The rest only choose rows. */
    BEARING_SORT,
    BEARING_WINDOW,
    BEARING_GROUP_BY,
    BEARING_JOIN,
    BEARING_FILTER,
    BEARING_COUNT
} Bearing;

bool bearing_is_direct(Bearing bearing);

/* Of a source on a target, if it bears as `inner` on something that bears as `outer` on that. */
Bearing bearing_through(Bearing outer, Bearing inner);

/* DIRECT or INDIRECT. */
const char *bearing_dependency(Bearing bearing);
const char *bearing_name(Bearing bearing);

/* An unknown name reads as a filter. */
Bearing bearing_by_name(const char *name);
