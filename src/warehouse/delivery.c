#include "warehouse/delivery.h"

#include "base/error.h"
#include "base/log.h"
#include "storage/file.h"
#include "storage/remote/work.h"
#include "store/deliveries.h"
#include "table/veil.h"

#define LEFT_OVER "A write to plain files is not settled until the next start: %s"

struct Deliveries {
    const char *staging;
    Clerk *clerk;
    Lane *lane;
    Leases *readers;
    json_t *veil;
};

struct Vigil {
    LeaseWait wait;
    BackgroundStep done;
    void *owner;
};

typedef enum {
    DELIVERY_PLANNED,
    DELIVERY_JOURNALLED,
    DELIVERY_LANDING, /* in a transaction that has not ended */
    DELIVERY_LANDED,
    DELIVERY_IN_DOUBT, /* only the journal at the next start can tell */
} DeliveryState;

struct Delivery {
    Deliveries *deliveries;
    DeliveryState state;
    char *tag;
    char *location;
    json_t *waybill;
    char *list; /* NULL unless it replaces files */

    Sponsor *sponsor;
    GError *fault;
    DeliverySettled done;
    void *owner;
};

Deliveries *deliveries_new(const char *staging, Clerk *clerk, Lane *lane)
{
    Deliveries deliveries = {staging, clerk, lane, leases_new(), veil_new()};
    return g_memdup2(&deliveries, sizeof deliveries);
}

void deliveries_free(Deliveries *deliveries)
{
    leases_free(deliveries->readers);
    json_decref(deliveries->veil);
    g_free(deliveries);
}

static char *list_path(const Deliveries *deliveries, const char *tag)
{
    return g_build_filename(deliveries->staging, tag, NULL);
}

static bool strike_out(Store *store, const char *tag, GError **error)
{
    store_begin(store);
    deliveries_strike_out(store, tag);
    return store_end(store, error);
}

/* Each is a job of its own, as a store that fails ends the job. */
static bool recover(Deliveries *deliveries, const json_t *entry, GError **error)
{
    static const RemoteJob job = {0};
    const char *tag = json_text_of(entry, "tag");
    const json_t *waybill = json_object_get(entry, "plan");
    bool has_landed = json_flag_of(entry, "has_landed");
    g_autoptr(GError) fault = NULL;
    remote_begin_job(&job);
    bool is_settled = waybill_settle(waybill, has_landed, &fault);
    remote_end_job();
    if (is_settled)
        return strike_out(clerk_store(deliveries->clerk), tag, error);
    log_warning(LEFT_OVER, fault->message);
    if (!has_landed) {
        veil_resume_write(&deliveries->veil, tag);
        return true;
    }
    g_autofree char *list = list_path(deliveries, tag);
    veil_land_write(&deliveries->veil, tag, list);
    return waybill_save_list(waybill, list, error);
}

bool deliveries_recover(Deliveries *deliveries, GError **error)
{
    Store *store = clerk_store(deliveries->clerk);
    store_begin(store);
    g_autoptr(json_t) entries = deliveries_list(store);
    bool is_sound = store_end(store, error);
    for (size_t i = 0; is_sound && i < json_array_size(entries); i++)
        is_sound = recover(deliveries, json_array_get(entries, i), error);
    return is_sound;
}

Lease *deliveries_admit_reader(Deliveries *deliveries, const GPtrArray *locations, json_t **veil)
{
    Lease *lease = leases_take(deliveries->readers);
    lease_narrow(lease, locations);
    json_decref(*veil);
    *veil = json_incref(deliveries->veil);
    return lease;
}

static void end_vigil(void *data)
{
    g_autofree Vigil *vigil = data;
    g_hash_table_unref(vigil->wait.tables);
    if (vigil->done)
        vigil->done(vigil->owner);
}

Vigil *deliveries_await_readers(Deliveries *deliveries, const char *location, BackgroundStep done,
                                void *owner)
{
    Vigil *vigil = g_new(Vigil, 1);
    *vigil = (Vigil){.wait = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              .on_free = end_vigil, .owner = vigil},
                     .owner = owner};
    g_hash_table_add(vigil->wait.tables, g_strdup(location));
    if (!leases_await(deliveries->readers, &vigil->wait)) {
        end_vigil(vigil);
        return NULL;
    }
    vigil->done = done;
    return vigil;
}

void vigil_leave(Vigil *vigil)
{
    vigil->done = NULL;
}

Delivery *delivery_begin(Deliveries *deliveries, const char *location, bool only_adds)
{
    Delivery delivery = {.deliveries = deliveries,
                         .tag = veil_begin_write(&deliveries->veil, only_adds),
                         .location = g_strdup(location),
                         .waybill = waybill_new()};
    return g_memdup2(&delivery, sizeof delivery);
}

const char *delivery_tag(const Delivery *delivery)
{
    return delivery->tag;
}

json_t *delivery_waybill(const Delivery *delivery)
{
    return delivery->waybill;
}

static void move(Delivery *delivery, DeliveryState from, DeliveryState to)
{
    g_assert(delivery->state == from);
    delivery->state = to;
}

void delivery_journal(Delivery *delivery, Store *store)
{
    move(delivery, DELIVERY_PLANNED, DELIVERY_JOURNALLED);
    deliveries_enter(store, delivery->tag, delivery->waybill);
}

bool delivery_put(Delivery *delivery, GError **error)
{
    g_assert(delivery->state == DELIVERY_JOURNALLED);
    if (waybill_replaces_any(delivery->waybill))
        delivery->list = list_path(delivery->deliveries, delivery->tag);
    return (!delivery->list || waybill_save_list(delivery->waybill, delivery->list, error)) &&
           waybill_put(delivery->waybill, error);
}

void delivery_land(Delivery *delivery, Store *store)
{
    move(delivery, DELIVERY_JOURNALLED, DELIVERY_LANDING);
    deliveries_mark_landed(store, delivery->tag);
}

void delivery_after_transaction(Delivery *delivery, const Store *store, bool failed)
{
    if (delivery->state == DELIVERY_LANDING)
        delivery->state = !failed                    ? DELIVERY_LANDED
                          : store_is_in_doubt(store) ? DELIVERY_IN_DOUBT
                                                     : DELIVERY_JOURNALLED;
}

static void on_settled(void *data)
{
    g_autofree Delivery *delivery = data;
    g_autoptr(GError) fault = delivery->fault;
    if (fault)
        log_warning(LEFT_OVER, fault->message);
    else
        veil_forget_write(&delivery->deliveries->veil, delivery->tag);
    g_free(delivery->tag);
    g_free(delivery->location);
    g_free(delivery->list);
    sponsor_unref(delivery->sponsor);
    if (delivery->done)
        delivery->done(delivery->owner, fault);
}

/* If this fails, the next start only finds nothing left to do. */
static void work_in_journal(void *data)
{
    const Delivery *delivery = data;
    if (!delivery->fault && delivery->state != DELIVERY_PLANNED)
        strike_out(clerk_store(delivery->deliveries->clerk), delivery->tag, NULL);
}

static void on_files_done(void *data)
{
    Delivery *delivery = data;
    delivery->sponsor->run(delivery->sponsor, clerk_lane(delivery->deliveries->clerk),
                           work_in_journal, on_settled, delivery);
}

static void work_on_files(void *data)
{
    Delivery *delivery = data;
    g_autoptr(json_t) waybill = g_steal_pointer(&delivery->waybill);
    if (delivery->state == DELIVERY_IN_DOUBT)
        error_set(&delivery->fault, ERR_STORAGE, "it may or may not have landed");
    else if (delivery->state != DELIVERY_PLANNED &&
             waybill_settle(waybill, delivery->state == DELIVERY_LANDED, &delivery->fault) &&
             delivery->list)
        file_remove(delivery->list, NULL);
}

static void begin_on_files(void *data)
{
    Delivery *delivery = data;
    delivery->sponsor->run(delivery->sponsor, delivery->deliveries->lane, work_on_files,
                           on_files_done, delivery);
}

void delivery_settle(Delivery *delivery, Sponsor *sponsor, DeliverySettled done, void *owner)
{
    Deliveries *deliveries = delivery->deliveries;
    bool has_landed = delivery->state == DELIVERY_LANDED;
    delivery->sponsor = sponsor_ref(sponsor);
    delivery->done = done;
    delivery->owner = owner;
    if (has_landed)
        veil_land_write(&deliveries->veil, delivery->tag, delivery->list);
    if (!has_landed || !delivery->list ||
        !deliveries_await_readers(deliveries, delivery->location, begin_on_files, delivery))
        begin_on_files(delivery);
}

void delivery_disown(Delivery *delivery)
{
    delivery->done = NULL;
}
