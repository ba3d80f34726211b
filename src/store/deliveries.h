/* The journal of writes to folders of plain files. Call these between store_begin and store_end. */
#pragma once

#include "store/store.h"

void deliveries_enter(Store *store, const char *tag, const json_t *plan);
void deliveries_mark_landed(Store *store, const char *tag);
void deliveries_strike_out(Store *store, const char *tag);

/* A new array with each one's `tag`, `has_landed` and `plan`, the oldest first. */
json_t *deliveries_list(Store *store);
