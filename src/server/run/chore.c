#include "server/run/chore.h"

#include "server/run/governor.h"

typedef struct {
    Sponsor sponsor;
    Governor *governor;
    Identity identity;
    Allowance allowance;
} Backer;

typedef struct {
    Governor *governor;
    Governed governed;
    Pace *pace;
    BackgroundStep work;
    BackgroundStep done;
    void *job;
} Chore;

static Identity copy_identity(const Identity *identity)
{
    return (Identity){g_strdup(identity->user), g_strdupv(identity->groups),
                      g_strdup(identity->application), g_strdup(identity->requested_pool)};
}

static Usage sample(void *data, bool count_threads)
{
    const Chore *chore = data;
    Usage usage = {.cpu_us = pace_cpu_us(chore->pace), .demand = -1, .threads = -1};
    if (count_threads && chore->governed.query->cores)
        usage.demand = pace_wants_core(chore->pace);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        usage.metrics[metric_of_io(direction)] = pace_bytes(chore->pace, direction);
    return usage;
}

static void set_ceilings(void *data)
{
    const Chore *chore = data;
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        pace_set_ceiling(chore->pace, direction, chore->governed.query->ceilings[direction]);
}

static void set_cores(void *chore, int cores)
{
    pace_set_cores(((Chore *)chore)->pace, cores);
}

static void tell(void *chore, const Decision *decision)
{
    pace_set_pool(((Chore *)chore)->pace, decision->query->pool_path);
}

static bool stop(void *chore, const GError *error G_GNUC_UNUSED)
{
    set_cores(chore, 1);
    return false;
}

static void do_work(void *data)
{
    const Chore *chore = data;
    chore->work(chore->job);
}

static void on_done(void *data)
{
    g_autofree Chore *chore = data;
    g_autoptr(Query) query = chore->governed.query;
    Query *outer = governor_enter(chore->governor, query);
    governor_end(chore->governor, &chore->governed, NULL);
    pace_free(chore->pace);
    if (chore->done)
        chore->done(chore->job);
    governor_leave(chore->governor, outer);
}

static void run(const Sponsor *sponsor, Lane *lane, BackgroundStep work, BackgroundStep done,
                void *job)
{
    static const GovernedEvents events = {.sample = sample,
                                          .set_cores = set_cores,
                                          .tell = tell,
                                          .stop = stop,
                                          .set_ceilings = set_ceilings};
    const Backer *backer = (const Backer *)sponsor;
    Chore *chore = g_new(Chore, 1);
    *chore = (Chore){backer->governor, .pace = pace_new(backer->identity.user), work, done, job};
    governed_init(&chore->governed, NULL, copy_identity(&backer->identity), &events, chore);
    Query *query = chore->governed.query;
    query->allowance = backer->allowance;
    governor_arrive(chore->governor, &chore->governed);
    governor_work(chore->governor, &chore->governed, WORK_ORDINARY);
    pace_set_pool(chore->pace, query->pool_path);
    governed_pace(&chore->governed, chore->pace);
    pace_run(chore->pace, lane, do_work, on_done, chore);
}

static void clear(void *backer)
{
    identity_clear(&((Backer *)backer)->identity);
}

Sponsor *chore_sponsor(const Server *server, const Identity *identity, Allowance allowance)
{
    Backer *backer = g_rc_box_new(Backer);
    *backer = (Backer){{run, clear}, server->governor, copy_identity(identity), allowance};
    return &backer->sponsor;
}
