/*
 * Searches every text of a sys database for values, a batch at a time. It masks them in the logs,
 * and reports those that lie elsewhere.
 */
#pragma once

#include "base/json.h"
#include "base/needle.h"
#include "store/store.h"

typedef struct Scrub Scrub;

typedef bool (*ProfileTest)(Needle *needle, GBytes *packed);

/* `file` is NULL for the server's own. Its findings go into `report`, as scrub_count puts them. */
Scrub *scrub_new(Needle *needle, ProfileTest is_in_profile, const char *file, json_t *report);
void scrub_free(Scrub *scrub);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scrub, scrub_free)

/* In a transaction that reads. */
void scrub_search(Scrub *scrub, Store *store);

/* If the batch has rows to change, that is done in one that writes, before the next search. */
bool scrub_has_found(const Scrub *scrub);
void scrub_rewrite(Scrub *scrub, Store *store);

bool scrub_is_done(const Scrub *scrub);

/* All of it, and then the free space, for a copy that no server uses. */
bool scrub_copy(Scrub *scrub, const char *path, GError **error);

/* Adds to a member of `report`, which has these four keys. `object` may be NULL. */
void scrub_count(json_t *report, const char *outcome, const char *place, const char *object,
                 int64_t count);

#define SCRUB_ERASED "SCRUBBED"
#define SCRUB_LEFT "LEFT"
