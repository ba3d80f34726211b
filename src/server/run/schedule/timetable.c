#include "server/run/schedule/timetable.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "server/core/audit.h"
#include "server/run/governor.h"
#include "server/run/schedule/round.h"
#include "server/run/task.h"
#include "storage/headroom.h"
#include "store/clerk.h"

#define RETRY_AFTER G_TIME_SPAN_MINUTE

struct Timetable {
    Server *server;
    int timer; /* on the wall clock, where libevent's timers are on the monotonic one */
    struct event *rang;
};

typedef struct {
    Timetable *timetable;
    Clerk *clerk;
    PlanHost host;

    GArray *switches;
    int64_t next_time;
    int64_t failing;
    bool active_changed;
    Plan *active_plan;
    GError *error; /* of the sys database: nothing was done */
} Review;

static Review *review_new(Timetable *timetable)
{
    Review *review = g_new(Review, 1);
    *review = (Review){.timetable = timetable,
                       .clerk = timetable->server->clerk,
                       .host = task_plan_host(timetable->server),
                       .switches = switches_new()};
    return review;
}

static void run_round(void *data)
{
    Review *review = data;
    GHashTable *plans = clerk_plans(review->clerk, &review->error);
    if (!plans)
        return;
    Store *store = clerk_store(review->clerk);
    g_auto(Edit) edit = {0};
    edit_init(&edit, plans, review->host);
    Headroom *headroom = review->timetable->server->headroom;
    headroom_lend(headroom);
    store_begin(store);
    review->next_time = round_run(store, &edit, g_get_real_time(), review->switches);
    review->failing = round_count_failing(store);
    bool is_stored = store_end(store, &review->error);
    headroom_reclaim(headroom);
    if (!is_stored) {
        clerk_forget_plans(review->clerk);
    } else if (edit.active_changed) {
        review->active_changed = true;
        review->active_plan = clerk_copy_active_plan(review->clerk);
    }
}

static void set_timer(const Timetable *timetable, int64_t time)
{
    struct itimerspec when = {0};
    if (time != ROUND_NEVER)
        when.it_value = (struct timespec){time / G_USEC_PER_SEC, time % G_USEC_PER_SEC * 1000};
    timerfd_settime(timetable->timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &when, NULL);
}

static void report(Server *server, const Switch *made)
{
    if (made->status == SWITCH_FAILED) {
        server->failed_switches++;
        log_error("Schedule %s failed to activate resource plan %s: %s", made->schedule, made->plan,
                  made->reason);
    } else if (made->reason) {
        log_info("Schedule %s made no switch to resource plan %s: %s", made->schedule, made->plan,
                 made->reason);
    } else {
        g_autofree char *what =
            g_strdup_printf("Schedule %s activated resource plan %s", made->schedule, made->plan);
        log_info("%s", what);
        audit_record(server, made->author, "PLAN_CHANGE", made->plan, what);
    }
}

static void on_round_done(void *data)
{
    g_autofree Review *review = data;
    Server *server = review->timetable->server;
    server->schedules_stalled = review->error != NULL;
    if (review->error) {
        server->failed_switches++;
        log_error("The schedules failed, and are tried again in a minute: %s",
                  review->error->message);
        review->next_time = g_get_real_time() + RETRY_AFTER;
    } else {
        server->failing_schedules = review->failing;
    }
    if (review->active_changed)
        governor_activate(server->governor, review->active_plan);
    for (guint i = 0; !review->error && i < review->switches->len; i++)
        report(server, &g_array_index(review->switches, Switch, i));
    set_timer(review->timetable, review->next_time);

    g_array_unref(review->switches);
    plan_unref(review->active_plan);
    g_clear_error(&review->error);
}

void timetable_review(Timetable *timetable)
{
    clerk_run(timetable->server->clerk, run_round, on_round_done, review_new(timetable));
}

/* The read fails with ECANCELED if the clock has been set. */
static void on_rang(evutil_socket_t timer, short what G_GNUC_UNUSED, void *timetable)
{
    uint64_t expirations = 0;
    if (read(timer, &expirations, sizeof expirations) > 0 || errno == ECANCELED)
        timetable_review(timetable);
}

Timetable *timetable_new(Server *server, GError **error)
{
    int timer = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
    if (timer < 0) {
        error_set(error, ERR_INTERNAL, "Cannot create the schedules' timer: %s", g_strerror(errno));
        return NULL;
    }
    Timetable *timetable = g_new(Timetable, 1);
    *timetable = (Timetable){
        server, timer, event_new(server->loop, timer, EV_READ | EV_PERSIST, on_rang, timetable)};
    event_add(timetable->rang, NULL);

    /* Here and now, so that no client is served under the plan that should have gone. */
    Review *review = review_new(timetable);
    run_round(review);
    on_round_done(review);
    return timetable;
}

void timetable_free(Timetable *timetable)
{
    event_free(timetable->rang);
    close(timetable->timer);
    g_free(timetable);
}
