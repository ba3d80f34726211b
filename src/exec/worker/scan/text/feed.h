/*
 * Shares a scan among the engine's threads. One at a time takes a batch of lines off a file, and
 * then splits it while the others go on. A thread that finds the open files busy opens the next.
 *
 * Where rows must keep their order the engine sends one thread. That gets the files in order, and
 * has threads of ours split the batches ahead of it.
 */
#pragma once

#include "exec/worker/scan/text/chunk.h"

typedef struct Feed Feed;

/* It borrows `source`, and takes `outputs`, which are as for chunk_of_lines. */
Feed *feed_new(const TextSource *source, GArray *outputs);
void feed_unref(void *feed);

/* One thread's part in a feed. */
typedef struct Tap Tap;

Tap *tap_new(void);
void tap_free(void *tap);

/* A chunk with at least one row, which the caller destroys. NULL at the end, or with the error. */
duckdb_data_chunk feed_next(Feed *feed, Tap *tap, GError **error);
