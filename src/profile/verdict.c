#include "profile/verdict.h"

#include <string.h>

#include "profile/ills.h"
#include "profile/parts.h"
#include "profile/words.h"

/* Nobody asks why a query was slow that took less. */
#define QUICK_MS 100
#define IN_POOL " in pool "
/* The computing that no operator does: planning, opening files, and encoding the result. */
#define OVERHEAD "overhead"

/* A limit that can hold a query up. In `help`, a clause of ALTER POOL is given its statement. */
typedef struct {
    const char *name;
    const char *causes; /* the parts of the time that it can account for */
    const char *help;
    bool is_clause;
} Remedy;

static const Remedy remedies[] = {
    {"QUERY_PARALLELISM", "queue", "more slots", true},
    {"USER_PARALLELISM", "queue", "more slots for each user", true},
    {"MEMORY_LIMIT", "queue", "more memory for the pool", true},
    {"unmanaged_parallelism", "queue", "a higher unmanaged_parallelism", false},
    {"max_executors", "queue", "a higher max_executors", false},
    {"ALLOC_FRACTION", "throttled queue", "a larger share for the pool", true},
    {"SCHEDULING_POLICY", "throttled", "a pool of its own, or another policy", true},
    {"cores", "throttled", "a resource plan that gives it a share", false},
    {"MAX_FRACTION", "capped queue", "a higher cap", true},
    {"MAX_READ_RATE", "capped", "a higher rate", true},
    {"MAX_WRITE_RATE", "capped", "a higher rate", true},
};

/* What helps where no limit is known. The first of `ills` that the query has comes before that. */
static const struct {
    const char *cause;
    const char *help;
    const char *ills[5];
} habits[] = {
    {"queue", "more slots (QUERY_PARALLELISM, or unmanaged_parallelism with no plan)", {0}},
    {"throttled", "a larger ALLOC_FRACTION for its pool", {0}},
    {"capped", "a higher MAX_FRACTION, MAX_READ_RATE or MAX_WRITE_RATE", {0}},
    {"analysis", "a shorter statement, or fewer views and partitions to look up", {0}},
    {"process_wait", "a higher warm_executors, or fewer statements at once in its pool", {0}},
    {"starved", "moving those programs off the machine", {0}},
    {"table_wait", "fewer statements that use the table at once", {0}},
    {"client_wait", SLOW_READER_ADVICE, {0}},
    {"commit", "writing fewer files and partitions, or faster storage", {0}},
    {"remote", "filtering rows earlier, or more workers in the cluster", {0}},
    {"io",
     "reading fewer columns and files, or for remote tables a larger data_cache_size",
     {ILL_SPILL, ILL_SMALL_FILES, ILL_NO_PRUNING}},
    {"work",
     "filtering rows earlier, or more cores",
     {ILL_EXPLODING_JOIN, ILL_SPILL, ILL_SMALL_FILES, ILL_NO_PRUNING}},
    {OVERHEAD,
     "a simpler statement to plan, fewer files to open, or fewer rows to return",
     {ILL_SPILL, ILL_SMALL_FILES, ILL_NO_PRUNING}},
};

typedef struct {
    const Remedy *remedy;
    const char *pool; /* NULL for a limit of the server's */
} Obstacle;

static const Remedy *remedy_for(const char *cause, const char *limit, size_t length)
{
    for (const Remedy *each = remedies; limit && each < remedies + G_N_ELEMENTS(remedies); each++)
        if (strlen(each->name) == length && strncmp(each->name, limit, length) == 0 &&
            strstr(each->causes, cause))
            return each;
    return NULL;
}

/* The limit behind most of that part. History alone knows only the one that it waited on longest.
 */
static Obstacle find_obstacle(const json_t *profile, const char *cause)
{
    const json_t *waits = json_object_get(json_object_get(profile, "timeline"), "waits");
    for (size_t i = 0; i < json_array_size(waits); i++) {
        const json_t *wait = json_array_get(waits, i);
        const char *limit = json_text_of(wait, "limit");
        const char *pool = json_text_of(wait, "pool");
        const Remedy *remedy = remedy_for(cause, limit, limit ? strlen(limit) : 0);
        if (remedy)
            return (Obstacle){remedy, pool && *pool != '<' ? pool : NULL};
    }
    const char *reason = json_text_of(json_object_get(profile, "query"), "wait_reason");
    const char *pool = reason ? strstr(reason, IN_POOL) : NULL;
    return (Obstacle){remedy_for(cause, reason, reason ? strcspn(reason, " ") : 0),
                      pool ? pool + strlen(IN_POOL) : NULL};
}

static void append_obstacle(GString *text, const json_t *profile, Obstacle obstacle)
{
    const Remedy *remedy = obstacle.remedy;
    const char *plan = json_text_of(profile, "plan");
    if (obstacle.pool)
        g_string_append_printf(text, " (%s" IN_POOL "%s)", remedy->name, obstacle.pool);
    else if (!g_str_equal(remedy->name, "cores"))
        g_string_append_printf(text, " (%s)", remedy->name);
    g_string_append_printf(text, "; %s would help", remedy->help);
    if (remedy->is_clause && obstacle.pool)
        g_string_append_printf(text, " (ALTER POOL %s.%s SET %s)", plan ? plan : "plan",
                               obstacle.pool, remedy->name);
}

static const char *advice_of_ills(const json_t *profile, const char *const *names)
{
    const json_t *ills = json_object_get(profile, "ills");
    for (; *names; names++)
        for (size_t i = 0; i < json_array_size(ills); i++)
            if (json_text_is(json_array_get(ills, i), "ill", *names))
                return json_text_of(json_array_get(ills, i), "advice");
    return NULL;
}

static int64_t total_time_us(const json_t *operators)
{
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(operators); i++)
        total += json_integer_of(json_array_get(operators, i), "time_us");
    return total;
}

static bool computes_outside_operators(const json_t *profile)
{
    const json_t *operators = json_object_get(profile, "operators");
    int64_t work_ms = json_integer_of(json_object_get(profile, "query"), "work_ms");
    return operators && !json_flag_of(profile, "is_cut") &&
           2 * total_time_us(operators) / G_TIME_SPAN_MILLISECOND < work_ms;
}

static void append_slowest_operator(GString *text, const json_t *operators)
{
    const json_t *slowest = NULL;
    for (size_t i = 0; i < json_array_size(operators); i++) {
        const json_t *each = json_array_get(operators, i);
        if (json_integer_of(each, "time_us") > json_integer_of(slowest, "time_us"))
            slowest = each;
    }
    if (json_text_of(slowest, "name") &&
        2 * json_integer_of(slowest, "time_us") > total_time_us(operators))
        g_string_append_printf(text, ", mostly in the operator \"%s\"",
                               json_text_of(slowest, "name"));
}

static void append_help(GString *text, const json_t *profile, const char *cause)
{
    Obstacle obstacle = find_obstacle(profile, cause);
    if (obstacle.remedy) {
        append_obstacle(text, profile, obstacle);
        return;
    }
    if (g_str_equal(cause, "work") && computes_outside_operators(profile)) {
        g_string_append(text, ", mostly outside its operators");
        cause = OVERHEAD;
    }
    if (g_str_equal(cause, "work") || g_str_equal(cause, "remote"))
        append_slowest_operator(text, json_object_get(profile, "operators"));
    if (parts_whole(json_object_get(profile, "query")) < QUICK_MS) {
        g_string_append(text, "; there is little to gain");
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
        if (!g_str_equal(habits[i].cause, cause))
            continue;
        const char *advice = advice_of_ills(profile, habits[i].ills);
        g_string_append_printf(text, "; %s would help", advice ? advice : habits[i].help);
        return;
    }
    g_string_append(text, "; running it again under EXPLAIN ANALYZE may tell more");
}

static void append_lead(GString *text, const json_t *profile)
{
    const json_t *row = json_object_get(profile, "query");
    bool is_live = json_flag_of(profile, "is_live");
    const char *verb = is_live                                   ? "has taken"
                       : json_text_is(row, "state", "FAILED")    ? "failed after"
                       : json_text_is(row, "state", "KILLED")    ? "was killed after"
                       : json_text_is(row, "state", "CANCELLED") ? "was cancelled after"
                       : json_text_is(row, "state", "REJECTED")  ? "was rejected after"
                                                                 : "took";
    g_string_append_printf(text, "The query %s %s%s", verb, words_time(parts_whole(row)).text,
                           is_live ? " so far" : "");
}

static const json_t *largest_part(const json_t *parts)
{
    const json_t *largest = NULL;
    for (size_t i = 0; i < json_array_size(parts); i++)
        if (json_integer_of(json_array_get(parts, i), "ms") > json_integer_of(largest, "ms"))
            largest = json_array_get(parts, i);
    return largest;
}

json_t *verdict_of(const json_t *profile)
{
    const json_t *row = json_object_get(profile, "query");
    const json_t *part = largest_part(json_object_get(profile, "parts"));
    const char *cause = part ? json_text_of(part, "cause") : "other";
    const char *reason = json_flag_of(profile, "is_live") ? NULL : json_text_of(row, "reason");
    g_autoptr(GString) text = g_string_new(NULL);
    append_lead(text, profile);
    if (reason && parts_whole(row) < QUICK_MS) {
        cause = "stopped";
        g_string_append(text, ", so its time is not the trouble; the reason below says what is");
    } else {
        if (part)
            g_string_append_printf(text, ", %d%% of it %s",
                                   words_percent(json_integer_of(part, "ms"), parts_whole(row)),
                                   json_text_of(part, "label"));
        append_help(text, profile, cause);
    }
    return json_pack("{ss ss+}", "cause", cause, "text", text->str, ".");
}
