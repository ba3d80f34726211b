/*
 * Analyses of recent queries, so that a dashboard's repeated query is analysed once. When it is
 * full, the pool that has the most gives up its least recently used.
 */
#pragma once

#include "exec/protocol.h"
#include "store/clerk.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *memo);

/* What a REQUEST_ANALYZE is remembered by: all of it but the time. NULL if its text is too long. */
char *memo_key(JobRequest request);

/* A new reference to a REPLY_ANALYSIS that no change to the catalog has outdated, or NULL. */
JobReply *memo_find(Memo *memo, const Clerk *clerk, const char *key);

/* Keeps one, if it holds at other times. It was asked for at `edition`. `pool` may be NULL. */
void memo_keep(Memo *memo, int64_t edition, const char *key, const char *pool, JobReply *reply);
