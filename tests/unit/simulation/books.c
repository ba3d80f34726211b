/* The timesheets, against books that are kept by looking at every query after every event. */
#include <string.h>

#include "world.h"

/* The limit that SYS.WM_QUERIES gives in words. */
static Curb curb_in_reason(const World *world, const Query *query)
{
    g_autofree char *reason = scheduler_wait_reason(world->scheduler, query);
    Curb curb = CURB_NONE + 1;
    while (curb < CURB_EXECUTORS && !strstr(reason, curb_names[curb]))
        curb++;
    return curb;
}

/* The queue counts memory by its first query, and the words by each one's own need. */
static Curb lumped(Curb curb)
{
    return curb == CURB_MEMORY ? CURB_EXECUTORS : curb;
}

static void keep_books(const World *world, Client *client)
{
    Books *books = &client->books;
    const Query *query = client->query;
    int64_t us = world->now - MAX(books->at, query->submitted_at);
    books->queued_us[books->curb] += us;
    books->paused_us += books->is_paused ? us : 0;
    books->at = world->now;
    books->curb = query_is_waiting(query) ? lumped(curb_in_reason(world, query)) : CURB_NONE;
    books->is_paused =
        !query->cores && (query->state == QUERY_RUNNING || query->state == QUERY_WORKING);
    books->met_own_limit |=
        client->reading.is_stalled[IO_READ] || client->reading.is_stalled[IO_WRITE];
    if (!query->pool)
        return;
    books->met_own_limit |= share_is_capped(&query->share) || query->share.is_held;
    books->met_plan_or_rival |=
        scheduler_plan(world->scheduler) ||
        scheduler_started(world->scheduler)->length + scheduler_working(world->scheduler)->length >
            1;
}

static void check_waits(const World *world, const Client *client, const int64_t *parts)
{
    const GArray *waits = client->query->timesheet->waits;
    int64_t us[CURB_COUNT] = {0};
    int64_t total_us = 0;
    for (guint i = 0; i < waits->len; i++) {
        us[lumped(g_array_index(waits, Wait, i).curb)] += g_array_index(waits, Wait, i).us;
        total_us += g_array_index(waits, Wait, i).us;
    }
    for (Curb curb = CURB_NONE + 1; curb <= CURB_EXECUTORS; curb++)
        REQUIRE(world, us[curb] == client->books.queued_us[curb],
                "a wait for a slot is put down to another limit than its reason gave");
    REQUIRE(world, total_us == parts[CAUSE_QUEUE] + parts[CAUSE_THROTTLED] + parts[CAUSE_CAPPED],
            "a wait has no limit");
}

static void check_lists(const World *world, const Query *query, const int64_t *parts)
{
    const Timesheet *sheet = query->timesheet;
    int64_t us[CAUSE_COUNT] = {0};
    for (guint i = 0; i < sheet->timeline.spans->len; i++)
        us[g_array_index(sheet->timeline.spans, Span, i).cause] +=
            g_array_index(sheet->timeline.spans, Span, i).us;
    REQUIRE(world, memcmp(us, parts, sizeof us) == 0, "the timeline differs from the parts");
    int64_t cores_us = 0;
    for (guint i = 0; i < sheet->rivals->len; i++) {
        const Rival *rival = &g_array_index(sheet->rivals, Rival, i);
        REQUIRE(world, g_strcmp0(rival->id, sheet->id), "a query is its own rival");
        cores_us += rival->had == HAD_CORES ? rival->us : 0;
    }
    REQUIRE(world, cores_us <= parts[CAUSE_THROTTLED], "rivals took more than was lost");
    REQUIRE(world, sheet->timeline.spans->len <= MAX_SPANS && sheet->rivals->len <= MAX_RIVALS,
            "a list has passed its bound");
}

static void check_stays(const World *world, const Query *query)
{
    const GArray *stays = query->timesheet->stays;
    Stay total = {0};
    for (guint i = 0; i < stays->len; i++) {
        total.cpu_us += g_array_index(stays, Stay, i).cpu_us;
        total.slot_us += g_array_index(stays, Stay, i).slot_us;
    }
    REQUIRE(world, total.cpu_us == query->cpu_us && total.slot_us == query->ran_us,
            "the pools' bills do not add up");
}

static void audit(const World *world, const Client *client)
{
    const Query *query = client->query;
    int64_t parts[CAUSE_COUNT];
    timesheet_parts(query->timesheet, parts);
    int64_t total_us = 0;
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        REQUIRE(world, parts[cause] >= 0, "a part is negative");
        total_us += parts[cause];
    }
    REQUIRE(world, total_us == world->now - query->submitted_at, "the parts do not add up");
    REQUIRE(world, parts[CAUSE_QUEUE] == query->waited_us, "the queue has another time");
    REQUIRE(world, parts[CAUSE_THROTTLED] + parts[CAUSE_CAPPED] >= client->books.paused_us,
            "a pause is neither throttled nor capped");
    REQUIRE(world, !parts[CAUSE_CAPPED] || client->books.met_own_limit,
            "a query is capped with no cap or rate");
    REQUIRE(world, !parts[CAUSE_THROTTLED] || client->books.met_plan_or_rival,
            "a query is throttled for nobody");
    check_waits(world, client, parts);
    check_lists(world, query, parts);
    check_stays(world, query);
}

void world_check_books(World *world)
{
    FOR_EACH_CLIENT (client, world) {
        keep_books(world, client);
        if (client->ended)
            audit(world, client);
    }
}
