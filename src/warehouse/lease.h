/* Which tables each statement may still read, and what waits for them. For the loop's thread. */
#pragma once

#include "base/background.h"

typedef struct Lease Lease;
typedef struct Leases Leases;

Leases *leases_new(void);
void leases_free(Leases *leases);

/* It holds every table until it is narrowed, but an urgent wait takes any that it has not named. */
Lease *leases_take(Leases *leases);

/* Names the tables at these locations. False if one was taken from it since it last named any. */
bool lease_name(Lease *lease, const GPtrArray *locations);
bool lease_is_narrowed(const Lease *lease);

/* From now on it holds only the tables at these locations. NULL stands for none. */
void lease_narrow(Lease *lease, const GPtrArray *locations);
void lease_release(Lease *lease);

/* Its owner keeps it until on_free. */
typedef struct {
    GHashTable *tables; /* locations */
    bool is_urgent;
    BackgroundStep on_free;
    void *owner;
    guint leases; /* those that it still waits for */
} LeaseWait;

/* Waits for the leases that hold the tables now, and no later one. With none, it is false. */
bool leases_await(Leases *leases, LeaseWait *wait);
