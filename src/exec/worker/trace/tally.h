/* Enters operators in the job's trace, and counts their rows and time. */
#pragma once

#include <glib.h>

#include "exec/trace.h"

G_BEGIN_DECLS

/* Whether the engine's next statements are the query itself, and not help with it. */
void tally_follow_plans(bool follows);

/* A number that is new for each query that is followed, or 0 while none is. */
unsigned tally_followed_query(void);

/* These are for the first thread. The last place is kept for all that finds no other. */
TracedOperator *tally_add(OperatorKind kind, int depth, int table); /* NULL if there is no room */
TracedOperator *tally_overflow(void);

/* Where the work of one of the engine's operators is counted. */
typedef struct {
    int64_t *time_ns;
    int64_t *rows; /* may be NULL */
} Counters;

/* Around each call of an operator, on any thread. With NULL, the call is not counted. */
void tally_begin_call(const Counters *counters);
void tally_end_call(int64_t rows);

G_END_DECLS
