/* SQL that gives a stored field the shape of a table's type, member by member. */
#pragma once

#include "exec/worker/scan/stored/leaf.h"

/* The type in which the engine reads the field. */
const char *reshape_engine_type(const Conversion *conversion, const StoredField *stored);

/* `source` itself if nothing is to be done. */
const char *reshape_value(const Conversion *conversion, const StoredField *stored, Wanted wanted,
                          const char *source);

/* A name or a type in SQL's quotes, which the build owns. */
const char *reshape_quote(Build *build, const char *text, char quote);
