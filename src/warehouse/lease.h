/* Which tables each statement may still read, and what waits for them. For the loop's thread. */
#pragma once

#include "base/background.h"

typedef struct Lease Lease;
typedef struct Leases Leases;

Leases *leases_new(void);
void leases_free(Leases *leases);

/* It holds every table, until it is narrowed. */
Lease *leases_take(Leases *leases);

/* From now on it holds only the tables at these locations. NULL stands for none. */
void lease_narrow(Lease *lease, const GPtrArray *locations);
void lease_release(Lease *lease);

/* Its owner keeps it until on_free. */
typedef struct {
    GHashTable *tables;       /* locations */
    BackgroundStep on_reader; /* each time that a lease is narrowed, and still holds one */
    BackgroundStep on_free;
    void *owner;
    guint leases; /* those that it still waits for */
} LeaseWait;

typedef enum {
    HELD_BY_NONE,
    HELD_PERHAPS, /* only by leases that are not yet narrowed */
    HELD_BY_READER,
} Held;

/* Waits for the leases that hold the tables now, and no later one. With none, it calls nothing. */
Held leases_await(Leases *leases, LeaseWait *wait);
