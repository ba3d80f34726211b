/*
 * A query's unread rows, as a queue of packed batches: in memory first, then on disk. It lets the
 * query finish, and give its slot back, however slowly its client reads. Its file is open only
 * during a write or read, so results cost no descriptors.
 */
#pragma once

#include "exec/spool_space.h"

typedef struct Spool Spool;

/* `on_change` is called when a write or read on disk has ended, or another spool has made room. */
Spool *spool_new(SpoolSpace *space, Holder holder, void (*on_change)(void *owner), void *owner);
void spool_free(Spool *spool);

/* The pool in whose part later batches lie. It starts as NULL, for unmanaged. */
void spool_set_pool(Spool *spool, const char *pool);

/* Always takes the batch. Push no more while the spool has no room. */
void spool_push(Spool *spool, GBytes *batch);

/* No more will be pushed. Fails if it holds rows for which there is no room, even on overdraft. */
bool spool_seal(Spool *spool, GError **error);

/* An empty spool always has room, so every query can make progress at its client's pace. */
bool spool_ask_for_room(Spool *spool);

/* What leaves it no room until a client reads, such as a setting's name; or NULL. */
const char *spool_limit_reached(const Spool *spool);

bool spool_has_outgrown_memory(const Spool *spool);
bool spool_is_empty(const Spool *spool);

/* The path of its file, or NULL if it has needed none. */
const char *spool_file(const Spool *spool);

/*
 * The oldest batch, which still counts until the next call. NULL if there is none, if it is on its
 * way from disk, or with an error.
 */
GBytes *spool_pop(Spool *spool, GError **error);

/* Puts back the batches that have been popped. */
bool spool_rewind(Spool *spool, GError **error);
