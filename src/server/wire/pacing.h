/*
 * A client's calls are its pool's work. Each step of a connection is charged to a pool, and while
 * that pool may have no CPU its connections stand in a line. A client that waits for a reply uses
 * no CPU either. No line stands still for long, as a query may be waiting for a fetch.
 *
 * A connection is a *stranger* until it has used a session. While queries run, strangers share a
 * small ration, and what one has drawn passes to its pool when that becomes known.
 */
#pragma once

#include "base/pace.h"
#include "server/core/session.h"
#include "wm/run/claim.h"

typedef struct Pacing Pacing;
typedef struct Line Line;

typedef enum {
    URGENCY_NONE,
    URGENCY_SMALL,   /* it may be the way out of an incident, and can draw on its user's ration */
    URGENCY_AT_ONCE, /* it ends other work */
} Urgency;

/* One connection's account. Others read `holder`; the rest is pacing.c's own. */
typedef struct {
    Holder holder; /* of its latest session; a stranger's has no name */
    char *pool;    /* NULL for unmanaged work */
    Pacing *pacing;
    struct event *wake;
    Caller caller;

    Line *line; /* in which it waits */
    GList link;
    int64_t wary_until;  /* a while after it last joined one */
    bool has_pass;       /* for its next step */
    bool is_excused;     /* its present call has drawn on the ration */
    int64_t aside_until; /* the latest until which that call gives way; 0 if it has not */
    bool is_attended;    /* its present call has been announced to the governor */
    int64_t unpaid_us;   /* what a stranger has used since it last had a pass */
    bool is_admitted;    /* a stranger that has had one */

    /* Its work on a thread. */
    Pace *pace;
    int64_t paid_thread_us;
    struct event *tick;
    int64_t paused_at;
    BackgroundStep work;
    BackgroundStep done;
    void *job;
} Payer;

Pacing *pacing_new(Server *server);
void pacing_free(Pacing *pacing);

void payer_init(Payer *payer, Pacing *pacing, struct event *wake);
void payer_clear(Payer *payer);

/* From here on it works for this session, and in the pool of `operation` if that is not NULL. */
void payer_follow(Payer *payer, const Session *session, const Operation *operation);

/* The loop's CPU between these two is charged. */
void payer_begin_step(Payer *payer);
void payer_end_step(Payer *payer);

/* For CPU that it has used elsewhere. */
void payer_charge(Payer *payer, int64_t cpu_us);

/* False puts it in line, and `wake` is made active when it may ask again. */
bool payer_may_work(Payer *payer, Urgency urgency);
bool payer_is_waiting(const Payer *payer);

/* Whether it has stood in line of late, and so is likely to again. */
bool payer_has_waited(const Payer *payer);

/* A call is taken up, or is about to be answered. Its pool may keep a core for what comes next. */
void payer_attend(Payer *payer);
void payer_reply(Payer *payer);

/* As background_run, on a paced thread. */
void payer_run(Payer *payer, BackgroundStep work, BackgroundStep done, void *job);
