/* The parts of a query's time, as its row of a SYS view has them. */
#pragma once

#include "base/json.h"

/* Stands for all that is no wait for a slot, in a row from before the parts were recorded. */
#define UNKNOWN_CAUSE "unknown"

/* Its whole time. */
int64_t parts_whole(const json_t *row);

/* A new array of {cause, column, label, ms}, without the parts of 0. */
json_t *parts_list(const json_t *row);

/* Completes "it spent its time ...". */
const char *parts_label(const char *cause);
