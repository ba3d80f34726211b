/*
 * The machine that carries every statement and metadata call. Each is a list of stages, which run
 * where their kind of work belongs, in order, until one fails or sets task->settled.
 *
 * A statement that is cancelled stops before its next stage, unless it has already committed.
 */
#pragma once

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
    /* On the clerk's thread, with no transaction open. A cancel does not wait for it. */
    StageWork on_clerk;
    /* On a thread that may wait for the tables' file system. */
    StageWork on_files;
    /* On one of `threads`. */
    StageWork on_thread;
    /* On the event loop. */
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

    /* The rest goes with `on_thread` or `waits`, and runs on the loop. */
    Background *(*threads)(const Task *task);
    TaskPhase phase;   /* of a wait */
    size_t state_size; /* of task->stage_state, which starts as zeros */
    /* Takes a cancel or timeout in place of the machine. It ends the operation, or the wait. */
    void (*stop)(Task *task, const GError *error);
    /* The client has fetched, or the spool has changed. */
    void (*on_spool_change)(Task *task);
    /* The task's row of SYS.WM_QUERIES, or NULL. */
    json_t *(*describe)(const Task *task);
    /* The stage is over, for whatever reason. */
    void (*leave)(Task *task);
};

/* Takes over the task, and ends its operation. */
void stages_run(Task *task);

/* Ends the stage that the task is in, which failed if task->error is set. The task may be gone. */
void stages_resume(void *task);

/* For any stage: when it is done, the task goes on with this list instead. */
void stages_jump(Task *task, const Stage *stages);

/* For a stage on the loop: the next is the first again, and may read any table. */
void stages_start_over(Task *task);

/* Once the transaction commits, the audit log gets this event. */
void stages_note_change(Task *task, const char *event);
