/*
 * Takes the rows of a live view from the server's memory: a slice in each turn of the loop, and
 * none while the query that asks is paused.
 */
#pragma once

#include "server/run/task.h"

typedef struct LiveCapture LiveCapture;

/*
 * Pushes one JSON array to `result`, for any thread to keep. `owner` is a borrowed, folded name, or
 * NULL for anyone. A query is shown as it is when its slice is taken, and not at all if it has
 * ended by then.
 */
LiveCapture *live_capture(const Task *asker, const char *view, const char *owner,
                          GAsyncQueue *result);

int64_t live_capture_cpu_us(const LiveCapture *capture);

/* One that is not done pushes what it has. */
void live_capture_free(LiveCapture *capture);
