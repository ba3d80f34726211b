#include "wm/run/livepool.h"

#include <inttypes.h>

#include "wm/run/traffic.h"

#define WINDOW_US G_USEC_PER_SEC

typedef struct {
    GQueue waiting; /* by ticket */
    GSequenceIter *ready;
    CurbTimes curb_times;
    CurbTimes of_pool; /* when those were last brought up to date */
} Lane;

/* Queues are kept by user and engine, so that passing over a backlog costs nothing. */
typedef struct {
    int64_t running;
    int64_t waiting;
    Lane lanes[MAX_ENGINES];
} UserLine;

LivePool *livepool_new(const Pool *config, ShareNode *parent)
{
    LivePool *pool = g_new0(LivePool, 1);
    pool->config = config;
    share_init_inner(&pool->subtree, parent, config->fraction);
    pool->subtree.cap = config->max_fraction;
    share_init_inner(&pool->own, &pool->subtree, 1);
    pool->own.policy = policy_from_name(config->policy);
    pool->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int engine = 0; engine < MAX_ENGINES; engine++)
        pool->ready[engine] = g_sequence_new(NULL);
    pool->waits = g_sequence_new(NULL);
    pool->tenures = tenures_new();
    return pool;
}

void livepool_free(LivePool *pool)
{
    share_clear_inner(&pool->subtree);
    share_clear_inner(&pool->own);
    g_hash_table_unref(pool->users);
    for (int engine = 0; engine < MAX_ENGINES; engine++)
        g_sequence_free(pool->ready[engine]);
    g_sequence_free(pool->waits);
    g_array_unref(pool->tenures);
    g_free(pool);
}

static Query *first_of(const Lane *lane)
{
    return lane->waiting.head->data;
}

static int by_first_ticket(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    int64_t left = first_of(a)->ticket;
    int64_t right = first_of(b)->ticket;
    return (left > right) - (left < right);
}

static int by_start_of_wait(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Query *left = a;
    const Query *right = b;
    if (left->waiting_since != right->waiting_since)
        return left->waiting_since < right->waiting_since ? -1 : 1;
    return (left->ticket > right->ticket) - (left->ticket < right->ticket);
}

static bool user_is_at_limit(const LivePool *pool, const UserLine *line)
{
    int64_t limit = pool->config->limits[LIMIT_USER_PARALLELISM];
    return line && limit != UNSET && line->running >= limit;
}

static void time_curbs(LivePool *pool, int64_t now)
{
    int64_t us = MAX(now - pool->curbs_timed_at, 0);
    for (int engine = 0; engine < MAX_ENGINES; engine++)
        pool->curb_times[engine].us[pool->curbs[engine]] += us;
    pool->curbs_timed_at += us;
}

/* A user's queries stand at what their pool does, unless the user's own limit comes first. */
static void time_line(LivePool *pool, UserLine *line, int64_t now)
{
    time_curbs(pool, now);
    bool is_at_limit = user_is_at_limit(pool, line);
    for (int engine = 0; engine < MAX_ENGINES; engine++) {
        Lane *lane = &line->lanes[engine];
        for (Curb curb = 0; lane->waiting.length && curb < CURB_COUNT; curb++)
            lane->curb_times.us[is_at_limit ? CURB_USER_PARALLELISM : curb] +=
                pool->curb_times[engine].us[curb] - lane->of_pool.us[curb];
        lane->of_pool = pool->curb_times[engine];
    }
}

CurbTimes livepool_curb_times(LivePool *pool, const Query *query, int64_t now)
{
    UserLine *line = g_hash_table_lookup(pool->users, query->identity.user);
    time_line(pool, line, now);
    return line->lanes[query->engine].curb_times;
}

/* A line is out of `ready` while it changes, since its place there depends on its contents. */
static UserLine *open_line(LivePool *pool, const Query *query, int64_t now)
{
    UserLine *line = g_hash_table_lookup(pool->users, query->identity.user);
    if (!line) {
        line = g_new0(UserLine, 1);
        g_hash_table_insert(pool->users, g_strdup(query->identity.user), line);
    }
    time_line(pool, line, now);
    for (int engine = 0; engine < MAX_ENGINES; engine++)
        g_clear_pointer(&line->lanes[engine].ready, g_sequence_remove);
    return line;
}

static void close_line(LivePool *pool, UserLine *line, const Query *query)
{
    for (int engine = 0; engine < MAX_ENGINES; engine++) {
        Lane *lane = &line->lanes[engine];
        if (lane->waiting.length && !user_is_at_limit(pool, line))
            lane->ready =
                g_sequence_insert_sorted(pool->ready[engine], lane, by_first_ticket, NULL);
    }
    if (!line->waiting && !line->running)
        g_hash_table_remove(pool->users, query->identity.user);
}

/* New tickets are the highest, and those of paused queries are lower than any queued one's. */
static void insert_by_ticket(Lane *lane, Query *query)
{
    GList *before = query->state == QUERY_PAUSED ? lane->waiting.head : NULL;
    while (before && ((Query *)before->data)->ticket < query->ticket)
        before = before->next;
    g_queue_insert_before_link(&lane->waiting, before, &query->queue_link);
}

/* A query that came from another pool or plan keeps its own limit, and reserves that. */
static int64_t memory_needed(const LivePool *pool, const Query *query)
{
    int64_t limit =
        query->memory_limit != UNSET ? query->memory_limit : livepool_query_memory(pool);
    return limit == UNSET ? 0 : limit;
}

void livepool_add(LivePool *pool, Query *query, int cores)
{
    UserLine *line = open_line(pool, query, query->state_since);
    if (query->state == QUERY_RUNNING) {
        line->running++;
        pool->running++;
        query->memory_reserved = memory_needed(pool, query);
        pool->memory_reserved += query->memory_reserved;
        if (query_is_local(query)) {
            share_join(&query->share, &pool->own, cores, query->state_since);
            traffic_join(query);
        }
    } else {
        ++*(query->state == QUERY_PAUSED ? &pool->paused : &pool->queued);
        line->waiting++;
        g_sequence_insert_sorted(pool->waits, query, by_start_of_wait, NULL);
        insert_by_ticket(&line->lanes[query->engine], query);
    }
    close_line(pool, line, query);
    livepool_note_curbs(pool, query->state_since);
}

void livepool_remove(LivePool *pool, Query *query, int64_t now)
{
    UserLine *line = open_line(pool, query, now);
    if (query->state == QUERY_RUNNING) {
        line->running--;
        pool->running--;
        pool->memory_reserved -= query->memory_reserved;
        query->memory_reserved = 0;
        if (query_is_local(query)) {
            share_leave(&query->share);
            traffic_leave(query);
        }
    } else {
        --*(query->state == QUERY_PAUSED ? &pool->paused : &pool->queued);
        line->waiting--;
        g_sequence_remove(g_sequence_lookup(pool->waits, query, by_start_of_wait, NULL));
        g_queue_unlink(&line->lanes[query->engine].waiting, &query->queue_link);
    }
    close_line(pool, line, query);
}

Query *livepool_next_that(const LivePool *pool, bool (*may_start)(const Query *, const void *),
                          const void *data)
{
    Query *next = NULL;
    for (int engine = 0; engine < MAX_ENGINES; engine++) {
        if (pool->own_accounts[engine].hold)
            continue;
        GSequenceIter *lane = g_sequence_get_begin_iter(pool->ready[engine]);
        while (may_start && !g_sequence_iter_is_end(lane) &&
               !may_start(first_of(g_sequence_get(lane)), data))
            lane = g_sequence_iter_next(lane);
        Query *first = g_sequence_iter_is_end(lane) ? NULL : first_of(g_sequence_get(lane));
        if (first && (!next || first->ticket < next->ticket))
            next = first;
    }
    return next;
}

Query *livepool_next(const LivePool *pool)
{
    return livepool_next_that(pool, NULL, NULL);
}

int64_t livepool_longest_wait_us(const LivePool *pool, int64_t now)
{
    if (g_sequence_is_empty(pool->waits))
        return 0;
    const Query *first = g_sequence_get(g_sequence_get_begin_iter(pool->waits));
    return now - first->waiting_since;
}

bool livepool_is_held(const LivePool *pool)
{
    for (int engine = 0; engine < MAX_ENGINES; engine++)
        if (pool->own_accounts[engine].hold && !g_sequence_is_empty(pool->ready[engine]))
            return true;
    return false;
}

Blocker livepool_blocker(const LivePool *pool, const Query *query)
{
    int64_t memory = pool->config->limits[LIMIT_MEMORY];
    if (user_is_at_limit(pool, g_hash_table_lookup(pool->users, query->identity.user)))
        return BLOCKED_BY_USER_PARALLELISM;
    if (pool->running >= pool->config->parallelism)
        return BLOCKED_BY_PARALLELISM;
    /* One that was moved here with a limit above the pool's runs alone, rather than never. */
    if (memory != UNSET && pool->running &&
        memory_needed(pool, query) > memory - pool->memory_reserved)
        return BLOCKED_BY_MEMORY;
    return BLOCKED_BY_NOTHING;
}

static Curb curb_of_queue(const LivePool *pool, int engine)
{
    if (pool->running >= pool->config->parallelism)
        return pool->config->path ? CURB_PARALLELISM : CURB_UNMANAGED_PARALLELISM;
    Hold hold = pool->own_accounts[engine].hold;
    if (hold)
        return hold == HELD_BY_CAP ? CURB_CAP : CURB_FRACTION;
    const Query *next = livepool_next(pool);
    return next && livepool_blocker(pool, next) == BLOCKED_BY_MEMORY ? CURB_MEMORY : CURB_EXECUTORS;
}

void livepool_note_curbs(LivePool *pool, int64_t now)
{
    time_curbs(pool, now);
    for (int engine = 0; (pool->queued || pool->paused) && engine < MAX_ENGINES; engine++)
        pool->curbs[engine] = curb_of_queue(pool, engine);
}

char *livepool_describe_blocker(const LivePool *pool, Blocker blocker, const Query *query)
{
    const Pool *config = pool->config;
    if (!config->path)
        return g_strdup_printf("unmanaged queries are at the server's unmanaged_parallelism of "
                               "%" PRId64,
                               config->parallelism);
    if (blocker == BLOCKED_BY_USER_PARALLELISM)
        return g_strdup_printf("user %s is at the USER_PARALLELISM of %" PRId64 " in pool %s",
                               query->identity.user, config->limits[LIMIT_USER_PARALLELISM],
                               config->path);
    if (blocker == BLOCKED_BY_PARALLELISM)
        return g_strdup_printf("pool %s is at its QUERY_PARALLELISM of %" PRId64, config->path,
                               config->parallelism);
    g_autofree char *limit = units_format(UNIT_BYTES, config->limits[LIMIT_MEMORY]);
    return g_strdup_printf("pool %s has too little left of its MEMORY_LIMIT of %s", config->path,
                           limit);
}

int64_t livepool_query_memory(const LivePool *pool)
{
    const int64_t *limits = pool->config->limits;
    if (limits[LIMIT_QUERY_MEMORY] != UNSET || limits[LIMIT_MEMORY] == UNSET)
        return limits[LIMIT_QUERY_MEMORY];
    return MAX(limits[LIMIT_MEMORY] / MAX(pool->config->parallelism, 1),
               pool_limit_specs[LIMIT_QUERY_MEMORY].min);
}

static void windows_at(const LivePool *pool, int64_t now, int64_t cpu_us[2])
{
    int64_t passed = (now - pool->window_start) / WINDOW_US;
    int64_t previous = passed < 2 ? pool->window_cpu_us[passed] : 0;
    cpu_us[1] = passed ? 0 : pool->window_cpu_us[1];
    cpu_us[0] = previous;
}

void livepool_record_cpu(LivePool *pool, int64_t cpu_us, int64_t now)
{
    windows_at(pool, now, pool->window_cpu_us);
    pool->window_start = now - now % WINDOW_US;
    pool->window_cpu_us[1] += cpu_us;
}

double livepool_recent_cores(const LivePool *pool, int64_t now)
{
    int64_t cpu_us[2];
    windows_at(pool, now, cpu_us);
    double still_counts = 1 - (double)(now % WINDOW_US) / WINDOW_US;
    return ((double)cpu_us[0] * still_counts + (double)cpu_us[1]) / WINDOW_US;
}
