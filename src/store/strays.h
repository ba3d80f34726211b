/*
 * The journal of files to delete. A commit lists its files before it writes them, and strikes them
 * out as it swaps the pointer; so whatever is listed at start-up can go.
 */
#pragma once

#include "store/store.h"

typedef struct {
    char *path; /* a file, or a folder with all that is in it */
    char *tag;  /* unless it is empty, only the folder's files that have it in their names */
    /* The rest is not stored. */
    char *table;   /* the location of the table that had it; NULL if it was never committed */
    char *pointer; /* for the folder of a dropped table, its last metadata file; may be NULL */
} Stray;

GPtrArray *strays_new(void);
Stray *strays_append(GPtrArray *strays, const char *path, const char *tag, const char *table);

/* Call these between store_begin and store_end. */
void strays_add(Store *store, const Stray *stray);
void strays_forget(Store *store, const Stray *stray);

/* Whether a whole folder is listed that is this one, or holds it. */
bool strays_cover(Store *store, const char *folder);

/* One with no tag may have been a table's, so its `table` is its own path. */
GPtrArray *strays_list(Store *store);
