/* Hive's rules for a column's change of type, and the SQL that converts its values by them. */
#pragma once

#include "table/format.h"

/* Whether Hive's metastore allows the change by default. */
bool conversion_is_compatible(DataType from, DataType to);

/* Whether Hive's formats convert such values alike. */
bool conversion_is_known(DataType from, DataType to);

/* Whether the files can stay as they are. */
bool conversion_is_needless(DataType from, DataType to);

typedef struct {
    const char *column;
    DataType from;
    DataType to;
    const Format *serde; /* that the table declares */
} Conversion;

/* The new value. */
char *conversion_value(const Conversion *conversion);

/* A condition: there is an old value, and the new one is not the same. */
char *conversion_loss(const Conversion *conversion);
