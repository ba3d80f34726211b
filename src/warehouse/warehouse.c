#include "warehouse/warehouse.h"

#include "base/error.h"
#include "base/log.h"
#include "storage/file.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "storage/remote/work.h"
#include "warehouse/restore.h"
#include "warehouse/sweep.h"

#define DEFAULT_FOLDER "warehouse"

struct Warehouse {
    char *folder;
    char *staging;
    Storage *data_dirs;
    Clerk *clerk;
    Lane *lane;
    FolderLock *lock;
    Turns *turns;
    Leases *leases;
    Deliveries *deliveries;
};

typedef struct {
    Warehouse *warehouse;
    Sponsor *sponsor;
    Sweep sweep;
    bool drops_table;
    LeaseWait wait;      /* the strays own its locations */
    BackgroundStep done; /* NULL once the owner has gone on */
    void *owner;
    GPtrArray *notices; /* the owner's */
} Discard;

/* The journal's strays, and all that is staged, are of statements that no longer run. */
static bool recover(const Warehouse *warehouse, GError **error)
{
    Store *store = clerk_store(warehouse->clerk);
    const char *staging = warehouse->staging;
    bool is_in_use = file_kind(staging) == FILE_FOLDER;
    if (!folder_make(staging, error))
        return false;
    store_begin(store);
    g_auto(Sweep) sweep = sweep_of(strays_list(store), warehouse->folder, warehouse->data_dirs);
    sweep_list_tables(&sweep, store, NULL);
    if (!store_end(store, error) || !sweep_add_staged(&sweep, staging, error))
        return false;
    static const RemoteJob job = {0};
    remote_begin_job(&job);
    sweep_run(&sweep);
    sweep_strike_out(&sweep, store);
    bool is_sound =
        restore_reconcile(store, warehouse->folder, warehouse->data_dirs, is_in_use, error);
    g_autoptr(GError) fault = NULL;
    if (remote_job_fault(&fault))
        log_warning("Remote tables are not checked or tidied at this start: %s", fault->message);
    remote_end_job();
    return is_sound && deliveries_recover(warehouse->deliveries, error);
}

/* An error gives only the cause. */
static char *make_folder(const char *path, const char *state_dir, GError **error)
{
    g_autofree char *real = folder_ensure(path, error) ? file_real_path(path, error) : NULL;
    if (!real)
        return NULL;
    if (!g_utf8_validate(real, -1, NULL))
        error_set(error, ERR_INVALID, "Its name is not UTF-8");
    else if (path_lies_in(state_dir, real))
        error_set(error, ERR_INVALID, "It may not hold the state folder");
    else
        return g_steal_pointer(&real);
    return NULL;
}

static char *find_folder(const WarehouseSetup *setup, GError **error)
{
    if (path_is_remote(setup->folder))
        return path_tidy(setup->folder);
    g_autofree char *path = *setup->folder
                                ? g_strdup(setup->folder)
                                : g_build_filename(setup->state_dir, DEFAULT_FOLDER, NULL);
    g_autoptr(GError) fault = NULL;
    char *real = make_folder(path, setup->state_dir, &fault);
    if (!real)
        error_set(error, ERR_INVALID, "warehouse_dir: %s: %s", path, fault->message);
    return real;
}

/* Two servers would clear each other's staging folders. */
static FolderLock *lock_folder(const char *folder, GError **error)
{
    FolderLock *lock = folder_lock(folder, error);
    if (!lock)
        g_prefix_error(error, "warehouse_dir: %s: ", folder);
    return lock;
}

Warehouse *warehouse_open(const WarehouseSetup *setup, GError **error)
{
    g_autofree char *folder = find_folder(setup, error);
    bool is_remote = folder && path_is_remote(folder);
    FolderLock *lock = folder && !is_remote ? lock_folder(folder, error) : NULL;
    if (!lock && !is_remote)
        return NULL;
    char *staging = g_build_filename(is_remote ? setup->state_dir : folder, STAGING_FOLDER, NULL);
    Warehouse *warehouse = g_new(Warehouse, 1);
    *warehouse = (Warehouse){
        .folder = g_steal_pointer(&folder),
        .staging = staging,
        .clerk = setup->clerk,
        .lane = setup->lane,
        .lock = lock,
        .turns = turns_new(),
        .leases = leases_new(),
        .deliveries = deliveries_new(staging, setup->clerk, setup->lane),
    };
    warehouse_set_data_dirs(warehouse, setup->data_dirs);
    if (!recover(warehouse, error))
        g_clear_pointer(&warehouse, warehouse_free);
    return warehouse;
}

/* A statement passes between the two, and so does a discard. */
void warehouse_settle(Warehouse *warehouse)
{
    do
        clerk_settle(warehouse->clerk);
    while (lane_settle(warehouse->lane));
}

void warehouse_free(Warehouse *warehouse)
{
    turns_free(warehouse->turns);
    leases_free(warehouse->leases);
    deliveries_free(warehouse->deliveries);
    g_clear_pointer(&warehouse->lock, folder_unlock);
    g_clear_pointer(&warehouse->data_dirs, storage_unref);
    g_free(warehouse->folder);
    g_free(warehouse->staging);
    g_free(warehouse);
}

const char *warehouse_folder(const Warehouse *warehouse)
{
    return warehouse->folder;
}

const char *warehouse_staging(const Warehouse *warehouse)
{
    return warehouse->staging;
}

Storage *warehouse_data_dirs(const Warehouse *warehouse)
{
    return warehouse->data_dirs;
}

void warehouse_set_data_dirs(Warehouse *warehouse, Storage *data_dirs)
{
    g_clear_pointer(&warehouse->data_dirs, storage_unref);
    warehouse->data_dirs = storage_ref(data_dirs);
}

Turns *warehouse_turns(const Warehouse *warehouse)
{
    return warehouse->turns;
}

Deliveries *warehouse_deliveries(const Warehouse *warehouse)
{
    return warehouse->deliveries;
}

Lease *warehouse_lease(Warehouse *warehouse)
{
    return leases_take(warehouse->leases);
}

static void work_in_journal(void *data)
{
    const Discard *discard = data;
    sweep_strike_out(&discard->sweep, clerk_store(discard->warehouse->clerk));
    g_ptr_array_set_size(discard->sweep.strays, 0);
}

static void release_owner(void *data)
{
    Discard *discard = data;
    BackgroundStep done = discard->done;
    discard->done = NULL;
    if (done)
        done(discard->owner);
}

static void on_struck_out(void *data)
{
    g_autofree Discard *discard = data;
    g_hash_table_unref(discard->wait.tables);
    sweep_clear(&discard->sweep);
    sponsor_unref(discard->sponsor);
    release_owner(discard);
}

/* The tables are listed only now, as one may have been laid over the files while they waited. */
static void work_on_files(void *data)
{
    Discard *discard = data;
    Sweep *sweep = &discard->sweep;
    g_autoptr(GError) error = NULL;
    if (!sweep_needs_tables(sweep) ||
        clerk_read(discard->warehouse->clerk, sweep_list_tables, sweep, &error)) {
        sweep_run(sweep);
        return;
    }
    log_warning("Files that no table needs stay until the next start: %s", error->message);
    g_ptr_array_set_size(sweep->strays, 0);
}

/* No table can be registered in a folder that the journal lists, so a DROP waits for that too. */
static void on_removed(void *data)
{
    Discard *discard = data;
    if (discard->done && discard->notices)
        g_ptr_array_extend_and_steal(discard->notices, g_steal_pointer(&discard->sweep.notices));
    discard->sponsor->run(discard->sponsor, clerk_lane(discard->warehouse->clerk), work_in_journal,
                          on_struck_out, discard);
    if (!discard->drops_table)
        release_owner(discard);
}

static void begin_removal(void *data)
{
    Discard *discard = data;
    discard->sponsor->run(discard->sponsor, discard->warehouse->lane, work_on_files, on_removed,
                          discard);
}

/* The next statement may want the folder again, so only a known reader may keep it. */
static bool frees_location(const Discard *discard, const Stray *stray)
{
    return stray->pointer && !path_lies_in(stray->path, discard->sweep.warehouse_dir);
}

void warehouse_discard(Warehouse *warehouse, Sponsor *sponsor, GPtrArray *strays,
                       GPtrArray *notices, BackgroundStep done, void *owner)
{
    if (!strays->len) {
        g_ptr_array_unref(strays);
        if (done)
            done(owner);
        return;
    }
    Discard *discard = g_new(Discard, 1);
    *discard = (Discard){.warehouse = warehouse,
                         .sponsor = sponsor_ref(sponsor),
                         .sweep = sweep_of(strays, warehouse->folder, warehouse->data_dirs),
                         .wait = {g_hash_table_new(g_str_hash, g_str_equal),
                                  .on_free = begin_removal, .owner = discard},
                         .done = done,
                         .owner = owner,
                         .notices = notices};
    for (guint i = 0; i < strays->len; i++) {
        const Stray *stray = strays->pdata[i];
        if (stray->table)
            g_hash_table_add(discard->wait.tables, stray->table);
        discard->drops_table |= stray->pointer != NULL;
        discard->wait.is_urgent |= frees_location(discard, stray);
    }
    if (leases_await(warehouse->leases, &discard->wait))
        release_owner(discard);
    else
        begin_removal(discard);
}
