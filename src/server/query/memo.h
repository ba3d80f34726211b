/* Analyses of recent queries, so that a dashboard's repeated query is analysed once. */
#pragma once

#include "exec/protocol.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *memo);

/* Call when the catalog or a grant has changed, before that is acknowledged. */
void memo_forget(Memo *memo);

/* Changes with each memo_forget. */
uint64_t memo_edition(const Memo *memo);

/* What a REQUEST_ANALYZE is remembered by: all of it but the time. */
char *memo_key(JobRequest request);

/* A new REPLY_ANALYSIS, or NULL. */
JobReply *memo_find(const Memo *memo, const char *key);

/* Keeps one, if it holds at other times and the memo is still at `edition`. */
void memo_keep(Memo *memo, uint64_t edition, const char *key, const JobReply *reply);
