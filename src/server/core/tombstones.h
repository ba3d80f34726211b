/* Why handles were taken from their clients, so that their next calls can be told. */
#pragma once

#include "server/core/handle.h"

typedef struct Tombstones Tombstones;

Tombstones *tombstones_new(void);
void tombstones_free(Tombstones *tombstones);

/* Past a fixed number the oldest is forgotten. */
void tombstones_add(Tombstones *tombstones, const Handle *handle, const char *reason);

/* NULL if it has none. */
const char *tombstones_find(const Tombstones *tombstones, const Handle *handle);
