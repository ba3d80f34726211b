#include "server/statement/incidents.h"

#include "base/error.h"
#include "base/text.h"
#include "server/run/governor.h"

static Governed *find_query(Task *task, const char *query_id)
{
    Governed *governed = governor_find(task->server->governor, query_id);
    if (!governed)
        error_set(&task->error, ERR_NOT_FOUND, "No query with the id %s is running or waiting",
                  query_id);
    return governed;
}

/* Every id is checked before any query is killed. */
static bool check_ids(Task *task)
{
    for (guint i = 0; i < task->statement->query_ids->len; i++) {
        const Governed *governed = find_query(task, task->statement->query_ids->pdata[i]);
        if (!governed || (!g_str_equal(governed->query->identity.user, task->viewer->user) &&
                          !task_require_admin(task, "kill another user's query")))
            return false;
    }
    return true;
}

static bool check_kill(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    if (statement->kind == STATEMENT_KILL_QUERY)
        return check_ids(task);
    if (!task_require_admin(task, "use KILL QUERIES"))
        return false;
    const Plan *plan = scheduler_plan(governor_scheduler(task->server->governor));
    return statement->kind != STATEMENT_KILL_POOL || (plan && plan_pool(plan, statement->name)) ||
           error_set(error, ERR_NOT_FOUND, "Cannot find pool: %s in the active resource plan",
                     statement->name);
}

typedef struct {
    const Task *killer;
    GHashTable *ids;
} Quarry;

static bool is_quarry(const Governed *governed, const void *data)
{
    const Quarry *quarry = data;
    const Statement *statement = quarry->killer->statement;
    const Query *query = governed->query;
    if (statement->kind == STATEMENT_KILL_QUERY)
        return g_hash_table_contains(quarry->ids, governed->id);
    if (statement->kind == STATEMENT_KILL_FINGERPRINT)
        return query->fingerprint && query->fingerprint == statement->victim;
    const char *name =
        statement->kind == STATEMENT_KILL_USER ? query->identity.user : query->pool_path;
    return governed->owner != quarry->killer && g_strcmp0(name, statement->name) == 0;
}

static guint kill_matching(const Task *task, const char *reason)
{
    const GPtrArray *named = task->statement->query_ids;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < named->len; i++)
        g_hash_table_add(ids, named->pdata[i]);
    return governor_kill(task->server->governor, is_quarry, &(Quarry){task, ids}, reason);
}

static bool kill_queries(Task *task, GError **error G_GNUC_UNUSED)
{
    const Statement *statement = task->statement;
    g_autofree char *reason =
        g_strdup_printf("Query killed by %s with %s", task->session->user,
                        statement->kind == STATEMENT_KILL_QUERY ? "KILL QUERY" : "KILL QUERIES");
    guint count = kill_matching(task, reason);
    g_autofree char *ids = text_join(statement->query_ids, ", ");
    task_audit(task, "KILL", statement->name ? statement->name : ids);
    task_notice(task, "Killed %u %s", count, count == 1 ? "query" : "queries");
    return true;
}

const StatementType incidents_kill = {
    .stages = (const Stage[]){{.on_loop = check_kill}, {.on_loop = kill_queries}, {0}},
    .scope = SCOPE_CONTROL,
};

static bool move_query(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    Governed *governed = find_query(task, statement->query_ids->pdata[0]);
    g_autofree char *reason = g_strconcat(task->session->user, " with MOVE QUERY", NULL);
    if (!governed ||
        !governor_move(task->server->governor, governed, statement->name, reason, error))
        return false;
    task_audit(task, "MOVE", statement->query_ids->pdata[0]);
    return true;
}

const StatementType incidents_move = {
    .stages = (const Stage[]){{.on_loop = move_query}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "move a query",
};
