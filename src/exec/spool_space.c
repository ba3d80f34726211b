#include "exec/spool_space.h"

#include <time.h>

#define DISK_THREADS 4
#define DIVIDED_FRACTION 0.5
#define LEAST_OVERDRAFT (32 * MIB)

typedef struct {
    SpoolPart *part;
    BackgroundStep work;
    BackgroundStep done;
    void *job;
    int64_t cpu_us;
} Chore;

struct SpoolPart {
    SpoolSpace *space;
    char *path; /* empty for unmanaged queries */
    Quota quotas[SPOOL_MEDIUM_COUNT];
    GQueue chores; /* the first is under way */
};

SpoolSpace *spool_space_new(struct event_base *loop, const char *folder, SpoolPools pools)
{
    SpoolSpace *space = g_new(SpoolSpace, 1);
    *space = (SpoolSpace){
        .folder = folder,
        .pools = pools,
        .totals = {{"spool_total_memory", UNIT_BYTES}, {"spool_total_disk", UNIT_BYTES}},
        .threads = background_new(loop, DISK_THREADS),
        .parts = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return space;
}

void spool_space_configure(SpoolSpace *space, const Settings *settings)
{
    space->query_limit[SPOOL_MEMORY] = settings->spool_query_memory;
    space->query_limit[SPOOL_DISK] = settings->spool_query_disk;
    space->totals[SPOOL_MEMORY].total = settings->spool_total_memory;
    space->totals[SPOOL_DISK].total = settings->spool_total_disk;
    space->overdraft.total = MAX(settings->spool_total_memory / 2, LEAST_OVERDRAFT);
    space->totals[SPOOL_MEMORY].reserved_percent = settings->reserved_percent;
    space->totals[SPOOL_DISK].reserved_percent = settings->reserved_percent;
    space->overdraft.reserved_percent = settings->reserved_percent;
}

void spool_space_free(SpoolSpace *space)
{
    background_free(space->threads);
    g_hash_table_unref(space->parts);
    for (int medium = 0; medium < SPOOL_MEDIUM_COUNT; medium++)
        quota_clear(&space->totals[medium]);
    quota_clear(&space->overdraft);
    g_free(space);
}

SpoolPart *spool_part_of(SpoolSpace *space, const char *pool)
{
    SpoolPart *part = g_hash_table_lookup(space->parts, pool ? pool : "");
    if (part)
        return spool_part_ref(part);
    part = g_rc_box_new(SpoolPart);
    *part = (SpoolPart){.space = space, .path = g_strdup(pool ? pool : "")};
    g_hash_table_insert(space->parts, part->path, part);
    return part;
}

SpoolPart *spool_part_ref(SpoolPart *part)
{
    return g_rc_box_acquire(part);
}

static void part_clear(void *data)
{
    SpoolPart *part = data;
    g_hash_table_remove(part->space->parts, part->path);
    for (int medium = 0; medium < SPOOL_MEDIUM_COUNT; medium++)
        quota_clear(&part->quotas[medium]);
    g_free(part->path);
}

void spool_part_unref(SpoolPart *part)
{
    g_rc_box_release_full(part, part_clear);
}

static const char *pool_of(const SpoolPart *part)
{
    return *part->path ? part->path : NULL;
}

static double share_of(const SpoolPart *part)
{
    const SpoolPools *pools = &part->space->pools;
    return pools->share_of(pools->owner, pool_of(part));
}

/* Its own part, and what the other pools have left of the open one. */
static int64_t limit_of(const SpoolPart *part, SpoolMedium medium)
{
    int64_t total = part->space->totals[medium].total;
    double share = share_of(part);
    if (share < 0)
        return total;
    double divided = (double)total * DIVIDED_FRACTION;
    double open = (double)total - divided;
    GHashTableIter parts;
    void *value = NULL;
    for (g_hash_table_iter_init(&parts, part->space->parts);
         g_hash_table_iter_next(&parts, NULL, &value);) {
        const SpoolPart *other = value;
        double past_its_own = (double)other->quotas[medium].used - divided * share_of(other);
        if (other != part && past_its_own > 0)
            open -= past_its_own;
    }
    return (int64_t)(divided * share + MAX(open, 0));
}

bool spool_part_has_room(SpoolPart *part, SpoolMedium medium, Holder holder, int64_t bytes)
{
    const Quota *total = &part->space->totals[medium];
    if (quota_judge(total, holder, bytes) != QUOTA_ALLOWED)
        return false;
    Quota *quota = &part->quotas[medium];
    quota->total = limit_of(part, medium);
    quota->reserved_percent = total->reserved_percent;
    return quota_judge(quota, holder, bytes) == QUOTA_ALLOWED;
}

void spool_part_add(SpoolPart *part, SpoolMedium medium, const char *user, int64_t bytes)
{
    quota_add(&part->quotas[medium], user, bytes);
    quota_add(&part->space->totals[medium], user, bytes);
}

static int64_t thread_cpu_us(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

static void do_chore(void *data)
{
    Chore *chore = data;
    int64_t before = thread_cpu_us();
    chore->work(chore->job);
    chore->cpu_us = thread_cpu_us() - before;
}

static void on_chore_done(void *data)
{
    g_autofree Chore *chore = data;
    SpoolPart *part = chore->part;
    const SpoolSpace *space = part->space;
    g_queue_pop_head(&part->chores);
    if (part->chores.length)
        background_run(space->threads, do_chore, on_chore_done, g_queue_peek_head(&part->chores));
    chore->done(chore->job);
    space->pools.charge(space->pools.owner, pool_of(part), chore->cpu_us);
    spool_part_unref(part);
}

void spool_part_run(SpoolPart *part, BackgroundStep work, BackgroundStep done, void *job)
{
    Chore *chore = g_new(Chore, 1);
    *chore = (Chore){.part = spool_part_ref(part), .work = work, .done = done, .job = job};
    g_queue_push_tail(&part->chores, chore);
    if (part->chores.length == 1)
        background_run(part->space->threads, do_chore, on_chore_done, chore);
}
