#include "server/run/accounts.h"

#include "base/amounts.h"
#include "server/core/history.h"
#include "server/run/admission.h"
#include "server/run/turns.h"
#include "server/run/views.h"

#define US_PER_MS 1000
#define MAX_WAITS_SHOWN 8
/* Any query can lose this much between two deals of the cores. */
#define SLIGHT_WAIT_US 5000

static Timesheet *timesheet_of(const Task *task)
{
    return admission_query(task)->timesheet;
}

/* A reader that is idle waits for the sys database. An executor has its own meter for I/O. */
static Cause cause_of_run(const Task *task)
{
    if (task->admission->cluster)
        return CAUSE_REMOTE;
    return task->admission->is_light && !task->admission->on_trial ? CAUSE_IO : CAUSE_OTHER;
}

static bool is_committing(const Task *task, const Stage *stage)
{
    if (task->statement && task->statement->kind == STATEMENT_PROFILE_WRITE)
        return false;
    bool has_written = task->reply && task->analysis && task->analysis->writes->len;
    return has_written || stage->in_catalog || stage->commits || turns_hold_any(task);
}

static bool is_preparing(const Task *task)
{
    return (task->text && !task->statement) || (task->admission->is_query && !task->reply);
}

static Activity activity_of(const Task *task, const Stage *stage)
{
    switch (stages_phase(task)) {
    case TASK_ANALYZING:
    case TASK_QUEUED:
        return (Activity){.cause = CAUSE_ANALYSIS};
    case TASK_EXECUTING:
        return (Activity){cause_of_run(task), .is_metered = !task->admission->cluster};
    case TASK_WAITING:
        return (Activity){.cause = stage->on_spool_change ? CAUSE_CLIENT_WAIT
                                   : stage->waits_for     ? CAUSE_TABLE_WAIT
                                                          : CAUSE_OTHER};
    default:
        break;
    }
    if (is_committing(task, stage))
        return (Activity){.cause = CAUSE_COMMIT};
    if (is_preparing(task))
        return (Activity){.cause = CAUSE_ANALYSIS};
    return stages_phase(task) == TASK_ON_LOOP ? (Activity){.cause = CAUSE_WORK}
                                              : (Activity){CAUSE_IO, .is_metered = true};
}

void accounts_begin_stage(const Task *task, const Stage *stage)
{
    timesheet_begin(timesheet_of(task), activity_of(task, stage), g_get_monotonic_time());
}

/* A spool that is within its limits holds rows back only for its writes to disk. */
void accounts_hold_rows(const Task *task, bool is_held)
{
    Cause cause = !is_held                                      ? cause_of_run(task)
                  : spool_limit_reached(task->operation->spool) ? CAUSE_CLIENT_WAIT
                                                                : CAUSE_IO;
    timesheet_set_cause(timesheet_of(task), cause, g_get_monotonic_time());
}

static const Timesheet *up_to_date(const Task *task, bool with_rivals, int64_t now)
{
    scheduler_account(governor_scheduler(task->server->governor), admission_query(task),
                      with_rivals, now);
    return timesheet_of(task);
}

/* The next part in whole milliseconds, rounded so that the parts add up to their rounded total. */
static json_int_t next_ms(int64_t *total_us, int64_t us)
{
    int64_t before_ms = *total_us / US_PER_MS;
    *total_us += us;
    return *total_us / US_PER_MS - before_ms;
}

static json_t *wait_reason(const Timesheet *sheet, bool has_queued)
{
    const Wait *wait = timesheet_longest_wait(sheet);
    if (!wait || (!has_queued && wait->us < SLIGHT_WAIT_US))
        return json_null();
    return wait->pool ? json_sprintf("%s in pool %s", curb_names[wait->curb], wait->pool)
                      : json_string(curb_names[wait->curb]);
}

void accounts_add_columns(const Task *task, json_t *row, int64_t now)
{
    const Timesheet *sheet = up_to_date(task, false, now);
    int64_t us[CAUSE_COUNT];
    timesheet_parts(sheet, us);
    int64_t total_us = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        char column[32];
        g_strlcpy(column, cause_names[cause], sizeof column);
        g_strlcat(column, "_ms", sizeof column);
        json_object_set_new(row, column, json_integer(next_ms(&total_us, us[cause])));
    }
    json_object_set_new(row, metric_column(METRIC_ELAPSED_MS),
                        json_integer(admission_query(task)->metrics[METRIC_ELAPSED_MS]));
    json_object_set_new(row, "wait_reason", wait_reason(sheet, us[CAUSE_QUEUE] > 0));
}

static json_t *pool_row(const Task *task, const Stay *stay, Stay *total)
{
    int64_t entered_us = stay->entered_at - admission_query(task)->submitted_at;
    return json_pack(
        "{ss sI sI sI sI sI sI sI sI sI sI}", "pool_path", views_shown_path(stay->pool),
        "enter_time", (json_int_t)task->admission->submit_time + entered_us, "cpu_ms",
        next_ms(&total->cpu_us, stay->cpu_us), "elapsed_ms",
        next_ms(&total->elapsed_us, stay->elapsed_us), "queue_ms",
        next_ms(&total->us[CAUSE_QUEUE], stay->us[CAUSE_QUEUE]), "execution_ms",
        next_ms(&total->slot_us, views_executes_throughout(admission_query(task)) ? stay->elapsed_us
                                                                                  : stay->slot_us),
        "throttled_ms", next_ms(&total->us[CAUSE_THROTTLED], stay->us[CAUSE_THROTTLED]),
        "capped_ms", next_ms(&total->us[CAUSE_CAPPED], stay->us[CAUSE_CAPPED]), "bytes_read",
        (json_int_t)stay->bytes_read, "io_read_bytes", (json_int_t)stay->bytes_moved[IO_READ],
        "io_written_bytes", (json_int_t)stay->bytes_moved[IO_WRITE]);
}

void accounts_record_pools(const Task *task, const json_t *row)
{
    static const char *const shared[] = {"query_id", "user_name", "engine", "end_time"};
    const GArray *stays = timesheet_of(task)->stays;
    Stay total = {0};
    for (guint i = 0; i < stays->len; i++) {
        json_t *own = pool_row(task, &g_array_index(stays, Stay, i), &total);
        for (size_t k = 0; k < G_N_ELEMENTS(shared); k++)
            json_object_set_new(own, shared[k], json_copy(json_object_get(row, shared[k])));
        history_record(task->server->history, RECORD_QUERY_POOL,
                       amounts_mark(own, amounts_are_marked(row)));
    }
}

static void add_span(json_t *spans, const Timesheet *sheet, Span span, int64_t *total_us)
{
    const char *cause = cause_names[span.cause];
    const char *pool = views_shown_path(g_array_index(sheet->stays, Stay, span.stay).pool);
    json_int_t start_ms = *total_us / US_PER_MS;
    json_int_t ms = next_ms(total_us, span.us);
    if (span.us < US_PER_MS)
        return;
    json_t *last = json_array_get(spans, json_array_size(spans) - 1);
    if (last && json_text_is(last, "cause", cause) && json_text_is(last, "pool", pool))
        json_object_set_new(last, "ms", json_integer(json_integer_of(last, "ms") + ms));
    else
        json_array_append_new(spans, json_pack("{ss ss sI sI}", "cause", cause, "pool", pool,
                                               "start_ms", start_ms, "ms", ms));
}

static json_t *spans_of(const Timesheet *sheet)
{
    json_t *spans = json_array();
    int64_t total_us = 0;
    for (guint i = 0; i < sheet->timeline.spans->len; i++)
        add_span(spans, sheet, g_array_index(sheet->timeline.spans, Span, i), &total_us);
    int64_t unbooked_us[CAUSE_COUNT];
    timesheet_unbooked(sheet, unbooked_us);
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        add_span(spans, sheet, (Span){cause, sheet->stay, unbooked_us[cause]}, &total_us);
    return spans;
}

/* Takes over an object with an "ms", and leaves it out if that is 0. */
static void insert_longest_first(json_t *list, json_t *entry)
{
    json_int_t ms = json_integer_of(entry, "ms");
    size_t place = 0;
    while (place < json_array_size(list) &&
           json_integer_of(json_array_get(list, place), "ms") >= ms)
        place++;
    if (ms)
        json_array_insert(list, place, entry);
    json_decref(entry);
}

static json_t *waits_of(const Timesheet *sheet)
{
    json_t *waits = json_array();
    for (guint i = 0; i < sheet->waits->len; i++) {
        const Wait *wait = &g_array_index(sheet->waits, Wait, i);
        insert_longest_first(waits, json_pack("{ss ss sI}", "limit", curb_names[wait->curb], "pool",
                                              views_shown_path(wait->pool), "ms",
                                              (json_int_t)wait->us / US_PER_MS));
        json_array_remove(waits, MAX_WAITS_SHOWN);
    }
    return waits;
}

json_t *accounts_timeline(const Task *task)
{
    const Timesheet *sheet = up_to_date(task, false, g_get_monotonic_time());
    return json_pack("{so so}", "spans", spans_of(sheet), "waits", waits_of(sheet));
}

json_t *accounts_holders(const Task *task)
{
    const GArray *rivals = up_to_date(task, true, g_get_monotonic_time())->rivals;
    json_t *holders = json_array();
    for (guint i = 0; i < rivals->len; i++) {
        const Rival *rival = &g_array_index(rivals, Rival, i);
        insert_longest_first(holders,
                             json_pack("{ss ss? ss? ss? sI}", "held",
                                       rival->had == HAD_SLOT ? "slot" : "cores", "query_id",
                                       rival->id, "user_name", rival->user, "pool",
                                       rival->user ? views_shown_path(rival->pool) : NULL, "ms",
                                       (json_int_t)rival->us / US_PER_MS));
    }
    return holders;
}
