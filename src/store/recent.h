/* The newest firings, each with its query's statement. Call inside a transaction. */
#pragma once

#include "base/json.h"
#include "store/store.h"

/* `owner` is a folded name, whose rows are sought among the newest 10,000, or NULL for anyone. */
json_t *recent_firings(Store *store, const char *owner, size_t limit);
