#include "server/run/schedule/round.h"

#include "server/run/schedule/cron.h"
#include "store/plans.h"
#include "store/schedules.h"
#include "store/versions.h"

/* A clock that is set back by less than this repeats no switch. More is taken for a correction. */
#define SMALL_STEP_BACK (3 * G_TIME_SPAN_HOUR)
/* For a schedule that cannot be read, as when its zone's file has gone. */
#define RETRY_AFTER G_TIME_SPAN_HOUR

static const char *const status_names[SWITCH_STATUS_COUNT] = {"DONE", "SKIPPED", "FAILED"};

typedef struct {
    const Schedule *schedule;
    int64_t time;
} Due;

typedef struct {
    Store *store;
    Edit *edit;
    int64_t now;
    GArray *switches;
    GArray *dues;
} Round;

static void switch_clear(void *data)
{
    Switch *made = data;
    g_free(made->schedule);
    g_free(made->plan);
    g_free(made->author);
    g_free(made->reason);
}

GArray *switches_new(void)
{
    GArray *switches = g_array_new(FALSE, FALSE, sizeof(Switch));
    g_array_set_clear_func(switches, switch_clear);
    return switches;
}

static void conclude(const Round *round, Due due, SwitchStatus status, const char *reason)
{
    const Schedule *schedule = due.schedule;
    schedules_set_last(round->store, schedule->name, due.time, status_names[status], reason);
    Switch made = {g_strdup(schedule->name), g_strdup(schedule->plan), g_strdup(schedule->author),
                   status, g_strdup(reason)};
    g_array_append_val(round->switches, made);
}

/* Notes the schedule's latest firing if it has not been dealt with, and returns its next. */
static int64_t advance(const Round *round, const Schedule *schedule)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Cron) cron = cron_parse(schedule->cron, schedule->time_zone, &error);
    if (!cron && schedule->next_time > round->now)
        return schedule->next_time;
    if (!cron) {
        conclude(round, (Due){schedule, schedule->next_time}, SWITCH_FAILED, error->message);
        return round->now + RETRY_AFTER;
    }
    Due due = {schedule, cron_latest(cron, round->now)};
    if (due.time >= schedule->next_time)
        g_array_append_val(round->dues, due);

    bool stepped_back =
        schedule->last_time > round->now && schedule->last_time < round->now + SMALL_STEP_BACK;
    return cron_next(cron, stepped_back ? schedule->last_time : round->now);
}

/* Returns whether the plan is now the active one. */
static bool make_switch(const Round *round, Due due)
{
    const Schedule *schedule = due.schedule;
    g_autofree char *person = versions_author_between(round->store, due.time, round->now);
    if (person) {
        g_autofree char *reason = g_strdup_printf("%s has switched plans by hand since", person);
        conclude(round, due, SWITCH_SKIPPED, reason);
        return false;
    }
    g_autoptr(GError) error = NULL;
    Command command = {.kind = CMD_ACTIVATE_PLAN, .plan = schedule->plan};
    if (!edit_apply(round->edit, &command, &error)) {
        conclude(round, due, SWITCH_FAILED, error->message);
        return false;
    }
    bool changed = round->edit->active_changed;
    if (changed) {
        g_autofree char *cause = g_strconcat("SCHEDULE ", schedule->name, NULL);
        store_write_edit(round->store, round->edit);
        versions_add(round->store, plans_active(round->edit->plans),
                     &(Activation){schedule->author, cause, schedule->name, round->now});
    }
    conclude(round, due, SWITCH_DONE, changed ? NULL : "the plan was active already");
    return true;
}

static int by_time_descending(const void *a, const void *b)
{
    int64_t left = ((const Due *)a)->time;
    int64_t right = ((const Due *)b)->time;
    return (left < right) - (left > right);
}

/* The plan that would be active had each been made on time: that of the last which can be made. */
static void make_switches(const Round *round)
{
    g_autofree char *overtaken = NULL;
    g_array_sort(round->dues, by_time_descending);
    for (guint i = 0; i < round->dues->len; i++) {
        Due due = g_array_index(round->dues, Due, i);
        if (overtaken)
            conclude(round, due, SWITCH_SKIPPED, overtaken);
        else if (make_switch(round, due))
            overtaken =
                g_strdup_printf("schedule %s was due as well, and prevails", due.schedule->name);
    }
}

int64_t round_run(Store *store, Edit *edit, int64_t now, GArray *switches)
{
    g_autoptr(GArray) schedules = schedules_load(store);
    g_autoptr(GArray) dues = g_array_new(FALSE, FALSE, sizeof(Due));
    Round round = {store, edit, now, switches, dues};
    int64_t earliest = ROUND_NEVER;
    for (guint i = 0; i < schedules->len; i++) {
        const Schedule *schedule = &g_array_index(schedules, Schedule, i);
        int64_t next = advance(&round, schedule);
        if (next != schedule->next_time)
            schedules_set_next(store, schedule->name, next);
        earliest = MIN(earliest, next);
    }
    make_switches(&round);
    return earliest;
}

int64_t round_count_failing(Store *store)
{
    return schedules_count(store, status_names[SWITCH_FAILED]);
}
