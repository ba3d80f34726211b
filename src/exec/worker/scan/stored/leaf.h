/* SQL that turns a leaf's values, as the engine reads them, into those of a table's type. */
#pragma once

#include "exec/worker/scan/stored/wanted.h"
#include "sql/query/expr/build.h"

#define CONVERSION_MAX_SQL_BYTES (64 << 20)

typedef struct Conversion Conversion;

/* Of one column. A format may add to it. All text that is returned belongs to the build. */
struct Conversion {
    Build *build;
    const char *format;
    const char *column;

    /* The type in which the engine reads a leaf. */
    const char *(*engine_type)(const Conversion *conversion, const StoredField *leaf);

    /*
     * A leaf's dates or timestamps as they were meant. NULL, with *cause, if they cannot be known.
     * It is itself NULL if the scan gives them so.
     */
    const char *(*read_time)(const Conversion *conversion, const StoredField *leaf, Wanted wanted,
                             const char *source, const char **cause);
};

/* Whether the engine's own cast is right, and also right for the constants of a filter. */
bool leaf_casts_exactly(const StoredField *leaf, DataType type);

/* `source` itself if nothing is to be done. A value that does not fit fails the query. */
const char *leaf_convert(const Conversion *conversion, const StoredField *leaf, Wanted wanted,
                         const char *source);

/* Cuts text to a CHAR or VARCHAR of an external table. */
const char *leaf_cut(const Conversion *conversion, Wanted wanted, const char *source);

/* SQL that fails the query for any value but NULL, as `stored` cannot be read as what is wanted. */
const char *leaf_refuse(const Conversion *conversion, const StoredField *stored, Wanted wanted,
                        const char *source);
