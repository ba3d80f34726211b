/* EXPLAIN of a query: where it would run and what it would read. It is analysed, and never
 * admitted. */
#include "base/error.h"
#include "base/json.h"
#include "server/run/governor.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "table/format.h"
#include "wm/run/route.h"

static void say(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(Task *task, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(findings_of(task)->explanation, json_string(line));
}

static bool say_pool(Task *task, GError **error G_GNUC_UNUSED)
{
    const Session *session = task->session;
    const Variables *variables = task_variables(task);
    const Plan *plan = scheduler_plan(governor_scheduler(task->server->governor));
    Identity identity;
    identity_init(&identity, session->user, session->groups,
                  variables_get(variables, APPLICATION_VARIABLE),
                  variables_get(variables, POOL_VARIABLE));
    Route route;
    if (task->analysis->venue == VENUE_READER)
        say(task, "Pool: none, as it reads only the system's views");
    else if (!route_query(plan, &identity, &route))
        say(task, "Pool: none, as it would be rejected for asking for %s", identity.requested_pool);
    else
        say(task, "Pool: %s", route.pool ? route.pool : "<unmanaged>");
    if (plan)
        say(task, "Plan: %s", plan->name);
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
    say(task, "Scan: %s.%s", table->database, table->name);
    if (table->location)
        say(task, "  Files: %s in %s", formats[table->format].name, table->location);
    if (scan->is_past)
        say(task, "  Snapshot: %" G_GINT64_FORMAT, scan->snapshot_id);
    for (guint i = 0; i < scan->filters->len; i++) {
        const ScanFilter *filter = scan->filters->pdata[i];
        say(task, "  %s: %s", restricts_only_keys(table, filter) ? "Partition filter" : "Filter",
            filter->sql);
    }
}

/* A grant on a view does not show what lies behind it. */
static void say_sources(Task *task)
{
    const Analysis *analysis = task->analysis;
    if (analysis->is_restricted) {
        say(task, "You may see only a part of one of its tables, so its scans are not shown.");
        return;
    }
    if (task->viewer->guarded && analysis->views->len) {
        say(task, "It reads through a view, so only administrators see its scans.");
        return;
    }
    for (guint i = 0; i < analysis->views->len; i++) {
        const FullName *view = analysis->views->pdata[i];
        say(task, "View: %s.%s", view->database, view->name);
    }
    for (guint i = 0; i < analysis->scans->len; i++)
        say_scan(task, analysis->scans->pdata[i]);
    say(task, "Engine SQL: %s", analysis->sql);
}

static bool explain(Task *task, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *columns = task->analysis->columns;
    if (task->analysis->venue == VENUE_CLUSTER)
        say(task, "Engine: %s", engine_names[ENGINE_REMOTE]);
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        say(task, "Column: %s %s", column->name, type);
    }
    for (guint i = 0; i < task->analysis->writes->len; i++) {
        g_autofree char *target =
            table_label(((WriteSpec *)task->analysis->writes->pdata[i])->table);
        say(task, "Write: %s", target);
    }
    say_sources(task);
    return true;
}

static void analyze(Task *task, Errand *errand)
{
    draft_analyze_query(task, errand);
    errand->may_be_remote = true;
    errand->in_full = true;
}

static json_t *input_of(const char *database, const char *name, const char *type)
{
    return json_pack("{so ss}", "tablename", json_sprintf("%s@%s", database, name), "tabletype",
                     type);
}

static const char *type_of(const Table *table)
{
    return table_is_materialized(table) ? "MATERIALIZED_VIEW"
           : table_is_view(table)       ? "VIRTUAL_VIEW"
           : table->managed             ? "MANAGED_TABLE"
                                        : "EXTERNAL_TABLE";
}

static void add_once(json_t *inputs, json_t *input)
{
    json_object_set_new(inputs, json_text_of(input, "tablename"), input);
}

/* Hive's also lists the partitions, which here are chosen only as the query runs. */
static json_t *list_inputs(const Analysis *analysis)
{
    g_autoptr(json_t) inputs = json_object();
    for (guint i = 0; i < analysis->views->len; i++) {
        const FullName *view = analysis->views->pdata[i];
        add_once(inputs, input_of(view->database, view->name, "VIRTUAL_VIEW"));
    }
    for (guint i = 0; i < analysis->scans->len; i++) {
        const Table *table = ((const ScanSpec *)analysis->scans->pdata[i])->table;
        add_once(inputs, input_of(table->database, table->name, type_of(table)));
    }
    json_t *list = json_array();
    const char *name = NULL;
    json_t *input = NULL;
    json_object_foreach (inputs, name, input)
        json_array_append(list, input);
    return json_pack("{so}", "input_tables", list);
}

static bool answer(Task *task, GError **error)
{
    const Analysis *analysis = task->analysis;
    json_t *lines = findings_of(task)->explanation;
    Explanation form = task->statement->explanation;
    if (form == EXPLAIN_INPUTS && !analysis)
        return error_set(error, ERR_UNSUPPORTED, "EXPLAIN DEPENDENCY needs a query");
    if (form == EXPLAIN_INPUTS && task->viewer->guarded && analysis->views->len)
        return error_set(error, ERR_DENIED, "Only administrators see what a view reads");
    if (form == EXPLAIN_INPUTS && analysis->is_restricted)
        return error_set(error, ERR_DENIED,
                         "Permission denied: %s may see only a part of one of the query's tables, "
                         "and so not what it reads",
                         task->viewer->user);
    if (task->statement->explain)
        say(task, "The statement is well formed, and was not run.");
    task_set_columns(task, "Explain string");
    if (form == EXPLAIN_LINES) {
        for (size_t i = 0; i < json_array_size(lines); i++)
            task_add_row(task, "t", json_string_value(json_array_get(lines, i)));
        return true;
    }
    g_autoptr(json_t) document =
        form == EXPLAIN_INPUTS ? list_inputs(analysis) : json_pack("{sO}", "plan", lines);
    g_autofree char *text = json_dumps(document, JSON_COMPACT);
    task_add_row(task, "t", text);
    return true;
}

static const Stage *by_statement(const Task *task)
{
    static const Stage query[] = {
        {.for_engine = analyze}, {.on_loop = say_pool}, {.on_thread = explain}, {0}};
    findings_of(task)->explanation = json_array();
    return task->statement->query_offset ? query : NULL;
}

const Stage explain_query[] = {{.choose = by_statement}, {.on_thread = answer}, {0}};
