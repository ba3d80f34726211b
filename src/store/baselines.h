/*
 * Each fingerprint's running figures: of all its runs, for administrators, and of each user's.
 * A run is compared only with its own user's, as that user may read the outcome. Call inside a
 * transaction.
 */
#pragma once

#include "base/json.h"
#include "store/store.h"

/* A row of history comes with this member, which is no column of it. */
#define NORMALIZED_TEXT "normalized_text"
#define MAX_NORMALIZED_TEXT 2048

/* It ends in a hidden column, the audience of the row. */
#define BASELINES_VIEW "wm_fingerprints"

#define MAX_BASELINES 20000

/* The audience of the figures of all users' runs. No user's folded name is this. */
#define ADMINISTRATORS "ALL"

/*
 * Before a row goes into history: gives it its BASELINE_ columns, takes its NORMALIZED_TEXT, and
 * counts its run. Returns whether that made a new baseline.
 */
bool baselines_count(Store *store, json_t *row);

/* Drops some of the least used, if there are more than MAX_BASELINES. */
void baselines_trim(Store *store);

/* Deletes up to `most` whose last run was before a time, and counts them. */
int64_t baselines_expire(Store *store, int64_t before, int64_t most);

/*
 * A profile's section, for a whole row of history or one of SYS.WM_QUERIES. NULL if it has no
 * fingerprint.
 */
json_t *baselines_section(Store *store, const json_t *row);
