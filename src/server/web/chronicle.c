#include "server/web/chronicle.h"

#include "base/log.h"
#include "server/run/governor.h"
#include "server/web/figures.h"
#include "store/clerk.h"

#define LOOK_US ((int64_t)G_USEC_PER_SEC)
/* A minute with no query is stored only if it took this much CPU, which scrapes alone do not. */
#define NOTABLE_CPU_US (MINUTE_US / 100)
/* After a crash, the server counts as down from when it last stored its spell. */
#define HEARTBEAT_US (5 * MINUTE_US)

struct Chronicle {
    Server *server;
    Plan *plan; /* of the spell, or NULL */
    Unstored unstored;
    int64_t cpu_us;
    bool is_notable;
    int64_t looked_at; /* on the monotonic clock */
    bool is_watching;
    struct event *timer;
    struct event *heartbeat;
};

typedef struct {
    Clerk *clerk;
    Unstored unstored;
} Entry;

static const Scheduler *scheduler_of(const Chronicle *chronicle)
{
    return governor_scheduler(chronicle->server->governor);
}

static GHashTable *samples_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static PoolSample *sample_of(Chronicle *chronicle, const char *path)
{
    GHashTable *samples = chronicle->unstored.samples;
    PoolSample *sample = g_hash_table_lookup(samples, path);
    if (!sample && g_hash_table_size(samples) >= MAX_LEDGER_POOLS)
        sample = g_hash_table_lookup(samples, path = OTHER_POOLS);
    if (!sample)
        g_hash_table_insert(samples, g_strdup(path), sample = g_new0(PoolSample, 1));
    return sample;
}

void unstored_clear(Unstored *unstored)
{
    g_hash_table_unref(unstored->samples);
    json_decref(unstored->spell.pools);
}

static void write_entry(void *data)
{
    const Entry *entry = data;
    Store *store = clerk_store(entry->clerk);
    store_begin(store);
    GHashTableIter each;
    void *path = NULL;
    void *sample = NULL;
    g_hash_table_iter_init(&each, entry->unstored.samples);
    while (g_hash_table_iter_next(&each, &path, &sample))
        series_add(store, entry->unstored.minute, path, sample);
    series_keep_spell(store, &entry->unstored.spell);
    series_expire(store, entry->unstored.spell.end);
    g_autoptr(GError) error = NULL;
    if (!store_end(store, &error))
        log_error("A minute of the pools' charts is lost: %s", error->message);
}

static void entry_free(void *entry)
{
    unstored_clear(&((Entry *)entry)->unstored);
    g_free(entry);
}

static void start_afresh(Chronicle *chronicle, int64_t now)
{
    chronicle->unstored.samples = samples_new();
    chronicle->unstored.minute = now - now % MINUTE_US;
    chronicle->cpu_us = 0;
    chronicle->is_notable = false;
}

static void hand_over(Chronicle *chronicle, int64_t now)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){chronicle->server->clerk, chronicle->unstored};
    entry->unstored.spell.end = now;
    json_incref(entry->unstored.spell.pools);
    clerk_run(entry->clerk, write_entry, entry_free, entry);
    struct timeval delay = timeval_from_us(HEARTBEAT_US);
    evtimer_add(chronicle->heartbeat, &delay);
    start_afresh(chronicle, now);
}

/* Its own, or that of a pool above it. */
static json_t *tightest_cap(const LivePool *pool)
{
    double cap = UNSET;
    for (; pool; pool = pool->parent)
        if (pool->config->max_fraction != UNSET &&
            (cap == UNSET || pool->config->max_fraction < cap))
            cap = pool->config->max_fraction;
    return cap == UNSET ? json_null() : json_real(cap);
}

static const char *path_of(const LivePool *pool)
{
    return pool->config->path ? pool->config->path : UNMANAGED_POOL;
}

static void begin_spell(Chronicle *chronicle, int64_t now)
{
    const Scheduler *scheduler = scheduler_of(chronicle);
    const GPtrArray *pools = scheduler_pools(scheduler);
    json_t *shares = json_object();
    for (guint i = 0; i < pools->len; i++) {
        const LivePool *pool = pools->pdata[i];
        json_object_set_new(shares, path_of(pool),
                            json_pack("[fo]", pool->own_share, tightest_cap(pool)));
    }
    json_decref(chronicle->unstored.spell.pools);
    chronicle->unstored.spell = (Spell){now, now, scheduler_capacity(scheduler)->cores, shares};
    plan_unref(chronicle->plan);
    chronicle->plan = plan_ref((Plan *)scheduler_plan(scheduler));
    hand_over(chronicle, now);
}

void chronicle_review(Chronicle *chronicle)
{
    int64_t now = g_get_real_time();
    if (chronicle->plan != scheduler_plan(scheduler_of(chronicle))) {
        hand_over(chronicle, now);
        begin_spell(chronicle, now);
    }
    if (now - now % MINUTE_US == chronicle->unstored.minute)
        return;
    if (chronicle->is_notable) {
        hand_over(chronicle, now);
    } else {
        g_hash_table_unref(chronicle->unstored.samples);
        start_afresh(chronicle, now);
    }
}

/* Counts what runs and waits now as having done so for `ms`. False if nothing does. */
static bool look(Chronicle *chronicle, int64_t ms)
{
    bool is_busy = false;
    const GPtrArray *pools = scheduler_pools(scheduler_of(chronicle));
    for (guint i = 0; i < pools->len; i++) {
        const LivePool *pool = pools->pdata[i];
        int64_t queued = pool->queued + pool->paused;
        if (!pool->running && !queued)
            continue;
        PoolSample *sample = sample_of(chronicle, path_of(pool));
        sample->running_ms += pool->running * ms;
        sample->queued_ms += queued * ms;
        sample->peak_running = MAX(sample->peak_running, pool->running);
        sample->peak_queued = MAX(sample->peak_queued, queued);
        chronicle->is_notable = is_busy = true;
    }
    return is_busy;
}

static void set_timer(Chronicle *chronicle)
{
    int64_t left = chronicle->unstored.minute + MINUTE_US - g_get_real_time();
    struct timeval delay = timeval_from_us(chronicle->is_watching ? LOOK_US : left);
    if (chronicle->is_notable)
        evtimer_add(chronicle->timer, &delay);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Chronicle *chronicle = data;
    int64_t now = g_get_monotonic_time();
    chronicle_review(chronicle);
    chronicle->is_watching =
        look(chronicle, chronicle->is_watching ? (now - chronicle->looked_at) / 1000 : 0);
    chronicle->looked_at = now;
    set_timer(chronicle);
}

static void on_heartbeat(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    chronicle_review(data);
    hand_over(data, g_get_real_time());
}

static void keep_watch(Chronicle *chronicle)
{
    if (chronicle->is_watching)
        return;
    chronicle->is_watching = look(chronicle, 0);
    if (chronicle->is_watching)
        chronicle->looked_at = g_get_monotonic_time();
    if (chronicle->is_watching || !evtimer_pending(chronicle->timer, NULL))
        set_timer(chronicle);
}

void chronicle_count_cpu(Chronicle *chronicle, const char *path, int64_t cpu_us)
{
    chronicle_review(chronicle);
    sample_of(chronicle, path)->cpu_us += cpu_us;
    chronicle->cpu_us += cpu_us;
    chronicle->is_notable |= chronicle->cpu_us >= NOTABLE_CPU_US;
    keep_watch(chronicle);
}

void chronicle_count_query(Chronicle *chronicle, const char *path, const json_t *row)
{
    chronicle_review(chronicle);
    PoolSample *sample = sample_of(chronicle, path);
    int64_t queue_ms = json_integer_of(row, "queue_ms");
    sample->ended++;
    sample->wait_ms += queue_ms;
    sample->max_wait_ms = MAX(sample->max_wait_ms, queue_ms);
    if (json_text_is(row, "state", query_state_names[QUERY_FINISHED]))
        sample_count_duration(sample, queue_ms + json_integer_of(row, "execution_ms"));
    chronicle->is_notable = true;
    keep_watch(chronicle);
}

static void copy_sample(void *path, void *sample, void *copies)
{
    g_hash_table_insert(copies, g_strdup(path), g_memdup2(sample, sizeof(PoolSample)));
}

Unstored chronicle_unstored(Chronicle *chronicle)
{
    Unstored copy = chronicle->unstored;
    copy.samples = samples_new();
    g_hash_table_foreach(chronicle->unstored.samples, copy_sample, copy.samples);
    copy.spell.end = g_get_real_time();
    copy.spell.pools = NULL;
    return copy;
}

Chronicle *chronicle_new(Server *server)
{
    Chronicle *chronicle = g_new(Chronicle, 1);
    *chronicle = (Chronicle){server, .timer = evtimer_new(server->loop, on_timer, chronicle),
                             .heartbeat = evtimer_new(server->loop, on_heartbeat, chronicle)};
    int64_t now = g_get_real_time();
    start_afresh(chronicle, now);
    begin_spell(chronicle, now);
    return chronicle;
}

void chronicle_free(Chronicle *chronicle)
{
    hand_over(chronicle, g_get_real_time());
    unstored_clear(&chronicle->unstored);
    plan_unref(chronicle->plan);
    event_free(chronicle->timer);
    event_free(chronicle->heartbeat);
    g_free(chronicle);
}
