/*
 * Writes to folders of plain files, which have no pointer to swap. A delivery enters its waybill in
 * the journal, puts its files beside the old ones, and lands by one transaction. Then it settles:
 * the old files go, or if it did not land the new ones. After a crash the next start settles it.
 * Meanwhile each query's veil shows it only the one or the other.
 */
#pragma once

#include "base/sponsor.h"
#include "store/clerk.h"
#include "warehouse/lease.h"
#include "warehouse/waybill.h"

typedef struct Deliveries Deliveries;
typedef struct Delivery Delivery;

/* On the event loop. */

/* It borrows its arguments. */
Deliveries *deliveries_new(const char *staging, Clerk *clerk, Lane *lane);
void deliveries_free(Deliveries *deliveries);

/* Settles what the journal has, once the staging folder is empty. The clerk must have no work. */
bool deliveries_recover(Deliveries *deliveries, GError **error);

/*
 * For a job that begins now, and reads the tables at these locations. No file that *veil shows it
 * goes while it holds the lease.
 */
Lease *deliveries_admit_reader(Deliveries *deliveries, const GPtrArray *locations, json_t **veil);

/* A wait that its owner may leave. */
typedef struct Vigil Vigil;

/* NULL if no job reads the table now. Else `done` is called once those that do have ended. */
Vigil *deliveries_await_readers(Deliveries *deliveries, const char *location, BackgroundStep done,
                                void *owner);
void vigil_leave(Vigil *vigil);

Delivery *delivery_begin(Deliveries *deliveries, const char *location, bool only_adds);

/* Its fault is NULL unless files are left that the next start has to delete. */
typedef void (*DeliverySettled)(void *owner, const GError *fault);

/* Takes over the delivery, which lasts until `done`. That is never called at once. */
void delivery_settle(Delivery *delivery, Sponsor *sponsor, DeliverySettled done, void *owner);

/* `done` will not be called. */
void delivery_disown(Delivery *delivery);

/* On a thread that may wait for files. */

/* It starts the name of each of its files. */
const char *delivery_tag(const Delivery *delivery);

/* To be filled in before it is journalled. */
json_t *delivery_waybill(const Delivery *delivery);
bool delivery_put(Delivery *delivery, GError **error);

/* In transactions, which delivery_after_transaction must follow. */

void delivery_journal(Delivery *delivery, Store *store);
void delivery_land(Delivery *delivery, Store *store);
void delivery_after_transaction(Delivery *delivery, const Store *store, bool failed);
