#include "server/lifecycle.h"

#include <errno.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/log.h"
#include "base/pace.h"
#include "base/redact.h"
#include "exec/cluster.h"
#include "exec/machine.h"
#include "exec/scratch.h"
#include "metastore/settings.h"
#include "server/core/auth/gate.h"
#include "server/core/auth/handshake.h"
#include "server/core/auth/keeper.h"
#include "server/core/auth/negotiation.h"
#include "server/core/auth/outbound.h"
#include "server/core/auth/roster.h"
#include "server/core/auth/secrets.h"
#include "server/core/auth/tls.h"
#include "server/core/auth/tokens.h"
#include "server/core/defaults.h"
#include "server/core/history.h"
#include "server/core/openlineage/herald.h"
#include "server/core/session.h"
#include "server/core/temporaries.h"
#include "server/run/governor.h"
#include "server/run/memo.h"
#include "server/run/schedule/timetable.h"
#include "server/run/task.h"
#include "server/web/web.h"
#include "server/wire/listener.h"
#include "storage/headroom.h"
#include "storage/remote/stores.h"
#include "store/clerk.h"
#include "store/policies.h"
#include "warehouse/warehouse.h"
#include "wm/plan/validate.h"

#define MOST_PACED_THREADS 128
#define LOOKUP_THREADS 2
#define DEFAULT_MEMORY_PERCENT 80
/* A reserved process may use this part of memory_limit, within bounds. */
#define RESERVED_MEMORY_DIVISOR 16
#define MIN_RESERVED_MEMORY (256 * MIB)
#define MAX_RESERVED_MEMORY (2 * GIB)

static Capacity capacity_of(const Server *server)
{
    const Settings *settings = server->settings;
    Capacity capacity = {
        .cores = engine_cores(server->engine),
        .can_pause = true,
        .max_executors = server->quotas.executors,
        .unmanaged_parallelism = settings->unmanaged_parallelism,
        .max_queued_queries = settings->max_queued_queries,
        .reserved_percent = settings->reserved_percent,
        .memory_limit = settings->memory_limit,
        .spill_limit = settings->spill_limit,
        .remote_cores[ENGINE_REMOTE] = (int)settings->trino_cores,
    };
    if (!capacity.memory_limit)
        capacity.memory_limit = machine_memory() / 100 * DEFAULT_MEMORY_PERCENT;
    return capacity;
}

/* To drop the plan would leave every query unmanaged, which is the greater harm. */
static void warn_if_invalid(const Plan *active, PlanHost host)
{
    if (!active)
        return;
    g_autoptr(Validation) validation = validate_plan(active, host);
    for (guint i = 0; i < validation->errors->len; i++)
        log_warning("The active resource plan %s no longer validates, and is still enforced: %s",
                    active->name, (char *)validation->errors->pdata[i]);
}

static void apply_settings(Server *server)
{
    const Settings *settings = server->settings;
    Capacity capacity = capacity_of(server);
    int64_t reserve =
        *settings->admins ? quota_reserve(&(Quota){.total = capacity.max_executors}) : 0;
    EngineSettings engine = {
        .data_dirs = storage_roots(server->data_dirs),
        .warehouse_dir = warehouse_folder(server->warehouse),
        .staging_dir = warehouse_staging(server->warehouse),
        .stores = server->stores,
        .metastore = server->metastore,
        .max_executors = capacity.max_executors + reserve,
        .warm_executors = settings->warm_executors,
        .idle_priority = g_str_equal(settings->executor_priority, "idle"),
        .reserved_timeout_ms = settings->system_query_timeout,
        .reserved_memory = CLAMP(capacity.memory_limit / RESERVED_MEMORY_DIVISOR,
                                 MIN_RESERVED_MEMORY, MAX_RESERVED_MEMORY),
        .cluster = server->cluster,
    };
    metastore_configure(server->metastore, server->data_dirs);
    engine_configure(server->engine, &engine);
    warehouse_set_data_dirs(server->warehouse, server->data_dirs);
    governor_set_capacity(server->governor, capacity);
    governor_follow_disk(server->governor, settings->spill_limit ? NULL : server->scratch_dir);
    warn_if_invalid(scheduler_plan(governor_scheduler(server->governor)), task_plan_host(server));
    history_configure(server->history, settings);
    sessions_review(server->sessions);
    spool_space_configure(server->spool_space, settings);
}

static bool open_warehouse(Server *server, GError **error)
{
    WarehouseSetup setup = {server->settings->warehouse_dir, server->state_dir, server->data_dirs,
                            server->clerk, server->lane};
    server->warehouse = warehouse_open(&setup, error);
    if (!server->warehouse)
        return false;
    server->headroom = headroom_new(
        (const char *[]){server->state_dir, warehouse_staging(server->warehouse), NULL});
    return true;
}

/* Without it they would hold for nobody. */
static bool check_policies(const Server *server, const Settings *settings, GError **error)
{
    if (g_str_equal(settings->authorization, "on"))
        return true;
    g_autoptr(Store) store = store_open_reader(server->state_dir, error);
    if (!store)
        return false;
    store_begin(store);
    bool exist = policies_exist(store);
    if (!store_end(store, error))
        return false;
    if (!exist)
        return true;
    error_set(error, ERR_WRONG_STATE,
              "There are row filters or column masks, which need authorization=on");
    return error_hint(error, "SHOW POLICIES lists them. Drop them before turning it off.");
}

static bool open_state(Server *server, const char *state_dir, GError **error)
{
    if (g_mkdir_with_parents(state_dir, 0700) != 0 ||
        !(server->state_dir = realpath(state_dir, NULL)))
        return error_set(error, ERR_STORAGE, "Cannot create the state folder %s: %s", state_dir,
                         g_strerror(errno));
    if (!outbound_check(server->settings, error) ||
        !(server->stores = stores_describe(server->settings, server->state_dir, error)) ||
        !(server->metastore = metastore_describe(server->settings, error)))
        return false;
    stores_configure(server->stores);
    outbound_configure(server);
    /* The clerk takes the folder's lock, so it must come before anything there is cleared. */
    return (server->data_dirs =
                storage_of_data_dirs(server->settings->data_dirs, server->state_dir, error)) &&
           (server->clerk = clerk_new(server->loop, server->state_dir, error)) &&
           check_policies(server, server->settings, error) &&
           (server->scratch_dir = scratch_prepare(server->state_dir, error)) &&
           temporaries_clear(server, error) && open_warehouse(server, error);
}

static double share_of_pool(void *data, const char *path)
{
    const Scheduler *scheduler = governor_scheduler(((Server *)data)->governor);
    if (!scheduler_plan(scheduler))
        return -1;
    const GPtrArray *pools = scheduler_pools(scheduler);
    for (guint i = 0; path && i < pools->len; i++)
        if (g_strcmp0(((LivePool *)pools->pdata[i])->config->path, path) == 0)
            return ((LivePool *)pools->pdata[i])->own_share;
    return 0;
}

static void charge_pool(void *server, const char *path, int64_t cpu_us)
{
    governor_charge_pool(((Server *)server)->governor, path, cpu_us);
}

static bool start_parts(Server *server, GError **error)
{
    server->engine =
        engine_new(server->loop, server->disk, server->state_dir, server->scratch_dir, error);
    g_autoptr(Receiver) receiver = NULL;
    if (!server->engine || !cluster_load(server->settings, &server->cluster, error) ||
        !receiver_load(server->settings, &receiver, error))
        return false;
    herald_configure(server->herald, receiver);
    server->spool_space = spool_space_new(server->loop, server->scratch_dir,
                                          (SpoolPools){share_of_pool, charge_pool, server});
    server->handshakes = handshakes_new(server->loop, engine_cores(server->engine));
    server->history = history_new(server->loop, server->clerk);
    quotas_configure(&server->quotas, server->settings, engine_cores(server->engine));
    server->governor = governor_new(server->loop, capacity_of(server));
    engine_on_cost(server->engine, charge_pool, server);
    g_autoptr(Plan) active = clerk_copy_active_plan(server->clerk);
    if (active)
        governor_activate(server->governor, active);
    /* It uses the store on this thread, so it comes before history gives the clerk any work. */
    if (!(server->timetable = timetable_new(server, error)))
        return false;
    apply_settings(server);
    return secrets_load(server, server->settings, server->data_dirs, error) &&
           web_start(server, error) && (server->listener = listener_new(server, error));
}

Server *server_start(struct event_base *loop, const char *state_dir, Settings *settings,
                     GError **error)
{
    Server *server = g_new(Server, 1);
    *server = (Server){
        .loop = loop,
        .settings = settings,
        .disk = background_new(loop, 1),
        .lookups = background_new(loop, LOOKUP_THREADS),
        .lane =
            lane_new(loop, MOST_PACED_THREADS, g_str_equal(settings->executor_priority, "idle")),
        .sessions = sessions_new(),
        .memo = memo_new(),
        .herald = herald_new(),
    };
    RedactRules *rules = redact_rules_load(settings->redaction_rules, error);
    bool has_rules = rules != NULL;
    redact_use(rules);
    if (has_rules && (server->defaults = defaults_load(settings, error)) &&
        open_state(server, state_dir, error) && start_parts(server, error))
        return server;
    server_stop(server);
    return NULL;
}

bool server_reload(Server *server, Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) fixed = settings_keep_fixed(settings, server->settings);
    g_autoptr(RedactRules) rules = redact_rules_load(settings->redaction_rules, error);
    g_autoptr(Defaults) defaults = rules ? defaults_load(settings, error) : NULL;
    g_autofree char *stores = defaults ? stores_describe(settings, server->state_dir, error) : NULL;
    g_autofree char *metastore = stores ? metastore_describe(settings, error) : NULL;
    Storage *data_dirs =
        metastore ? storage_of_data_dirs(settings->data_dirs, server->state_dir, error) : NULL;
    g_autoptr(Cluster) cluster = NULL;
    g_autoptr(Receiver) receiver = NULL;
    if (!data_dirs || !outbound_check(settings, error) ||
        !check_policies(server, settings, error) || !cluster_load(settings, &cluster, error) ||
        !receiver_load(settings, &receiver, error) ||
        !secrets_load(server, settings, data_dirs, error)) {
        g_clear_pointer(&data_dirs, storage_unref);
        settings_free(settings);
        return false;
    }
    for (guint i = 0; i < fixed->len; i++)
        log_warning("The change to %s takes effect at the next start", (char *)fixed->pdata[i]);
    settings_free(server->settings);
    server->settings = settings;
    redact_use(g_steal_pointer(&rules));
    defaults_free(server->defaults);
    server->defaults = g_steal_pointer(&defaults);
    g_clear_pointer(&server->data_dirs, storage_unref);
    server->data_dirs = data_dirs;
    g_free(server->stores);
    server->stores = g_steal_pointer(&stores);
    stores_configure(server->stores);
    outbound_configure(server);
    if (!g_str_equal(metastore, server->metastore)) {
        memo_free(server->memo);
        server->memo = memo_new();
    }
    g_free(server->metastore);
    server->metastore = g_steal_pointer(&metastore);
    cluster_unref(server->cluster);
    server->cluster = g_steal_pointer(&cluster);
    herald_configure(server->herald, receiver);
    quotas_configure(&server->quotas, settings, engine_cores(server->engine));
    apply_settings(server);
    return true;
}

/* Each part goes before those that it uses. A start that failed has only some of them. */
void server_stop(Server *server)
{
    if (server->governor)
        governor_kill_all(server->governor);
    if (server->listener)
        engine_settle(server->engine);
    /* One more turn answers the calls that waited on those queries. */
    if (server->listener)
        event_base_loop(server->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    g_clear_pointer(&server->listener, listener_free);
    g_clear_pointer(&server->handshakes, handshakes_free);
    web_stop(server);
    g_clear_pointer(&server->negotiator, negotiator_free);
    g_clear_pointer(&server->gate, gate_free);
    g_clear_pointer(&server->tokens, tokens_free);
    g_clear_pointer(&server->tls, tls_free);
    sessions_free(server->sessions);
    g_clear_pointer(&server->defaults, defaults_free);
    g_clear_pointer(&server->roster, roster_free);
    directory_unref(server->directory);
    background_free(server->lookups);
    if (server->warehouse)
        warehouse_settle(server->warehouse);
    lane_free(server->lane);
    if (server->history)
        history_close(server->history);
    /* Its processes read the sys database, and only the last to close that can fold its log in. */
    g_clear_pointer(&server->engine, engine_free);
    g_clear_pointer(&server->clerk, clerk_free);
    g_clear_pointer(&server->timetable, timetable_free);
    g_clear_pointer(&server->spool_space, spool_space_free);
    g_clear_pointer(&server->governor, governor_free);
    g_clear_pointer(&server->history, history_free);
    g_clear_pointer(&server->warehouse, warehouse_free);
    g_clear_pointer(&server->headroom, headroom_free);
    herald_free(server->herald);
    memo_free(server->memo);
    cluster_unref(server->cluster);
    background_free(server->disk);
    g_clear_pointer(&server->keeper, keeper_free);
    quotas_clear(&server->quotas);
    settings_free(server->settings);
    g_free(server->state_dir);
    g_free(server->scratch_dir);
    metastore_configure("", NULL);
    redact_use(NULL);
    g_free(server->metastore);
    g_free(server->stores);
    g_clear_pointer(&server->data_dirs, storage_unref);
    g_free(server);
}
