/* The processes of one role: some idle and warm, some at work. Private to src/exec/. */
#pragma once

#include "base/pace.h"
#include "exec/engine.h"
#include "exec/executor.h"
#include "exec/recall.h"
#include "exec/rota.h"

typedef struct Crew Crew;

typedef enum {
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUSY,
    WORKER_ABORTING, /* its job was cancelled, and it has yet to say DONE */
    WORKER_TIDYING,
    WORKER_DYING,
    WORKER_STATE_COUNT
} WorkerState;

typedef struct {
    Crew *crew;
    Executor *executor; /* NULL while it is being spawned */
    WorkerState state;
    GList link;
    int64_t started_at;
    int64_t state_since;
    struct event *timer; /* bounds its start, its abort or its tidying */
    bool is_bloated;     /* its tidying has much memory to give back */
    bool outdated;       /* it was started with other folders */
    char *spill_dir;
    Job *job;
    int64_t start_cpu_us;
    char *hirer;     /* the pool whose job made its start necessary, or NULL */
    char *payer;     /* the pool of the job that has just left, or NULL */
    int64_t paid_us; /* the process's CPU time at that moment */
} Worker;

struct Crew {
    Engine *engine;
    Role role;
    int64_t warm;
    int64_t max;
    GQueue workers[WORKER_STATE_COUNT];
    Rota rota;
    GHashTable *wasters; /* the pools whose jobs have lately cost a process */
    int64_t wasted_at;
    char *hirer;  /* the pool of the last job to take or cost a process, or NULL */
    bool failing; /* the last process did not start, so none is started but for a job */
    struct event *staffing;
    struct event *retirement;
    struct event *pausing;
};

struct Engine {
    struct event_base *loop;
    Background *disk;
    Background *spawner; /* its thread is the parent of every worker */
    Lane *decoders;
    CostHandler on_cost;
    void *cost_owner;
    char *program;
    char *state_dir;
    char *scratch_dir;
    char **places; /* the end of the command line of a worker that reads tables */
    int cores;
    bool idle_priority;
    int64_t reserved_timeout_ms;
    int64_t reserved_memory;
    uint64_t workers_started;
    Cluster *cluster; /* NULL if there is none */
    Recalls *recalls;
    Crew crews[ROLE_COUNT];
};

void crew_init(Crew *crew, Engine *engine, Role role);
void crew_clear(Crew *crew);

/* Hands waiting jobs to idle workers. More are started, if need be, from the event loop. */
void crew_dispatch(Crew *crew);

void crew_outdate(Crew *crew);

/* 0 pauses it, and fewer than all confines it. */
void crew_set_cores(Worker *worker, int cores);

/* Call when a job has been paused or resumed, as starts and aborts follow their pools' jobs. */
void crews_follow_grants(Engine *engine);

/* Whether the pool's jobs should leave the last warm process to others. */
bool crew_is_wasted_by(Crew *crew, const char *pool);

typedef enum {
    RELEASE_DONE,
    RELEASE_ABORT, /* the process is kept if it drops the job promptly */
    RELEASE_KILL
} Release;

/* The job has left its worker. Its pool, a GRefString or NULL, pays for what follows. */
void crew_release(Worker *worker, Release how, char *pool);
