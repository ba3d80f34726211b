/* The server's end of one executor process: frames in and out, and its exit. */
#pragma once

#include <event2/event.h>

#include "exec/process.h"

typedef struct Executor Executor;

typedef struct {
    /* It may kill the executor, after which no more frames come. */
    void (*on_frame)(void *owner, FrameType type, GBytes *payload);
    /* The last event. The executor has been freed. `cpu_us` is that of its whole life. */
    void (*on_end)(void *owner, const char *how, bool took_request, int64_t cpu_us);
} ExecutorEvents;

/* Takes over the process. */
Executor *executor_new(struct event_base *loop, Process *process, const ExecutorEvents *events,
                       void *owner);

Process *executor_process(const Executor *executor);

/* `bulk` may be NULL. Neither is copied. */
void executor_send_request(Executor *executor, GBytes *head, GBytes *bulk);

/* While nothing is read, the executor blocks on its next rows. */
void executor_set_reading(Executor *executor, bool reading);

/* on_end follows from the event loop. */
void executor_kill(Executor *executor);

/* Kills it and waits for it, with no event. */
void executor_destroy(Executor *executor);
