#include "server/statement/dispatch.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "server/core/clock.h"
#include "server/statement/backup.h"
#include "server/statement/grants.h"
#include "server/statement/incidents.h"
#include "server/statement/plans/apply.h"
#include "server/statement/plans/explain_route.h"
#include "server/statement/plans/plans.h"
#include "server/statement/plans/schedules.h"
#include "server/statement/sessions.h"
#include "server/statement/set.h"
#include "server/statement/show_grants.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/upkeep.h"
#include "server/statement/tables/writing.h"
#include "server/statement/whatif/whatif.h"

static void end_on_tables(Task *task)
{
    writing_end(task);
    findings_clear(task);
}

#define ON_TABLES(list)                                                                            \
    (&(const StatementType){.stages = (list), .state_size = sizeof(Findings), .end = end_on_tables})

static const StatementType empty_statement = {.stages = (const Stage[]){{0}},
                                              .scope = SCOPE_CONTROL};

/* The task keeps no more of a large text than history will. */
static void ask_query(Task *task, Errand *errand)
{
    errand->query = task->text;
    errand->for_client = errand->may_be_remote = true;
    task->text = text_shorten(errand->query, MAX_RECORDED_STATEMENT);
}

static const StatementType query_statement = {.stages =
                                                  (const Stage[]){{.for_engine = ask_query}, {0}}};

static const StatementType *const types[STATEMENT_KINDS] = {
    [STATEMENT_QUERY] = &query_statement,
    [STATEMENT_WRITE] = ON_TABLES(writing_statement),
    [STATEMENT_TRUNCATE] = ON_TABLES(upkeep_truncate),
    [STATEMENT_EXPIRE] = ON_TABLES(upkeep_expire),
    [STATEMENT_REMOVE_ORPHANS] = ON_TABLES(upkeep_remove_orphans),
    [STATEMENT_CREATE_DATABASE] = ON_TABLES(databases_create),
    [STATEMENT_ALTER_DATABASE] = ON_TABLES(databases_alter),
    [STATEMENT_DROP_DATABASE] = ON_TABLES(databases_remove),
    [STATEMENT_USE] = ON_TABLES(databases_use),
    [STATEMENT_CREATE_TABLE] = ON_TABLES(create_table),
    [STATEMENT_CREATE_ICEBERG] = ON_TABLES(create_iceberg),
    [STATEMENT_REBUILD] = ON_TABLES(rebuild_view),
    [STATEMENT_DESCRIBE_HISTORY] = ON_TABLES(snapshots_history),
    [STATEMENT_ALTER_TABLE] = ON_TABLES(alter_table),
    [STATEMENT_DROP_TABLE] = ON_TABLES(drop_table),
    [STATEMENT_CREATE_VIEW] = ON_TABLES(create_view),
    [STATEMENT_REDEFINE_VIEW] = ON_TABLES(create_view),
    [STATEMENT_ALTER_VIEW] = ON_TABLES(alter_table),
    [STATEMENT_DROP_VIEW] = ON_TABLES(drop_table),
    [STATEMENT_ADD_PARTITIONS] = ON_TABLES(partitions_add),
    [STATEMENT_DROP_PARTITIONS] = ON_TABLES(partitions_drop),
    [STATEMENT_MOVE_PARTITION] = ON_TABLES(partitions_add),
    [STATEMENT_REPAIR] = ON_TABLES(partitions_repair),
    [STATEMENT_REFRESH] = ON_TABLES(partitions_refresh),
    [STATEMENT_INVALIDATE] = ON_TABLES(partitions_invalidate),
    [STATEMENT_COMPUTE_STATS] = ON_TABLES(stats_compute),
    [STATEMENT_DROP_STATS] = ON_TABLES(stats_drop),
    [STATEMENT_EXPLAIN] = ON_TABLES(explain_query),
    [STATEMENT_DESCRIBE] = ON_TABLES(describe_table),
    [STATEMENT_DESCRIBE_DATABASE] = ON_TABLES(databases_describe),
    [STATEMENT_DESCRIBE_FUNCTION] = ON_TABLES(list_function),
    [STATEMENT_SHOW_DATABASES] = ON_TABLES(list_databases),
    [STATEMENT_SHOW_TABLES] = ON_TABLES(list_tables),
    [STATEMENT_SHOW_VIEWS] = ON_TABLES(list_tables),
    [STATEMENT_SHOW_FUNCTIONS] = ON_TABLES(list_functions),
    [STATEMENT_SHOW_COLUMNS] = ON_TABLES(list_columns),
    [STATEMENT_SHOW_PROPERTIES] = ON_TABLES(describe_properties),
    [STATEMENT_SHOW_CREATE_TABLE] = ON_TABLES(describe_definition),
    [STATEMENT_SHOW_PARTITIONS] = ON_TABLES(partitions_show),
    [STATEMENT_SHOW_FILES] = ON_TABLES(partitions_show_files),
    [STATEMENT_SHOW_TABLE_STATS] = ON_TABLES(stats_show_table),
    [STATEMENT_SHOW_COLUMN_STATS] = ON_TABLES(stats_show_columns),
    [STATEMENT_EMPTY] = &empty_statement,
    [STATEMENT_PLAN] = &plans_statement,
    [STATEMENT_APPLY] = &apply_statement,
    [STATEMENT_ROLLBACK] = &apply_statement,
    [STATEMENT_CREATE_SCHEDULE] = &schedules_statement,
    [STATEMENT_DROP_SCHEDULE] = &schedules_statement,
    [STATEMENT_EXPLAIN_ROUTE] = &explain_route_statement,
    [STATEMENT_SET] = &set_statement,
    [STATEMENT_RESET] = &set_reset,
    [STATEMENT_KILL_QUERY] = &incidents_kill,
    [STATEMENT_KILL_USER] = &incidents_kill,
    [STATEMENT_KILL_POOL] = &incidents_kill,
    [STATEMENT_KILL_SESSION] = &sessions_kill,
    [STATEMENT_KILL_SESSIONS] = &sessions_kill,
    [STATEMENT_MOVE_QUERY] = &incidents_move,
    [STATEMENT_CREATE_ROLE] = &grants_statement,
    [STATEMENT_DROP_ROLE] = &grants_statement,
    [STATEMENT_GRANT_ROLE] = &grants_statement,
    [STATEMENT_REVOKE_ROLE] = &grants_statement,
    [STATEMENT_GRANT] = &grants_statement,
    [STATEMENT_REVOKE] = &grants_statement,
    [STATEMENT_SHOW_ROLES] = &show_all_roles,
    [STATEMENT_SHOW_CURRENT_ROLES] = &show_current_roles,
    [STATEMENT_SHOW_ROLE_GRANT] = &show_role_grant,
    [STATEMENT_SHOW_GRANT] = &show_grant,
    [STATEMENT_SIMULATE] = &whatif_statement,
    [STATEMENT_ADVISE] = &whatif_statement,
    [STATEMENT_BACKUP] = &backup_statement,
};

static bool check_size(size_t size, int64_t limit, GError **error)
{
    if (size <= (size_t)limit)
        return true;
    g_autofree char *shown = units_format(UNIT_BYTES, limit);
    return error_set(error, ERR_LIMIT, "The statement is over the max_statement_size of %s", shown);
}

static char *statement_text(const GByteArray *bytes, const Variables *variables, int64_t limit,
                            GError **error)
{
    const char *start = bytes && bytes->len ? (const char *)bytes->data : "";
    size_t length = bytes ? bytes->len : 0;
    const char *fault = NULL;
    if (!check_size(length, limit, error))
        return NULL;
    if (!g_utf8_validate_len(start, length, &fault)) {
        error_set_at(error, ERR_SYNTAX, start, (size_t)(fault - start), "the statement %s",
                     *fault ? "is not valid UTF-8" : "has a NUL character");
        return NULL;
    }
    g_autofree char *typed = g_strndup(start, length);
    g_autofree char *text = variables_substitute(variables, typed, (size_t)limit);
    return check_size(strlen(text), limit, error) ? g_steal_pointer(&text) : NULL;
}

static bool dispatch(Server *server, Operation *operation, const GByteArray *bytes,
                     GHashTable *overlay, GError **error)
{
    Session *session = operation->session;
    g_autoptr(Variables) overlaid = NULL;
    if (g_hash_table_size(overlay) &&
        !variables_configure(overlaid = variables_copy(session->variables), overlay, error))
        return false;
    const Variables *variables = overlaid ? overlaid : session->variables;

    g_autofree char *text =
        statement_text(bytes, variables, server->settings->max_statement_size, error);
    g_autoptr(Statement) statement = text ? statement_parse(text, error) : NULL;
    if (!statement)
        return false;
    StatementKind kind = statement->kind;
    Task *task = task_new(server, operation, types[kind], g_steal_pointer(&statement), text);
    task->zone = clock_zone(variables, server->settings);
    task->overlaid = g_steal_pointer(&overlaid);
    stages_run(task);
    return true;
}

void dispatch_statement(Server *server, Operation *operation, const GByteArray *bytes,
                        GHashTable *overlay)
{
    g_autoptr(GError) error = NULL;
    if (!dispatch(server, operation, bytes, overlay, &error))
        operation_end(operation, error);
}
