#include "server/wire/pacing.h"

#include "server/run/admission.h"
#include "server/run/governor.h"

/* A line moves by one step at least this often. */
#define LONGEST_STANDSTILL_US 50000
#define THREAD_TICK_US 2000
#define RECENT_US 2000000

/* Each user's small calls may pass their line at this rate, and save up for a burst. */
#define EXCUSED_CALL_US 25000
#define EXCUSED_BURST_US (INT64_C(60) * EXCUSED_CALL_US)
#define FEWEST_TO_SWEEP 64

/* Strangers get a sixtieth of a core, and one pass is enough to log in. */
#define STRANGERS_DIVISOR 60
#define STRANGERS_BURST_US (INT64_C(20000) * STRANGERS_DIVISOR)
#define STRANGER_PASS_US 5000
/* Clients that do not wait for replies are not slowed by a line, and would only fill it. */
#define MOST_STRANGERS_IN_LINE 32

struct Line {
    Pacing *pacing;
    char *pool;
    GQueue payers;
    struct event *timer;
    int64_t moved_at;
};

/* A ration is kept as the time at which it will be full again. */
struct Pacing {
    Server *server;
    GHashTable *lines; /* by pool, with "" for unmanaged work; none is empty */
    Line *strangers;
    int64_t strangers_full_at;
    GHashTable *excuses; /* a ration for each user */
    guint sweep_at;
};

static Governor *governor_of(const Pacing *pacing)
{
    return pacing->server->governor;
}

static bool is_stranger(const Payer *payer)
{
    return !payer->holder.name;
}

static void set_timer(struct event *timer, int64_t microseconds)
{
    struct timeval delay = timeval_from_us(microseconds);
    evtimer_add(timer, &delay);
}

static bool has_rivals(const Pacing *pacing)
{
    const Scheduler *scheduler = governor_scheduler(governor_of(pacing));
    return scheduler_plan(scheduler) &&
           (scheduler_started(scheduler)->length || scheduler_working(scheduler)->length);
}

static int64_t delay_of(Pacing *pacing, bool for_strangers, const char *pool)
{
    if (!for_strangers)
        return governor_pool_delay(governor_of(pacing), pool);
    int64_t delay = pacing->strangers_full_at - STRANGERS_BURST_US - g_get_monotonic_time();
    return has_rivals(pacing) ? MAX(delay, 0) : 0;
}

static void leave_line(Payer *payer)
{
    Line *line = g_steal_pointer(&payer->line);
    if (!line)
        return;
    g_queue_unlink(&line->payers, &payer->link);
    if (!line->payers.length && line != payer->pacing->strangers)
        g_hash_table_remove(payer->pacing->lines, line->pool ? line->pool : "");
}

static void let_first_go(Line *line)
{
    Payer *payer = g_queue_peek_head(&line->payers);
    line->moved_at = g_get_monotonic_time();
    /* The next is considered once this one's step has been charged. */
    set_timer(line->timer, 0);
    leave_line(payer);
    payer->has_pass = true;
    event_active(payer->wake, 0, 0);
}

static void on_line_due(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Line *line = data;
    if (!line->payers.length)
        return;
    int64_t delay = delay_of(line->pacing, line == line->pacing->strangers, line->pool);
    delay = MIN(delay, line->moved_at + LONGEST_STANDSTILL_US - g_get_monotonic_time());
    if (delay > 0)
        set_timer(line->timer, delay);
    else
        let_first_go(line);
}

static Line *line_new(Pacing *pacing, const char *pool)
{
    Line *line = g_new(Line, 1);
    *line = (Line){.pacing = pacing,
                   .pool = g_strdup(pool),
                   .timer = evtimer_new(pacing->server->loop, on_line_due, line)};
    return line;
}

static void line_free(void *data)
{
    Line *line = data;
    event_free(line->timer);
    g_free(line->pool);
    g_free(line);
}

static Line *find_line(const Payer *payer)
{
    return is_stranger(payer)
               ? payer->pacing->strangers
               : g_hash_table_lookup(payer->pacing->lines, payer->pool ? payer->pool : "");
}

static void join_line(Payer *payer, Line *line, int64_t delay)
{
    Pacing *pacing = payer->pacing;
    if (!line) {
        line = line_new(pacing, payer->pool);
        g_hash_table_insert(pacing->lines, line->pool ? line->pool : "", line);
    }
    if (!line->payers.length) {
        line->moved_at = g_get_monotonic_time();
        set_timer(line->timer, MIN(delay, LONGEST_STANDSTILL_US));
    }
    payer->line = line;
    payer->wary_until = is_stranger(payer) ? 0 : g_get_monotonic_time() + RECENT_US;
    g_queue_push_tail_link(&line->payers, &payer->link);
    if (line == pacing->strangers && line->payers.length > MOST_STRANGERS_IN_LINE)
        let_first_go(line);
}

Pacing *pacing_new(Server *server)
{
    Pacing *pacing = g_new(Pacing, 1);
    *pacing = (Pacing){
        .server = server,
        .lines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, line_free),
        .excuses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    pacing->strangers = line_new(pacing, NULL);
    return pacing;
}

void pacing_free(Pacing *pacing)
{
    g_hash_table_unref(pacing->lines);
    line_free(pacing->strangers);
    g_hash_table_unref(pacing->excuses);
    g_free(pacing);
}

void payer_init(Payer *payer, Pacing *pacing, struct event *wake)
{
    *payer = (Payer){.pacing = pacing, .wake = wake, .link.data = payer};
}

static void pay(Payer *payer)
{
    if (payer->unpaid_us > 0)
        governor_charge_pool(governor_of(payer->pacing), payer->pool, payer->unpaid_us);
    payer->unpaid_us = 0;
}

void payer_charge(Payer *payer, int64_t cpu_us)
{
    Pacing *pacing = payer->pacing;
    payer->unpaid_us += cpu_us;
    if (!is_stranger(payer)) {
        pay(payer);
        return;
    }
    /* What they use beyond the ration, as on an idle server, is not held against them for long. */
    int64_t now = g_get_monotonic_time();
    pacing->strangers_full_at =
        MIN(MAX(pacing->strangers_full_at, now) + cpu_us * STRANGERS_DIVISOR,
            now + STRANGERS_BURST_US + LONGEST_STANDSTILL_US);
}

void payer_clear(Payer *payer)
{
    leave_line(payer);
    pay(payer);
    g_free((char *)payer->holder.name);
    g_free(payer->pool);
}

static const char *pool_of(const Pacing *pacing, const Session *session)
{
    const Plan *plan = scheduler_plan(governor_scheduler(governor_of(pacing)));
    if (!plan)
        return NULL;
    Identity identity;
    Route route;
    admission_identify(&identity, session, session->variables);
    route_query(plan, &identity, &route);
    identity_clear(&identity);
    return route.pool;
}

void payer_follow(Payer *payer, const Session *session, const Operation *operation)
{
    const char *pool =
        operation && operation->is_routed ? operation->pool_path : pool_of(payer->pacing, session);
    if (is_stranger(payer))
        payer->pacing->strangers_full_at -= payer->unpaid_us * STRANGERS_DIVISOR;
    if (is_stranger(payer) || g_strcmp0(pool, payer->pool) != 0) {
        leave_line(payer);
        payer->has_pass = false;
        g_free(payer->pool);
        payer->pool = g_strdup(pool);
    }
    if (g_strcmp0(payer->holder.name, session->folded_user) != 0) {
        g_free((char *)payer->holder.name);
        payer->holder = session_holder(session);
        payer->holder.name = g_strdup(payer->holder.name);
    }
}

void payer_begin_step(Payer *payer)
{
    governor_begin_step(governor_of(payer->pacing));
}

void payer_end_step(Payer *payer)
{
    payer->has_pass = false;
    payer_charge(payer, governor_end_step(governor_of(payer->pacing)));
}

static gboolean is_full(void *user G_GNUC_UNUSED, void *full_at, void *now)
{
    return *(const int64_t *)full_at <= *(const int64_t *)now;
}

static bool draw_excuse(Pacing *pacing, const char *user)
{
    int64_t now = g_get_monotonic_time();
    if (g_hash_table_size(pacing->excuses) >= pacing->sweep_at) {
        g_hash_table_foreach_remove(pacing->excuses, is_full, &now);
        pacing->sweep_at = 2 * g_hash_table_size(pacing->excuses) + FEWEST_TO_SWEEP;
    }
    int64_t *full_at = g_hash_table_lookup(pacing->excuses, user);
    if (!full_at)
        g_hash_table_insert(pacing->excuses, g_strdup(user), full_at = g_new0(int64_t, 1));
    if (*full_at - now >= EXCUSED_BURST_US)
        return false;
    *full_at = MAX(*full_at, now) + EXCUSED_CALL_US;
    return true;
}

static bool may_pass_line(Payer *payer, Urgency urgency)
{
    if (is_stranger(payer))
        return payer->is_admitted && payer->unpaid_us < STRANGER_PASS_US;
    if (urgency == URGENCY_SMALL && !payer->is_excused && !payer->line)
        payer->is_excused = draw_excuse(payer->pacing, payer->holder.name);
    return urgency == URGENCY_AT_ONCE || (urgency == URGENCY_SMALL && payer->is_excused);
}

/* An excused call still lets another pool's short query finish, for as long as a line would stand.
 */
static bool stands_aside(Payer *payer)
{
    int64_t now = g_get_monotonic_time();
    int64_t delay =
        scheduler_allowance_delay(governor_scheduler(governor_of(payer->pacing)), payer->pool, now);
    if (delay && !payer->aside_until)
        payer->aside_until = now + LONGEST_STANDSTILL_US;
    delay = MIN(delay, payer->aside_until - now);
    if (delay > 0)
        set_timer(payer->wake, delay);
    return delay > 0;
}

bool payer_may_work(Payer *payer, Urgency urgency)
{
    if (!payer->has_pass) {
        Line *line = find_line(payer);
        int64_t delay = delay_of(payer->pacing, is_stranger(payer), payer->pool);
        if (delay || (line && line->payers.length)) {
            if (may_pass_line(payer, urgency)) {
                leave_line(payer);
                return urgency != URGENCY_SMALL || is_stranger(payer) || !stands_aside(payer);
            }
            if (!payer->line)
                join_line(payer, line, delay);
            return false;
        }
    }
    payer->has_pass = true;
    if (is_stranger(payer) && payer->unpaid_us >= STRANGER_PASS_US)
        pay(payer);
    payer->is_admitted = true;
    return true;
}

bool payer_is_waiting(const Payer *payer)
{
    return payer->line != NULL;
}

bool payer_has_waited(const Payer *payer)
{
    return g_get_monotonic_time() < payer->wary_until;
}

void payer_attend(Payer *payer)
{
    if (!payer->is_attended && !is_stranger(payer))
        governor_attend(governor_of(payer->pacing), payer->pool, &payer->caller);
    payer->is_attended = true;
}

void payer_reply(Payer *payer)
{
    if (!is_stranger(payer))
        governor_expect(governor_of(payer->pacing), payer->pool, &payer->caller);
    payer->is_attended = payer->is_excused = false;
    payer->aside_until = 0;
}

static void charge_thread(Payer *payer)
{
    int64_t cpu_us = pace_cpu_us(payer->pace);
    payer_charge(payer, cpu_us - payer->paid_thread_us);
    payer->paid_thread_us = cpu_us;
}

/* Most work is over before its first tick. The rest is paused as long as a line would stand. */
static void on_thread_tick(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Payer *payer = data;
    int64_t now = g_get_monotonic_time();
    charge_thread(payer);
    int64_t delay = delay_of(payer->pacing, is_stranger(payer), payer->pool);
    if (payer->paused_at)
        delay = MIN(delay, payer->paused_at + LONGEST_STANDSTILL_US - now);
    if (delay <= 0 || !payer->paused_at)
        payer->paused_at = delay > 0 ? now : 0;
    pace_set_cores(payer->pace, delay <= 0);
    set_timer(payer->tick, CLAMP(delay, THREAD_TICK_US, LONGEST_STANDSTILL_US));
}

static void do_thread_work(void *data)
{
    const Payer *payer = data;
    payer->work(payer->job);
}

static void end_thread_work(void *data)
{
    Payer *payer = data;
    charge_thread(payer);
    g_clear_pointer(&payer->pace, pace_free);
    g_clear_pointer(&payer->tick, event_free);
    payer->done(payer->job);
}

void payer_run(Payer *payer, BackgroundStep work, BackgroundStep done, void *job)
{
    Server *server = payer->pacing->server;
    payer->work = work;
    payer->done = done;
    payer->job = job;
    payer->paid_thread_us = payer->paused_at = 0;
    payer->tick = evtimer_new(server->loop, on_thread_tick, payer);
    set_timer(payer->tick, THREAD_TICK_US);
    payer->pace = pace_new(payer->holder.name);
    pace_set_pool(payer->pace, payer->pool);
    pace_set_cores(payer->pace, 1);
    pace_run(payer->pace, server->lane, do_thread_work, end_thread_work, payer);
}
