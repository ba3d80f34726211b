/*
 * The machine that carries every statement and metadata call. Each is a list of stages, which run
 * where their kind of work belongs, in order, until one fails or sets task->settled.
 *
 * Each is one query of the scheduler's from start to end, and a stage starts only when that has
 * been granted cores. A cancel, timeout or kill stops it at once, unless it is committing or has
 * committed.
 */
#pragma once

#include "base/sponsor.h"
#include "server/run/task.h"

/* The kind of stage that a task is in, and so where its time goes. */
typedef enum {
    TASK_WAITING, /* for a table's turn or for its client; the phase of a wait that names none */
    TASK_NEW,
    TASK_ON_LOOP,
    TASK_IN_TRANSACTION,
    TASK_ON_THREAD,
    TASK_ANALYZING,
    TASK_QUEUED,
    TASK_EXECUTING,
    TASK_CLEANING,
    TASK_ENDED,
    TASK_PHASE_COUNT
} TaskPhase;

/* A step inside a transaction. It must refuse before it changes anything. */
typedef bool (*CatalogWork)(Task *task, Store *store, GError **error);
typedef bool (*StageWork)(Task *task, GError **error);

/* One member of the first group is set. A stage with none ends the list. */
struct Stage {
    /* In a transaction, on the clerk's thread. A change is declared with stages_note_change. */
    CatalogWork in_catalog;
    /* On the clerk's thread, with no transaction open. */
    StageWork on_clerk;
    /* On a paced thread, with a snapshot of the sys database through which nothing can be written.
     */
    CatalogWork reads_catalog;
    /* On a paced thread, which may wait for files. */
    StageWork on_thread;
    /* On the event loop, for work of bounded size. */
    StageWork on_loop;
    /*
     * Also on the loop. It fills in the errand, whose results the next stages find in
     * task->analysis, task->reply and task->fetched. If it asks for nothing, it is skipped.
     */
    void (*for_engine)(Task *task, Errand *errand);
    /* Also on the loop. True means that it will call stages_resume, or already has. */
    bool (*waits)(Task *task);
    /* Another list, which runs in this place. */
    const Stage *include;
    /* The same for a list that is picked on the loop when its place is reached; NULL for none. */
    const Stage *(*choose)(const Task *task);
    /* With `include`, which then runs each time that this, on the loop, is true. */
    bool (*repeats)(Task *task);

    /* The rest goes with a stage on a thread or with `waits`, and runs on the loop. */
    bool commits;          /* outside the sys database, after stages_begin_commit */
    TaskPhase phase;       /* of a wait */
    size_t state_size;     /* of task->stage_state, which starts as zeros */
    const char *waits_for; /* as SYS.WM_QUERIES gives the reason, or NULL */
    /* The task has been stopped, which work on a thread has yet to learn. */
    void (*stop)(Task *task, const GError *error);
    /* The client has fetched, or the spool has changed. */
    void (*on_spool_change)(Task *task);
    /* The stage is over, for whatever reason. */
    void (*leave)(Task *task);
};

/* Takes over the task, and ends its operation. */
void stages_run(Task *task);

/* Ends the stage that the task is in, which failed if task->error is set. The task may be gone. */
void stages_resume(void *task);

/* The same, with a copy of this error. */
void stages_fail(Task *task, const GError *error);

/* Stops it from outside, after which it may be gone. False if it has committed. */
bool stages_stop(void *task, const GError *error);

/* Gives the query's cores to whatever its stage runs on, or starts that stage. It may be gone. */
void stages_set_cores(void *task, int cores);

/* Others have begun to wait for it, so it is not to be paused. */
void stages_press(Task *task);

/* A new one, for work that its pool is to pay for. */
Sponsor *stages_sponsor(const Task *task);

TaskPhase stages_phase(const Task *task);

/* What its stage waits for, or NULL. */
const char *stages_waits_for(const Task *task);

/* For a stage on the loop: the task goes on as this statement, which it takes over. */
void stages_become(Task *task, const StatementType *type, Statement *statement);

/* For any stage: when it is done, the task goes on with this list instead. */
void stages_jump(Task *task, const Stage *stages);

/* For a stage on the loop: the next is the first again, and may read any table. */
void stages_start_over(Task *task);

/* False if it has been stopped. Otherwise a stop now waits for the end of the stage. */
bool stages_begin_commit(void *task);

/* Once the transaction commits, the audit log gets this event. */
void stages_note_change(Task *task, const char *event);

/* Once the transaction commits, the herald gets these facts, which it takes over. */
void stages_note_run_event(Task *task, json_t *facts);
