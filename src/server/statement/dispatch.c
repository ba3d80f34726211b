#include "server/statement/dispatch.h"

#include <string.h>

#include "base/error.h"
#include "server/backup.h"
#include "server/clock.h"
#include "server/query/run.h"
#include "server/statement/apply.h"
#include "server/statement/catalog/statements.h"
#include "server/statement/explain_route.h"
#include "server/statement/grants.h"
#include "server/statement/incidents.h"
#include "server/statement/plans.h"
#include "server/statement/schedules.h"
#include "server/statement/set.h"
#include "server/statement/show_grants.h"
#include "server/warehouse/upkeep.h"
#include "server/warehouse/writing.h"
#include "server/whatif/whatif.h"

static const Stage *const staged[STATEMENT_KINDS] = {
    [STATEMENT_WRITE] = writing_statement,
    [STATEMENT_TRUNCATE] = upkeep_truncate,
    [STATEMENT_EXPIRE] = upkeep_expire,
    [STATEMENT_REMOVE_ORPHANS] = upkeep_remove_orphans,
    [STATEMENT_CREATE_DATABASE] = databases_create,
    [STATEMENT_ALTER_DATABASE] = databases_alter,
    [STATEMENT_DROP_DATABASE] = databases_remove,
    [STATEMENT_USE] = databases_use,
    [STATEMENT_CREATE_TABLE] = create_table,
    [STATEMENT_CREATE_ICEBERG] = create_iceberg,
    [STATEMENT_REBUILD] = rebuild_view,
    [STATEMENT_DESCRIBE_HISTORY] = snapshots_history,
    [STATEMENT_ALTER_TABLE] = alter_table,
    [STATEMENT_DROP_TABLE] = drop_table,
    [STATEMENT_CREATE_VIEW] = create_view,
    [STATEMENT_REDEFINE_VIEW] = create_view,
    [STATEMENT_ALTER_VIEW] = alter_table,
    [STATEMENT_DROP_VIEW] = drop_table,
    [STATEMENT_ADD_PARTITIONS] = partitions_add,
    [STATEMENT_DROP_PARTITIONS] = partitions_drop,
    [STATEMENT_MOVE_PARTITION] = partitions_add,
    [STATEMENT_REPAIR] = partitions_repair,
    [STATEMENT_REFRESH] = partitions_refresh,
    [STATEMENT_INVALIDATE] = partitions_invalidate,
    [STATEMENT_COMPUTE_STATS] = stats_compute,
    [STATEMENT_DROP_STATS] = stats_drop,
    [STATEMENT_EXPLAIN] = explain_query,
    [STATEMENT_DESCRIBE] = describe_table,
    [STATEMENT_DESCRIBE_DATABASE] = databases_describe,
    [STATEMENT_DESCRIBE_FUNCTION] = list_function,
    [STATEMENT_SHOW_DATABASES] = list_databases,
    [STATEMENT_SHOW_TABLES] = list_tables,
    [STATEMENT_SHOW_VIEWS] = list_tables,
    [STATEMENT_SHOW_FUNCTIONS] = list_functions,
    [STATEMENT_SHOW_COLUMNS] = list_columns,
    [STATEMENT_SHOW_PROPERTIES] = describe_properties,
    [STATEMENT_SHOW_CREATE_TABLE] = describe_definition,
    [STATEMENT_SHOW_PARTITIONS] = partitions_show,
    [STATEMENT_SHOW_FILES] = partitions_show_files,
    [STATEMENT_SHOW_TABLE_STATS] = stats_show_table,
    [STATEMENT_SHOW_COLUMN_STATS] = stats_show_columns,
};

/* For the other statements. Each takes over the task. */
static const TaskStep handlers[STATEMENT_KINDS] = {
    [STATEMENT_EMPTY] = task_finish,
    [STATEMENT_PLAN] = plans_carry_out,
    [STATEMENT_APPLY] = apply_carry_out,
    [STATEMENT_ROLLBACK] = apply_carry_out,
    [STATEMENT_CREATE_SCHEDULE] = schedules_carry_out,
    [STATEMENT_DROP_SCHEDULE] = schedules_carry_out,
    [STATEMENT_EXPLAIN_ROUTE] = explain_route_carry_out,
    [STATEMENT_SET] = set_carry_out,
    [STATEMENT_RESET] = set_reset,
    [STATEMENT_KILL_QUERY] = incidents_kill,
    [STATEMENT_KILL_USER] = incidents_kill,
    [STATEMENT_KILL_POOL] = incidents_kill,
    [STATEMENT_MOVE_QUERY] = incidents_move,
    [STATEMENT_CREATE_ROLE] = grants_carry_out,
    [STATEMENT_DROP_ROLE] = grants_carry_out,
    [STATEMENT_GRANT_ROLE] = grants_carry_out,
    [STATEMENT_REVOKE_ROLE] = grants_carry_out,
    [STATEMENT_GRANT] = grants_carry_out,
    [STATEMENT_REVOKE] = grants_carry_out,
    [STATEMENT_SHOW_ROLES] = show_grants_carry_out,
    [STATEMENT_SHOW_CURRENT_ROLES] = show_grants_carry_out,
    [STATEMENT_SHOW_ROLE_GRANT] = show_grants_carry_out,
    [STATEMENT_SHOW_GRANT] = show_grants_carry_out,
    [STATEMENT_SIMULATE] = whatif_carry_out,
    [STATEMENT_ADVISE] = whatif_carry_out,
    [STATEMENT_BACKUP] = backup_carry_out,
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
    if (kind == STATEMENT_QUERY) {
        run_begin(server, operation, variables, text);
        return true;
    }
    Task *task = task_new(server, operation, g_steal_pointer(&statement), text);
    task->zone = clock_zone(variables, server->settings);
    task->overlaid = g_steal_pointer(&overlaid);
    if (staged[kind])
        stages_run(task, staged[kind]);
    else
        handlers[kind](task);
    return true;
}

void dispatch_statement(Server *server, Operation *operation, const GByteArray *bytes,
                        GHashTable *overlay)
{
    g_autoptr(GError) error = NULL;
    if (!dispatch(server, operation, bytes, overlay, &error))
        operation_end(operation, error);
}
