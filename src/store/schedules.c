#include "store/schedules.h"

static void schedule_clear(void *data)
{
    Schedule *schedule = data;
    g_free(schedule->name);
    g_free(schedule->cron);
    g_free(schedule->time_zone);
    g_free(schedule->plan);
    g_free(schedule->author);
}

GArray *schedules_load(Store *store)
{
    GArray *schedules = g_array_new(FALSE, FALSE, sizeof(Schedule));
    g_array_set_clear_func(schedules, schedule_clear);
    Rows *rows = store_query(store,
                             "SELECT name, cron, time_zone, plan, author, next_time, "
                             "last_time FROM schedules ORDER BY name",
                             "");
    while (store_next(store, rows)) {
        Schedule schedule = {
            .name = g_strdup(store_text(rows, 0)),
            .cron = g_strdup(store_text(rows, 1)),
            .time_zone = g_strdup(store_text(rows, 2)),
            .plan = g_strdup(store_text(rows, 3)),
            .author = g_strdup(store_text(rows, 4)),
            .next_time = store_integer(rows, 5),
            .last_time = store_integer(rows, 6),
        };
        g_array_append_val(schedules, schedule);
    }
    return schedules;
}

bool schedules_contain(Store *store, const char *name)
{
    return store_run(store, "SELECT 1 FROM schedules WHERE name = ?", "t", name);
}

char *schedules_of_plan(Store *store, const char *plan)
{
    Rows *rows = store_query(store, "SELECT min(name) FROM schedules WHERE plan = ?", "t", plan);
    return store_next(store, rows) ? g_strdup(store_text(rows, 0)) : NULL;
}

int64_t schedules_count(Store *store, const char *status)
{
    Rows *rows =
        store_query(store, "SELECT count(*) FROM schedules WHERE last_status = ?", "t", status);
    return store_next(store, rows) ? store_integer(rows, 0) : 0;
}

void schedules_add(Store *store, const Schedule *schedule)
{
    store_run(store,
              "INSERT INTO schedules (name, cron, time_zone, plan, author, next_time) "
              "VALUES (?, ?, ?, ?, ?, ?)",
              "ttttti", schedule->name, schedule->cron, schedule->time_zone, schedule->plan,
              schedule->author, schedule->next_time);
}

void schedules_remove(Store *store, const char *name)
{
    store_run(store, "DELETE FROM schedules WHERE name = ?", "t", name);
}

void schedules_set_next(Store *store, const char *name, int64_t time)
{
    store_run(store, "UPDATE schedules SET next_time = ? WHERE name = ?", "it", time, name);
}

void schedules_set_last(Store *store, const char *name, int64_t time, const char *status,
                        const char *reason)
{
    store_run(store,
              "UPDATE schedules SET last_time = ?, last_status = ?, last_reason = ? WHERE name = ?",
              "ittt", time, status, reason, name);
}
