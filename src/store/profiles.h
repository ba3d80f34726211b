/* Queries' stored profiles, and the rows of the logs that go with one. Call inside a transaction.
 */
#pragma once

#include "store/store.h"

void profiles_insert(Store *store, const char *query_id, int64_t end_time, GBytes *packed);

/* Deletes up to `most` of the oldest, for as long as all take more than that, and counts them. */
int64_t profiles_trim(Store *store, int64_t total_bytes, int64_t most);

/* That of a row of history, or NULL. */
GBytes *profiles_find(Store *store, const json_t *row);

/* The query's row of history, or NULL. It checks no rights. */
json_t *profiles_find_query(Store *store, const char *query_id);

/* Its first trigger events, oldest first. */
json_t *profiles_find_firings(Store *store, const char *query_id);
