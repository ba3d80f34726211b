/*
 * A thread of the server that gives one job the rows of its SYS views, over a socket of their own,
 * so that neither the rows touch the event loop nor the process the sys database. It works only
 * while the process waits for an answer, so it pauses with it, and what it uses is the job's.
 */
#pragma once

#include "exec/process.h"
#include "exec/protocol.h"
#include "table/excerpt.h"

typedef struct {
    /* On the loop: when the job first has a process, whenever it is measured, and at its end. */
    void (*begin)(void *source);
    int64_t (*loop_cpu_us)(const void *source);
    void (*end)(void *source);

    /* The rest run on the thread, if there has been one. This fills in an empty excerpt. */
    bool (*answer)(void *source, const ExcerptRequest *request, const GString *sieve,
                   Excerpt *excerpt, GError **error);
    /* Whether it holds what a paused job must not, and how it then gets rid of that. */
    bool (*is_holding)(const void *source);
    void (*let_go)(void *source);
    int64_t (*memory)(const void *source);
    void (*free)(void *source);
} SupplyCalls;

/* Takes over the source. */
Supply *supply_new(const SupplyCalls *calls, void *source);

/*
 * Passes a new socket to an idle process, ahead of the job's request. If that cannot be done the
 * log says why, and the process fails the query.
 */
void supply_connect(Supply *supply, const Process *process);

/* The job has left its process, and may start again in another. It takes NULL. */
void supply_disconnect(Supply *supply);

/* Each takes NULL, and then gives 0. */
int64_t supply_cpu_us(const Supply *supply);
int64_t supply_memory(const Supply *supply);
int supply_runnable_threads(const Supply *supply);

/* Does not wait for the thread. It takes NULL. */
void supply_close(Supply *supply);
