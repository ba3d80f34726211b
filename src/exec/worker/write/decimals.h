/*
 * Iceberg wants a decimal of more than 18 digits in the fewest bytes that hold it, and the engine
 * always takes 16. So a file with such a column is copied, with that column's pages made anew.
 */
#pragma once

#include "table/iceberg/datafile.h"

/* `fields` are the file's columns (IcebergField). Its sizes and the counters follow the change. */
bool decimals_narrow(IcebergFile *file, const GPtrArray *fields, GError **error);
