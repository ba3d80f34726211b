/*
 * Connections that can only read the sys database, for any thread but the loop's. A read sees each
 * transaction that ended before it began, and holds up none.
 */
#pragma once

#include "store/store.h"

typedef struct Readers Readers;
typedef bool (*StoreWork)(void *data, Store *store, GError **error);

Readers *readers_new(const char *state_dir);
void readers_free(Readers *readers);

/* Runs `work` on one snapshot. A failure of the store is the cause of any other, and is reported.
 */
bool readers_read(Readers *readers, StoreWork work, void *data, GError **error);

/* A snapshot keeps the log from being emptied. This ends the pauses of the reads under way. */
void readers_hurry(Readers *readers);
