#include "wm/run/timesheet.h"

#include <string.h>

#define NO_WAIT (-1)
/* A spell is divided after this long, even with no whole reading. */
#define MAX_SPELL_US 250000

static void stay_clear(void *stay)
{
    g_free(((Stay *)stay)->pool);
}

static void wait_clear(void *wait)
{
    g_free(((Wait *)wait)->pool);
}

Timesheet *timesheet_new(const char *id, int64_t now)
{
    Timesheet *sheet = g_new(Timesheet, 1);
    *sheet = (Timesheet){
        .id = g_strdup(id),
        .stays = g_array_new(FALSE, FALSE, sizeof(Stay)),
        .waits = g_array_new(FALSE, FALSE, sizeof(Wait)),
        .rivals = rivals_new(),
        .now = now,
        .activity = {.cause = CAUSE_ANALYSIS},
        .restraint = NO_WAIT,
        .squeeze = NO_WAIT,
        .stall = NO_WAIT,
    };
    g_array_set_clear_func(sheet->stays, stay_clear);
    g_array_set_clear_func(sheet->waits, wait_clear);
    timeline_init(&sheet->timeline);
    return sheet;
}

void timesheet_free(Timesheet *sheet)
{
    g_free(sheet->id);
    g_array_unref(sheet->stays);
    g_array_unref(sheet->waits);
    g_array_unref(sheet->rivals);
    timeline_clear(&sheet->timeline);
    g_free(sheet);
}

static Stay *present_stay(const Timesheet *sheet)
{
    return &g_array_index(sheet->stays, Stay, sheet->stay);
}

static Wait *wait_at(const Timesheet *sheet, int index)
{
    return &g_array_index(sheet->waits, Wait, index);
}

static int find_wait(Timesheet *sheet, Restraint restraint)
{
    if (restraint.curb == CURB_NONE)
        return NO_WAIT;
    for (int i = 0; i < (int)sheet->waits->len; i++)
        if (wait_at(sheet, i)->curb == restraint.curb &&
            !g_strcmp0(wait_at(sheet, i)->pool, restraint.pool))
            return i;
    Wait wait = {restraint.curb, g_strdup(restraint.pool), 0};
    g_array_append_val(sheet->waits, wait);
    return (int)sheet->waits->len - 1;
}

void timesheet_add_wait(Timesheet *sheet, Restraint restraint, int64_t us)
{
    int index = us ? find_wait(sheet, restraint) : NO_WAIT;
    if (index != NO_WAIT)
        wait_at(sheet, index)->us += us;
}

static void book(Timesheet *sheet, Cause cause, int64_t us)
{
    if (!us)
        return;
    present_stay(sheet)->us[cause] += us;
    sheet->unblamed_us += cause == CAUSE_THROTTLED ? us : 0;
    timeline_add(&sheet->timeline, (Span){cause, sheet->stay, us});
}

static void book_wait(Timesheet *sheet, int index, int64_t us)
{
    if (index != NO_WAIT)
        wait_at(sheet, index)->us += us;
    book(sheet, curb_cause(index == NO_WAIT ? CURB_NONE : wait_at(sheet, index)->curb), us);
}

/* Before it is routed, its time waits for its first pool. */
void timesheet_advance(Timesheet *sheet, int64_t now)
{
    int64_t us = now - sheet->now;
    if (us <= 0 || !sheet->stays->len || sheet->standing == STANDS_ENDED)
        return;
    sheet->now = now;
    present_stay(sheet)->elapsed_us += us;
    present_stay(sheet)->slot_us += sheet->standing == STANDS_WITH_SLOT ? us : 0;
    if (sheet->standing == STANDS_IN_QUEUE) {
        book(sheet, CAUSE_QUEUE, us);
    } else if (sheet->is_paused && sheet->activity.cause != CAUSE_CLIENT_WAIT) {
        book_wait(sheet, sheet->restraint, us);
    } else {
        sheet->open_us[sheet->activity.cause] += us;
        sheet->unread_us += us;
        sheet->squeeze = sheet->restraint == NO_WAIT ? sheet->squeeze : sheet->restraint;
    }
}

static int64_t spell_us(const Timesheet *sheet)
{
    int64_t us = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        us += sheet->open_us[cause];
    return us;
}

/* Takes up to `most` out of `*from`. */
static int64_t draw(int64_t *from, int64_t most)
{
    int64_t drawn = CLAMP(most, 0, *from);
    *from -= drawn;
    return drawn;
}

static int64_t part_of(int64_t amount, int64_t part, int64_t whole)
{
    return whole ? (int64_t)((double)amount * ((double)part / (double)whole)) : 0;
}

/* Takes time that the meters explain out of the spell, first where it had no cause to be idle. */
static int64_t explain(Timesheet *sheet, int64_t most)
{
    int64_t us = 0;
    for (Cause cause = CAUSE_COUNT; cause-- > 0;)
        us += draw(&sheet->open_us[cause], most - us);
    return us;
}

/* Threads that together were busy for longer than the spell share it in proportion. */
static void book_threads(Timesheet *sheet)
{
    int64_t core_wait_us = sheet->latest.core_wait_us - sheet->booked.core_wait_us;
    int64_t waits_us = core_wait_us + sheet->latest.io_us - sheet->booked.io_us;
    int64_t busy_us = sheet->open_cpu_us + waits_us;
    int64_t explained_us = explain(sheet, busy_us);
    int64_t late_us = draw(&sheet->unexplained_us, MIN(waits_us, busy_us - explained_us));
    int64_t work_us = part_of(explained_us, sheet->open_cpu_us, busy_us - late_us);
    int64_t lost_us = explained_us - work_us + late_us;
    book(sheet, CAUSE_WORK, work_us);
    int64_t for_cores_us = part_of(lost_us, core_wait_us, waits_us);
    book_wait(sheet, sheet->squeeze, for_cores_us);
    book(sheet, CAUSE_IO, lost_us - for_cores_us);
}

static void end_spell(Timesheet *sheet)
{
    book(sheet, CAUSE_PROCESS_WAIT,
         explain(sheet, sheet->latest.process_wait_us - sheet->booked.process_wait_us));
    if (sheet->activity.is_metered)
        book_threads(sheet);
    sheet->unexplained_us += draw(&sheet->open_us[CAUSE_OTHER], INT64_MAX);
    book_wait(sheet, sheet->stall, draw(&sheet->open_us[CAUSE_CAPPED], INT64_MAX));
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        book(sheet, cause, draw(&sheet->open_us[cause], INT64_MAX));
    sheet->booked = sheet->latest;
    sheet->open_cpu_us = sheet->unread_us = 0;
    sheet->squeeze = NO_WAIT;
}

static void end_stretch(Timesheet *sheet)
{
    end_spell(sheet);
    book(sheet, CAUSE_OTHER, draw(&sheet->unexplained_us, INT64_MAX));
    timeline_end_stretch(&sheet->timeline);
}

static guint find_stay(Timesheet *sheet, const char *pool)
{
    for (guint i = 0; i < sheet->stays->len; i++)
        if (!g_strcmp0(g_array_index(sheet->stays, Stay, i).pool, pool))
            return i;
    Stay stay = {.pool = g_strdup(pool), .entered_at = sheet->now};
    g_array_append_val(sheet->stays, stay);
    return sheet->stays->len - 1;
}

void timesheet_enter(Timesheet *sheet, const char *pool, Standing standing, int64_t now)
{
    if (!sheet->stays->len)
        find_stay(sheet, pool);
    timesheet_advance(sheet, now);
    guint stay = standing == STANDS_ENDED ? sheet->stay : find_stay(sheet, pool);
    if (stay != sheet->stay || standing != sheet->standing)
        end_stretch(sheet);
    sheet->stay = stay;
    sheet->standing = standing;
    sheet->restraint = NO_WAIT;
    sheet->is_paused = false;
}

static int64_t growth(int64_t *counted, int64_t total)
{
    int64_t grown = total - *counted;
    *counted = total;
    return grown;
}

void timesheet_count(Timesheet *sheet, int64_t cpu_us, const int64_t metrics[METRIC_COUNT])
{
    if (!sheet->stays->len)
        return;
    Stay *stay = present_stay(sheet);
    int64_t used_us = growth(&sheet->counted.cpu_us, cpu_us);
    stay->cpu_us += used_us;
    sheet->open_cpu_us += used_us;
    stay->bytes_read += growth(&sheet->counted.bytes_read, metrics[METRIC_BYTES_READ]);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        stay->bytes_moved[direction] +=
            growth(&sheet->counted.bytes_moved[direction], metrics[metric_of_io(direction)]);
}

void timesheet_begin(Timesheet *sheet, Activity activity, int64_t now)
{
    timesheet_advance(sheet, now);
    end_stretch(sheet);
    sheet->activity = activity;
    sheet->latest = sheet->booked = (Meters){0};
}

void timesheet_set_cause(Timesheet *sheet, Cause cause, int64_t now)
{
    timesheet_advance(sheet, now);
    sheet->activity.cause = cause;
}

void timesheet_restrain(Timesheet *sheet, Restraint restraint, bool is_paused, int64_t now)
{
    timesheet_advance(sheet, now);
    sheet->restraint = find_wait(sheet, restraint);
    sheet->is_paused = is_paused;
}

void timesheet_read(Timesheet *sheet, Meters meters, bool is_whole, Restraint stall, int64_t now)
{
    timesheet_advance(sheet, now);
    sheet->latest = (Meters){MAX(meters.core_wait_us, sheet->latest.core_wait_us),
                             MAX(meters.io_us, sheet->latest.io_us),
                             MAX(meters.process_wait_us, sheet->latest.process_wait_us)};
    if (stall.curb != CURB_NONE) {
        sheet->stall = find_wait(sheet, stall);
        sheet->open_us[CAUSE_CAPPED] += draw(&sheet->open_us[CAUSE_OTHER], sheet->unread_us);
    }
    sheet->unread_us = 0;
    if (is_whole || !sheet->activity.is_metered || spell_us(sheet) >= MAX_SPELL_US)
        end_spell(sheet);
}

void timesheet_unbooked(const Timesheet *sheet, int64_t us[CAUSE_COUNT])
{
    memcpy(us, sheet->open_us, sizeof sheet->open_us);
    if (sheet->activity.is_metered)
        us[CAUSE_WORK] += draw(&us[CAUSE_OTHER], INT64_MAX);
    us[CAUSE_OTHER] += sheet->unexplained_us;
}

void timesheet_parts(const Timesheet *sheet, int64_t us[CAUSE_COUNT])
{
    timesheet_unbooked(sheet, us);
    for (guint i = 0; i < sheet->stays->len; i++)
        for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
            us[cause] += g_array_index(sheet->stays, Stay, i).us[cause];
}

const Wait *timesheet_longest_wait(const Timesheet *sheet)
{
    const Wait *longest = NULL;
    for (int i = 0; i < (int)sheet->waits->len; i++)
        if (wait_at(sheet, i)->us > (longest ? longest->us : 0))
            longest = wait_at(sheet, i);
    return longest;
}
