#include "server/core/expiry.h"

#define CLOSES_PER_STEP 32
#define STEP_PAUSE_US 1000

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

static void review_operation(Review *review, Session *session, Operation *operation)
{
    const Settings *settings = session->server->settings;
    int64_t asked_at = last_asked(review, operation);
    if (operation_has_ended(operation)) {
        if (is_due(review, asked_at, settings->idle_operation_timeout))
            session_close_operation(session->server->sessions, operation, "it was idle");
    } else if (!session->connections && operation->producer &&
               is_due(review, MAX(asked_at, session->left_at), settings->abandoned_query_timeout)) {
        operation_cancel(operation, "its client disconnected, and nobody asked about it within "
                                    "the abandoned_query_timeout");
    }
}

static bool is_abandoned(Review *review, const Session *session)
{
    return !session->connections && is_due(review, session->left_at,
                                           session->server->settings->disconnected_session_timeout);
}

/* Results that a client never closed come due by the thousand. Returns whether it stopped short. */
static bool close_some_results(Review *review, Session *session)
{
    int64_t timeout_ms = session->server->settings->idle_operation_timeout;
    for (int closed = 0; closed < CLOSES_PER_STEP; closed++) {
        Operation *oldest = g_queue_peek_head(&session->operations);
        if (!oldest || !operation_has_ended(oldest) ||
            !(is_abandoned(review, session) ||
              is_due(review, last_asked(review, oldest), timeout_ms)))
            return false;
        session_close_operation(session->server->sessions, oldest, "it was idle");
    }
    return true;
}

void expiry_review(Session *session)
{
    const Settings *settings = session->server->settings;
    Review review = {g_get_monotonic_time(), INT64_MAX};
    if (close_some_results(&review, session)) {
        evtimer_add(session->timer, &(struct timeval){.tv_usec = STEP_PAUSE_US});
        return;
    }
    int64_t active_at = session->used_at;
    for (const GList *link = session->operations.tail, *before; link; link = before) {
        before = link->prev;
        Operation *operation = link->data;
        active_at = MAX(active_at, operation_has_ended(operation) ? last_asked(&review, operation)
                                                                  : review.now);
        review_operation(&review, session, operation);
    }
    /* An operation that begins or ends later is due no sooner than this. */
    is_due(&review, review.now, settings->idle_operation_timeout);

    const char *reason = NULL;
    if (is_due(&review, active_at, settings->idle_session_timeout))
        reason = "its session passed the idle_session_timeout";
    if (is_abandoned(&review, session))
        reason = "its client disconnected, and the disconnected_session_timeout passed";
    if (reason) {
        session_close(session->server->sessions, session, reason);
    } else if (review.next != INT64_MAX) {
        struct timeval delay = timeval_from_us(review.next - review.now);
        evtimer_add(session->timer, &delay);
    }
}
