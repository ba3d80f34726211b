/* EXPLAIN of a query: where it would run and what it would read. It is analysed, and never
 * admitted. */
#include "server/run/governor.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/statements.h"
#include "table/format.h"
#include "wm/run/route.h"

static bool say_pool(Task *task, GError **error G_GNUC_UNUSED)
{
    task_set_columns(task, "Explain string");
    const Session *session = task->session;
    const Variables *variables = task_variables(task);
    const Plan *plan = scheduler_plan(governor_scheduler(task->server->governor));
    Identity identity;
    identity_init(&identity, session->user, session->groups,
                  variables_get(variables, APPLICATION_VARIABLE),
                  variables_get(variables, POOL_VARIABLE));
    Route route;
    if (task->analysis->venue == VENUE_READER)
        task_say(task, "Pool: none, as it reads only the system's views");
    else if (!route_query(plan, &identity, &route))
        task_say(task, "Pool: none, as it would be rejected for asking for %s",
                 identity.requested_pool);
    else
        task_say(task, "Pool: %s", route.pool ? route.pool : "<unmanaged>");
    if (plan)
        task_say(task, "Plan: %s", plan->name);
    identity_clear(&identity);
    return true;
}

static bool restricts_only_keys(const Table *table, const ScanFilter *filter)
{
    for (guint i = 0; i < filter->columns->len; i++)
        if (table_find_column(table, filter->columns->pdata[i]) < (int)table_data_columns(table))
            return false;
    return table->partition_keys > 0;
}

static void say_scan(Task *task, const ScanSpec *scan)
{
    const Table *table = scan->table;
    task_say(task, "Scan: %s.%s", table->database, table->name);
    if (table->location)
        task_say(task, "  Files: %s in %s", formats[table->format].name, table->location);
    if (scan->is_past)
        task_say(task, "  Snapshot: %" G_GINT64_FORMAT, scan->snapshot_id);
    for (guint i = 0; i < scan->filters->len; i++) {
        const ScanFilter *filter = scan->filters->pdata[i];
        task_say(task, "  %s: %s",
                 restricts_only_keys(table, filter) ? "Partition filter" : "Filter", filter->sql);
    }
}

/* A grant on a view does not show what lies behind it. */
static void say_sources(Task *task)
{
    const Analysis *analysis = task->analysis;
    if (task->viewer->guarded && analysis->views->len) {
        task_say(task, "It reads through a view, so only administrators see its scans.");
        return;
    }
    for (guint i = 0; i < analysis->views->len; i++) {
        const FullName *view = analysis->views->pdata[i];
        task_say(task, "View: %s.%s", view->database, view->name);
    }
    for (guint i = 0; i < analysis->scans->len; i++)
        say_scan(task, analysis->scans->pdata[i]);
    task_say(task, "Engine SQL: %s", analysis->sql);
}

static bool explain(Task *task, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *columns = task->analysis->columns;
    if (task->analysis->venue == VENUE_CLUSTER)
        task_say(task, "Engine: %s", engine_names[ENGINE_REMOTE]);
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        task_say(task, "Column: %s %s", column->name, type);
    }
    const WriteSpec *write = task->analysis->write;
    g_autofree char *target = write ? table_label(write->table) : NULL;
    if (target)
        task_say(task, "Write: %s", target);
    say_sources(task);
    return true;
}

static void analyze(Task *task, Errand *errand)
{
    draft_analyze_query(task, errand);
    errand->may_be_remote = true;
    errand->in_full = true;
}

const Stage explain_query[] = {
    {.for_engine = analyze}, {.on_loop = say_pool}, {.on_thread = explain}, {0}};

static bool say_unrun(Task *task, GError **error G_GNUC_UNUSED)
{
    const Statement *statement = task->statement;
    if (!task->columns)
        task_set_columns(task, "Explain string");
    task_say(task, "Catalog: %s%s%s", task->database, statement->name ? "." : "",
             statement->name ? statement->name : "");
    task_say(task, "The statement is well formed, and was not run.");
    return true;
}

static const Stage *its_query(const Task *task)
{
    const Statement *statement = task->statement;
    return statement->query_offset && statement->kind != STATEMENT_SHOW_PARTITIONS ? explain_query
                                                                                   : NULL;
}

const Stage explain_definition[] = {{.choose = its_query}, {.on_loop = say_unrun}, {0}};
