/*
 * The warehouse folder, and the deletion of tables' files, which waits until no reader can need
 * them. It belongs to the event loop's thread.
 */
#pragma once

#include "base/sponsor.h"
#include "storage/storage.h"
#include "store/clerk.h"
#include "store/strays.h"
#include "warehouse/delivery.h"
#include "warehouse/lease.h"
#include "warehouse/turn.h"

/* In the warehouse, or in the state folder if that is remote. */
#define STAGING_FOLDER ".staging"

typedef struct Warehouse Warehouse;

typedef struct {
    const char *folder;    /* empty for the default, in the state folder */
    const char *state_dir; /* this and the next are real paths */
    Storage *data_dirs;
    Clerk *clerk; /* this and the next must last until warehouse_settle */
    Lane *lane;
} WarehouseSetup;

/* Removes what a crash left, and mends what a restore did. The clerk must have no work yet. */
Warehouse *warehouse_open(const WarehouseSetup *setup, GError **error);

/* Waits for the statements that are under way, all of which must have been stopped. */
void warehouse_settle(Warehouse *warehouse);
void warehouse_free(Warehouse *warehouse);

/* Real paths, which never change. Any thread may ask. */
const char *warehouse_folder(const Warehouse *warehouse);

/* The local folder in which executors write the files that wait for a commit. */
const char *warehouse_staging(const Warehouse *warehouse);

Storage *warehouse_data_dirs(const Warehouse *warehouse);
void warehouse_set_data_dirs(Warehouse *warehouse, Storage *data_dirs);

Turns *warehouse_turns(const Warehouse *warehouse);
Deliveries *warehouse_deliveries(const Warehouse *warehouse);

/* Take it before reading a metadata pointer: no file that is freed later goes while it is held. */
Lease *warehouse_lease(Warehouse *warehouse);

/*
 * Deletes the strays, strikes them from the journal, and takes over the array. `done` may be NULL.
 * It is called when they are gone, or as soon as there are none or they must wait for a reader.
 * In the first case `notices`, which may be NULL too, gains lines about files that stay.
 */
void warehouse_discard(Warehouse *warehouse, Sponsor *sponsor, GPtrArray *strays,
                       GPtrArray *notices, BackgroundStep done, void *owner);
