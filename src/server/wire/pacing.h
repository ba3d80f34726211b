/*
 * A client's calls are its pool's work. Each step of a connection is charged to a pool, and while
 * that pool may have no CPU its connections stand in a line. A client that waits for a reply uses
 * no CPU either.
 */
#pragma once

#include "base/pace.h"
#include "server/core/session.h"

typedef struct Pacing Pacing;

/* One connection's account. Others read `holder`; the rest is pacing.c's own. */
typedef struct {
    Holder holder; /* of its latest session; with no name, it is a stranger */
    Pacing *pacing;
    struct event *wake;
    Pace *pace;
} Payer;

Pacing *pacing_new(Server *server);
void pacing_free(Pacing *pacing);

void payer_init(Payer *payer, Pacing *pacing, struct event *wake);
void payer_clear(Payer *payer);

/* From here on its work is that of this session. */
void payer_follow(Payer *payer, const Session *session);

/* The loop's CPU between these two is charged. */
void payer_begin_step(Payer *payer);
void payer_end_step(Payer *payer);

/* False puts it in line, and `wake` is made active when it may ask again. */
bool payer_may_work(Payer *payer);
bool payer_is_waiting(const Payer *payer);

/* As background_run, on a paced thread. */
void payer_run(Payer *payer, BackgroundStep work, BackgroundStep done, void *job);
