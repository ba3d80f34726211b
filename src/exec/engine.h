/*
 * The server's interface to query execution. A job is one request to one process of the right role.
 * Events come from the event loop, never from inside one of these calls.
 */
#pragma once

#include "base/background.h"
#include "exec/protocol.h"

typedef struct Engine Engine;
typedef struct Job Job;

/* Where a query runs: in an executor, or on a cluster that an executor follows. */
typedef enum { ENGINE_LOCAL, ENGINE_REMOTE, ENGINE_KINDS } EngineKind;

extern const char *const engine_names[ENGINE_KINDS];

/* The engine copies it. */
typedef struct {
    char *const *data_dirs;    /* real paths */
    const char *warehouse_dir; /* likewise */
    const char *staging_dir;   /* likewise, of a folder that stays */
    const char *stores;        /* from stores_describe */
    const char *metastore;     /* from metastore_describe */
    int64_t max_executors;
    int64_t warm_executors;
    bool idle_priority;
    /* These bound each job that has no slot. */
    int64_t reserved_timeout_ms;
    int64_t reserved_memory;
    Cluster *cluster; /* from cluster_load */
} EngineSettings;

/* Whose work a job is. */
typedef struct {
    const char *pool; /* this and the next may be NULL */
    const char *user;
    bool has_slot;
} Patron;

typedef struct {
    void (*on_rows)(void *owner, GBytes *packed);
    /*
     * One of `reply` and `error` is NULL. A reply is of the kind that the request calls for. The
     * job can still be measured, and is freed afterwards.
     */
    void (*on_done)(void *owner, JobReply *reply, const GError *error);
    /* Only from a job on a cluster, before its rows. */
    void (*on_columns)(void *owner, const GPtrArray *columns);
    /* If set, it is asked as the job starts, gets cores and ends, from inside those calls. */
    Patron (*patron)(void *owner);
} JobEvents;

/* A pool owes CPU for a job that has ended: its process's tidying, or its death and its start. */
typedef void (*CostHandler)(void *owner, const char *pool, int64_t cpu_us);

/* What a job has used so far. */
typedef struct {
    int64_t cpu_us;
    int64_t memory_bytes;
    double demand;           /* the cores that it could use; negative if not counted */
    int threads;             /* those that were runnable; likewise */
    double shortfall;        /* see demand.h */
    int64_t core_wait_us;    /* by all its threads, as of their last count or its end */
    int64_t process_wait_us; /* for which it had cores and no process */
    int64_t metrics[METRIC_COUNT];
    bool is_stalled[IO_DIRECTIONS]; /* it is waiting at a ceiling */
} Usage;

/* `disk` runs the removal of spill files. It starts no process until it is configured. */
Engine *engine_new(struct event_base *loop, Background *disk, const char *state_dir,
                   const char *scratch_dir, GError **error);

/* No job may be left. Ends every process and waits for it. */
void engine_free(Engine *engine);

/* When the folders change, executors are replaced as they fall idle. */
void engine_configure(Engine *engine, const EngineSettings *settings);

void engine_on_cost(Engine *engine, CostHandler handler, void *owner);

int engine_cores(const Engine *engine);
int64_t engine_reserved_memory(const Engine *engine);

/* The kind of that name, in any case, or -1. */
int engine_kind_named(const char *name);

/* A new reference, which a reload leaves as it is. NULL, with an error, if there is no cluster. */
Cluster *engine_cluster(const Engine *engine, GError **error);

/* Runs the event loop for a short while, if the cluster has yet to hear of a cancelled job. */
void engine_settle(Engine *engine);

/* Runs a REQUEST_FORWARD on the cluster. This gives the request its cluster and token. */
Job *engine_start_remote(Engine *engine, Cluster *cluster, JobRequest request, const char *query_id,
                         const JobEvents *events, void *owner);

/* It copies the request, and keeps its bulk. A job that starts on 0 cores takes no process until it
 * is given some. */
Job *engine_start(Engine *engine, const JobRequest *request, int cores, const JobEvents *events,
                  void *owner);

/*
 * Stops the work and frees the job, with no event. A cluster is told the `reason`, which
 * may be NULL. Not for use inside on_done.
 */
void job_cancel(Job *job, const char *reason);

/* 0 pauses it, unless it is on a cluster. */
void job_set_cores(Job *job, int cores);

/* Its reads or writes wait once it has moved this many bytes. At first it has NO_CEILING. */
void job_set_ceiling(Job *job, IoDirection direction, int64_t ceiling);

/* While it is held no events come, and it blocks on its next rows. */
void job_hold_rows(Job *job, bool held);

/* Empties `trace`, and has each measuring bring it up to date. It must outlive the job. */
void job_keep_trace(Job *job, JobTrace *trace);

/* Counting threads is the dearest part, so it is done only on request. */
const Usage *job_measure(Job *job, bool count_threads);
