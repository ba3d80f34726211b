/* Analyses of recent queries, so that a dashboard's repeated query is analysed once. */
#pragma once

#include "exec/protocol.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *memo);

/* What a REQUEST_ANALYZE is remembered by: all of it but the time. */
char *memo_key(JobRequest request);

/* A new REPLY_ANALYSIS, or NULL. With a new edition of the catalog, all are forgotten. */
JobReply *memo_find(Memo *memo, guint edition, const char *key);

/* Keeps one, if it holds at other times and the memo is still at `edition`. */
void memo_keep(Memo *memo, guint edition, const char *key, const JobReply *reply);
