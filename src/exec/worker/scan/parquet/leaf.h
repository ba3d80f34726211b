/* SQL that turns a leaf's values, as the engine reads them, into those of a table's type. */
#pragma once

#include "exec/worker/scan/parquet/wanted.h"
#include "exec/worker/scan/parquet/writer.h"
#include "sql/query/expr/build.h"

/* Of one column. All text that is returned belongs to the build. */
typedef struct {
    Build *build;
    const Writer *writer;
    const char *column;
    bool text_is_bytes;
    bool bytes_are_text; /* those that the file does not mark as anything */
} Conversion;

/* The type in which the engine reads the leaf. */
const char *leaf_engine_type(const Conversion *conversion, const StoredField *leaf);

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
