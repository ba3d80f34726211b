/* A task as the governor and history know it: one query, from its arrival to its end. */
#pragma once

#include "server/run/governor.h"
#include "server/run/stages.h"

/* Others read these fields; only admission.c writes them. */
struct Admission {
    Governed governed; /* the governor's, with the task as its owner */
    char *application; /* as the client gave it */
    json_t *statement; /* its kept text, which is only ever replaced, so rows can share it */
    int64_t submit_time;
    int64_t end_time; /* 0 until it is closed */
    int64_t analysis_us;
    int64_t jobs_cpu_us;                /* of those that are over */
    int64_t bytes_moved[IO_DIRECTIONS]; /* by those jobs, and for the spool */
    int64_t cpu_before_slot_us;
    bool is_query; /* a query or write that is not known to read only SYS views: always recorded */
    bool is_recorded;

    /* Of the present errand. */
    Cluster *cluster;  /* where it is to run, or NULL for here */
    bool is_light;     /* it needs no slot while it is small */
    bool on_trial;     /* if it is not small, it starts again with one */
    bool has_outgrown; /* a reader, so it starts again in an executor */
    Limits limits;     /* once it is admitted */
};

void admission_identify(Identity *identity, const Session *session, const Variables *variables);

/* These are for the machine. The first sets task->admission and task->pace. */
void admission_open(Task *task);
/* The task has a new statement. */
void admission_describe(Task *task);
/* Its kept text has changed. */
void admission_show_text(Task *task);
/* The first ends the query, and records one that failed. Each does nothing a second time. */
void admission_close(Task *task, const GError *error);
void admission_record(Task *task);
void admission_free(Task *task);

Query *admission_query(const Task *task);

/* Whether SYS.WM_QUERIES has it. Any statement that it has had goes into history. */
bool admission_is_listed(const Task *task, int64_t now);

/* Holds its job and its thread to what its pool's rates leave it. */
void admission_apply_ceilings(void *task);

/* For the run that is about to start. `source` names the limit in a refusal. */
void admission_lower_memory(Task *task, int64_t bytes, const char *source);

/* Rows that go to the spool's file are written once and read once. */
void admission_count_spooled(Task *task, int64_t bytes);

/* Takes the last reading of task->job, and lets go of it. Returns the job. */
Job *admission_end_job(Task *task);

/* Between stages: names to its lease the tables that it has found. It fails if one is gone. */
bool admission_name_tables(const Task *task, GError **error);

/* Before an errand's analysis. It takes the engine that the session asks for, if it may. */
bool admission_begin_errand(Task *task, GError **error);

/* Stages on the loop, before and after an errand's run with no slot. */
bool admission_begin_trial(Task *task, GError **error);
bool admission_outgrow(Task *task, GError **error);

/* An errand's second stage. It waits until the query of task->analysis may start. */
extern const Stage admission_wait[];
