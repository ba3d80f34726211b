#include "server/core/expiry.h"

#include "server/core/tuning.h"

#define ENDS_PER_STEP 32
#define STEP_PAUSE_US 1000
/* A review looks at each operation, so a session that has many is reviewed less often. */
#define PAUSE_PER_OPERATION_US 20

typedef struct {
    int64_t now;
    int64_t next; /* the earliest deadline that has not passed */
} Review;

/* A timeout of 0 is never due. */
static bool is_due(Review *review, int64_t since, int64_t timeout_ms)
{
    int64_t deadline = since + timeout_ms * 1000;
    if (timeout_ms && deadline > review->now)
        review->next = MIN(review->next, deadline);
    return timeout_ms && deadline <= review->now;
}

static int64_t last_asked(const Review *review, const Operation *operation)
{
    return operation->watchers ? review->now : operation->asked_at;
}

/* These two may find thousands due at once, and return whether they stopped short. */

static bool close_idle_results(Review *review, Session *session)
{
    int64_t timeout_ms = session->server->settings->idle_operation_timeout;
    int closed = 0;
    for (const GList *link = session->operations.head, *after; link; link = after) {
        after = link->next;
        Operation *operation = link->data;
        if (!operation_has_ended(operation) ||
            !is_due(review, last_asked(review, operation), timeout_ms))
            continue;
        session_close_operation(session->server->sessions, operation, "it was idle");
        if (++closed == ENDS_PER_STEP)
            return true;
    }
    return false;
}

/* Newest first, or each running query that ends would let a waiting one start in vain. */
static bool cancel_abandoned_queries(Review *review, const Session *session)
{
    int64_t timeout_ms = session->server->settings->abandoned_query_timeout;
    int cancelled = 0;
    for (const GList *link = session->operations.tail; link; link = link->prev) {
        Operation *operation = link->data;
        if (!operation->producer ||
            !is_due(review, MAX(last_asked(review, operation), session->left_at), timeout_ms))
            continue;
        operation_cancel(operation, "its client disconnected, and nobody asked about it within "
                                    "the abandoned_query_timeout");
        cancelled += operation_has_ended(operation);
        if (cancelled == ENDS_PER_STEP)
            return true;
    }
    return false;
}

static int64_t last_active(const Review *review, const Session *session)
{
    int64_t active_at = session->used_at;
    for (const GList *link = session->operations.head; link; link = link->next) {
        if (!operation_has_ended(link->data))
            return review->now;
        active_at = MAX(active_at, last_asked(review, link->data));
    }
    return active_at;
}

/* A session may only shorten the server's. */
static int64_t idle_timeout_ms(const Session *session)
{
    int64_t server_ms = session->server->settings->idle_session_timeout;
    const char *value = variables_get(session->variables, IDLE_SESSION_SETTING);
    int64_t own_ms = value ? MIN(tuning_seconds(value), INT32_MAX) * 1000 : 0;
    return own_ms && (!server_ms || own_ms < server_ms) ? own_ms : server_ms;
}

void expiry_review(Session *session)
{
    const Settings *settings = session->server->settings;
    Review review = {g_get_monotonic_time(), INT64_MAX};
    if (close_idle_results(&review, session) ||
        (!session->connections && cancel_abandoned_queries(&review, session))) {
        evtimer_add(session->timer, &(struct timeval){.tv_usec = STEP_PAUSE_US});
        return;
    }
    /* An operation that begins or ends later is due no sooner than this. */
    is_due(&review, review.now, settings->idle_operation_timeout);

    const char *reason = NULL;
    if (is_due(&review, last_active(&review, session), idle_timeout_ms(session)))
        reason = "its session passed the idle_session_timeout";
    if (!session->connections &&
        is_due(&review, session->left_at, settings->disconnected_session_timeout))
        reason = "its client disconnected, and the disconnected_session_timeout passed";
    if (reason) {
        session_close(session->server->sessions, session, reason);
    } else if (review.next != INT64_MAX) {
        int64_t pause_us = (int64_t)session->operations.length * PAUSE_PER_OPERATION_US;
        struct timeval delay = timeval_from_us(MAX(review.next - review.now, pause_us));
        evtimer_add(session->timer, &delay);
    }
}
