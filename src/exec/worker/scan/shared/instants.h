/* Iceberg's timestamptz holds instants, which a query sees as TIMESTAMPs of the session's zone. */
#pragma once

#include "table/iceberg/schema.h"

/*
 * `value` is SQL for the field in the query's types. These convert each instant in it, however
 * deep. They give a new string, which is `value` if there is nothing to convert.
 */
char *instants_to_local(const IcebergField *field, const char *value);
char *instants_from_local(const IcebergField *field, const char *value);
