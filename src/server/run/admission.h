/*
 * A task's query as the governor and history know it, from the start of its analysis to its end.
 * One on SYS views alone is neither queued nor recorded.
 */
#pragma once

#include "server/run/governor.h"
#include "server/run/stages.h"

/* Others read these fields; only admission.c writes them. */
struct Admission {
    Governed governed; /* the governor's, with the task as its owner */
    char *application; /* as the client gave it */
    char *statement;   /* shortened */
    int64_t submit_time;
    int64_t analysis_us;
    Cluster *cluster; /* where it is to run, or NULL for here */
    bool system_only;
    Limits limits; /* once it is admitted */
};

/* Sets task->admission. */
void admission_open(Task *task);

/* Takes the engine that the session asks for. */
bool admission_choose_engine(Task *task, GError **error);

/* A query's second stage. It waits until the query of task->analysis may start. */
extern const Stage admission_wait[];

/*
 * Each ends the query, records it, clears task->admission and resumes the task, which may then be
 * gone. The first may still fail it, by a trigger.
 */
void admission_finish(Task *task);
void admission_stop(Task *task, const GError *error);
