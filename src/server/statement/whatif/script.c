#include "server/statement/whatif/script.h"

#include <inttypes.h>

#include "base/text.h"
#include "wm/plan/ddl.h"

#define add_line(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))

/* Takes over `text`. A line break in a name must not end the comment. */
static void add_comment(GPtrArray *lines, char *text)
{
    g_autofree char *printable = text_printable(text, -1);
    add_line(lines, "-- %s", g_strdelimit(printable, "\n", ' '));
    g_free(text);
}

static char *change_in(const Figures *before, const Figures *after, double percent)
{
    g_autofree char *old = figures_format_time(figures_percentile_us(before->latencies, percent));
    g_autofree char *new = figures_format_time(figures_percentile_us(after->latencies, percent));
    return g_strdup_printf("p%g %s -> %s", percent, old, new);
}

static void describe_goal(GPtrArray *lines, const Goal *goal, const Advice *advice)
{
    g_autofree char *wanted = goal_format(goal);
    g_autofree char *change = change_in(figures_of(advice->before, goal->pool),
                                        figures_of(advice->after, goal->pool), goal->percent);
    add_comment(lines, g_strdup_printf("Goal %s is met: %s", wanted, change));
}

static void describe_pool(GPtrArray *lines, const Figures *before, const Figures *after)
{
    g_autofree char *p95 = change_in(before, after, 95);
    g_autofree char *p50 = change_in(before, after, 50);
    add_comment(lines, g_strdup_printf("Pool %s: %" PRId64 " queries, %s, %s, kills %" PRId64
                                       " -> %" PRId64 ", rejections %" PRId64 " -> %" PRId64,
                                       before->path ? before->path : "<unmanaged>", before->queries,
                                       p95, p50, before->kills, after->kills, before->rejections,
                                       after->rejections));
}

static void alter_pool(GPtrArray *lines, const char *copy, const Pool *stored, const Plan *advised)
{
    const Pool *pool = plan_pool(advised, stored->path);
    g_autofree char *path = ddl_path(stored->path);
    if (!pool) {
        if (!advised->default_pool)
            add_line(lines, "ALTER RESOURCE PLAN %s UNSET DEFAULT POOL;", copy);
        add_line(lines, "DROP POOL %s.%s;", copy, path);
    } else if (stored->automatic || pool->fraction != stored->fraction ||
               pool->parallelism != stored->parallelism) {
        /* An automatic pool is always set, or it would yield to the new settings of the others. */
        g_autofree char *fraction = text_from_double(pool->fraction);
        add_line(lines, "ALTER POOL %s.%s SET ALLOC_FRACTION=%s, QUERY_PARALLELISM=%" PRId64 ";",
                 copy, path, fraction, pool->parallelism);
    }
}

/* Editing a copy and replacing the plan with it works in any state, and leaves no gap. */
static void add_statements(GPtrArray *lines, const Subject *subject, const Plan *advised)
{
    g_autofree char *name = ddl_name(subject->stored->name);
    g_autofree char *copy = ddl_name(subject->spare_name);
    add_line(lines, "CREATE RESOURCE PLAN %s LIKE %s;", copy, name);
    if (advised->parallelism != subject->stored->parallelism)
        add_line(lines, "ALTER RESOURCE PLAN %s SET QUERY_PARALLELISM=%" PRId64 ";", copy,
                 advised->parallelism);
    g_autoptr(GPtrArray) pools = plan_sorted(subject->stored->pools);
    for (guint i = 0; i < pools->len; i++)
        alter_pool(lines, copy, pools->pdata[i], advised);
    add_line(lines, "REPLACE RESOURCE PLAN %s WITH %s;", name, copy);
}

GPtrArray *script_write(const Subject *subject, const GArray *goals, const Advice *advice,
                        const char *basis)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    add_comment(lines, g_strdup(basis));
    for (guint i = 0; i < goals->len; i++)
        describe_goal(lines, &g_array_index(goals, Goal, i), advice);
    for (guint i = 0; i < advice->before->len; i++) {
        const Figures *before = advice->before->pdata[i];
        if (before->path || before->queries)
            describe_pool(lines, before, advice->after->pdata[i]);
    }
    if (advice->plan == subject->effective)
        add_comment(lines, g_strdup_printf("Resource plan %s already meets the %s: no change is "
                                           "needed.",
                                           advice->plan->name, goals->len == 1 ? "goal" : "goals"));
    else
        add_statements(lines, subject, advice->plan);
    return lines;
}
