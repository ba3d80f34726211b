/*
 * Books each microsecond of a statement to one cause, in the pool where it passed.
 *
 * Waits for a slot and pauses are timed as the scheduler decides them. The rest goes to what the
 * statement is doing. If that is *metered*, it is divided as the time of its threads was: on a
 * core, waiting for one, and in I/O. Only time for which they were idle goes to the activity's
 * cause.
 */
#pragma once

#include "base/metric.h"
#include "wm/run/rivals.h"
#include "wm/run/timeline.h"

typedef enum { STANDS_WITHOUT_SLOT, STANDS_IN_QUEUE, STANDS_WITH_SLOT, STANDS_ENDED } Standing;

typedef struct {
    Cause cause;
    bool is_metered;
} Activity;

/* A curb, and the pool that has it. */
typedef struct {
    Curb curb;
    const char *pool;
} Restraint;

/* These count from the start of the activity, and the first two add up its threads. */
typedef struct {
    int64_t core_wait_us;
    int64_t io_us;
    int64_t process_wait_us;
} Meters;

/* All of a statement's visits to one pool. */
typedef struct {
    char *pool; /* NULL for unmanaged */
    int64_t entered_at;
    int64_t elapsed_us;
    int64_t slot_us;
    int64_t cpu_us;
    int64_t us[CAUSE_COUNT];
    int64_t bytes_read;
    int64_t bytes_moved[IO_DIRECTIONS];
} Stay;

typedef struct {
    Curb curb;
    char *pool;
    int64_t us;
} Wait;

/* Others read these fields, and blame.c writes the last group. */
typedef struct {
    char *id;
    GArray *stays;
    GArray *waits;
    GArray *rivals;
    Timeline timeline;

    int64_t now;
    guint stay;
    Stay counted; /* its CPU and bytes, as far as stays have them */
    Standing standing;
    Activity activity;
    bool is_paused;
    int restraint; /* this and the next two are among the waits, or -1 */

    /* The spell that awaits a reading: time in which it was free to run, by its cause if idle. */
    int squeeze; /* why it had fewer cores than threads in that */
    int stall;   /* the rate that it waited on */
    int64_t open_us[CAUSE_COUNT];
    int64_t open_cpu_us;
    int64_t unread_us; /* the part of the spell since the last reading */
    Meters latest;
    Meters booked;
    int64_t unexplained_us; /* a wait is reported only once it is over, so this may yet be one */

    int64_t unblamed_us; /* throttled time whose rivals have yet to be named */
    CurbTimes queue_seen;
    Curb queue_curb; /* the last that its wait for a slot was mostly on */
    int64_t slots_seen_at;
} Timesheet;

Timesheet *timesheet_new(const char *id, int64_t now);
void timesheet_free(Timesheet *sheet);

void timesheet_advance(Timesheet *sheet, int64_t now);

/* Any restraint ends here. `pool` is ignored at the end. */
void timesheet_enter(Timesheet *sheet, const char *pool, Standing standing, int64_t now);

/* What it has used in its whole life. Its pool gets the growth, even after the end. */
void timesheet_count(Timesheet *sheet, int64_t cpu_us, const int64_t metrics[METRIC_COUNT]);

/* The first starts the meters anew. With the second, the same work has another cause to be idle. */
void timesheet_begin(Timesheet *sheet, Activity activity, int64_t now);
void timesheet_set_cause(Timesheet *sheet, Cause cause, int64_t now);

/* It is paused, or its threads must share cores; or with CURB_NONE, neither. */
void timesheet_restrain(Timesheet *sheet, Restraint restraint, bool is_paused, int64_t now);

/* `stall` is the rate at which it was found waiting. Unless `is_whole`, core_wait_us is old. */
void timesheet_read(Timesheet *sheet, Meters meters, bool is_whole, Restraint stall, int64_t now);

void timesheet_add_wait(Timesheet *sheet, Restraint restraint, int64_t us);

/* The time that is not yet in its stays and its timeline. Metered work is taken to have run. */
void timesheet_unbooked(const Timesheet *sheet, int64_t us[CAUSE_COUNT]);

/* With that, they add up to its time so far. */
void timesheet_parts(const Timesheet *sheet, int64_t us[CAUSE_COUNT]);

/* NULL if there was none. */
const Wait *timesheet_longest_wait(const Timesheet *sheet);
