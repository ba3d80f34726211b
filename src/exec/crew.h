/* The processes of one role: some idle and warm, some at work. Private to src/exec/. */
#pragma once

#include "exec/engine.h"
#include "exec/executor.h"
#include "exec/recall.h"

typedef struct Crew Crew;

typedef enum {
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUSY,
    WORKER_TIDYING,
    WORKER_DYING,
    WORKER_STATE_COUNT
} WorkerState;

typedef struct {
    Crew *crew;
    Executor *executor;
    WorkerState state;
    GList link;
    int64_t started_at;
    int64_t state_since;
    struct event *start_timer;
    bool outdated; /* it was started with other folders */
    char *spill_dir;
    Job *job;
} Worker;

struct Crew {
    Engine *engine;
    Role role;
    int64_t warm;
    int64_t max;
    GQueue workers[WORKER_STATE_COUNT];
    GQueue waiting;      /* of Job */
    GQueue waiting_late; /* those that were first kept waiting by their share */
    bool failing;        /* the last process did not start, so none is started but for a job */
    struct event *staffing;
    struct event *retirement;
};

struct Engine {
    struct event_base *loop;
    Background *disk;
    char *program;
    char *state_dir;
    char *scratch_dir;
    char **data_dirs;
    char *warehouse_dir; /* empty if there is none */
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

/* The job has left its worker, which carries on if the job was `done` and is killed otherwise. */
void crew_release(Worker *worker, bool done);
