/* Threads for work that may block, so that the event loop never does. */
#pragma once

#include <event2/event.h>
#include <glib.h>
#include <stdbool.h>

typedef struct Background Background;
typedef void (*BackgroundStep)(void *job);

/* For `threads`: as many as there are jobs. Those that stay idle leave. */
#define BACKGROUND_ON_DEMAND (-1)

/* With one thread, jobs run and complete in the order in which they were given. */
Background *background_new(struct event_base *loop, int threads);

/* Runs `work` on a thread, then `done` on the event loop. `done` owns the job. */
void background_run(Background *background, BackgroundStep work, BackgroundStep done, void *job);

/* Of threads on demand: the present ones end with their jobs, and later jobs get others. */
void background_retire_threads(Background *background);

/* Waits for every job, those that `done` steps add included, and completes it. False for none. */
bool background_settle(Background *background);

/* Settles it first. */
void background_free(Background *background);

/* A time in microseconds, as libevent's timers take it. */
struct timeval timeval_from_us(gint64 microseconds);
