#include "server/statement/dispatch.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "server/core/clock.h"
#include "server/core/manner.h"
#include "server/core/tuning.h"
#include "server/statement/backup.h"
#include "server/statement/grants.h"
#include "server/statement/incidents.h"
#include "server/statement/macros.h"
#include "server/statement/plans/apply.h"
#include "server/statement/plans/explain_route.h"
#include "server/statement/plans/plans.h"
#include "server/statement/plans/schedules.h"
#include "server/statement/policies.h"
#include "server/statement/profiling.h"
#include "server/statement/scrubbing.h"
#include "server/statement/sessions.h"
#include "server/statement/set.h"
#include "server/statement/show_grants.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/targets.h"
#include "server/statement/tables/upkeep.h"
#include "server/statement/tables/writing.h"
#include "server/statement/whatif/whatif.h"
#include "sql/normalize.h"
#include "sql/quoting.h"
#include "store/baselines.h"

/* The loop parses a text within both of these. Any other is parsed in its task's first stage. */
#define MAX_SHORT_TEXT 16384
#define MAX_SHORT_REFERENCES 64

#define ON_TABLES(list)                                                                            \
    (&(const StatementType){.stages = (list),                                                      \
                            .state_size = sizeof(Findings),                                        \
                            .end = targets_end,                                                    \
                            .clear = findings_clear})

static const StatementType empty_statement = {.stages = (const Stage[]){{0}},
                                              .scope = SCOPE_CONTROL};

/* The task keeps no more of a large text than history will. */
static void ask_query(Task *task, Errand *errand)
{
    errand->query = task->text;
    errand->for_client = errand->may_be_remote = true;
    task->text = text_shorten(errand->query, MAX_KEPT_BYTES);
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
    [STATEMENT_ALTER_PARTITION] = ON_TABLES(tend_partition),
    [STATEMENT_RENAME_PARTITION] = ON_TABLES(partitions_rename),
    [STATEMENT_EXCHANGE_PARTITION] = ON_TABLES(partitions_exchange),
    [STATEMENT_COMPACT] = ON_TABLES(tend_compact),
    [STATEMENT_NEEDLESS] = ON_TABLES(tend_needlessly),
    [STATEMENT_REPAIR] = ON_TABLES(partitions_repair),
    [STATEMENT_REFRESH] = ON_TABLES(partitions_refresh),
    [STATEMENT_INVALIDATE] = ON_TABLES(partitions_invalidate),
    [STATEMENT_COMPUTE_STATS] = ON_TABLES(stats_compute),
    [STATEMENT_DROP_STATS] = ON_TABLES(stats_drop),
    [STATEMENT_EXPLAIN] = ON_TABLES(explain_query),
    [STATEMENT_DESCRIBE] = ON_TABLES(describe_table),
    [STATEMENT_DESCRIBE_COLUMN] = ON_TABLES(describe_column),
    [STATEMENT_DESCRIBE_DATABASE] = ON_TABLES(databases_describe),
    [STATEMENT_DESCRIBE_FUNCTION] = ON_TABLES(list_function),
    [STATEMENT_SHOW_CATALOGS] = ON_TABLES(list_catalogs),
    [STATEMENT_SHOW_TABLE_EXTENDED] = ON_TABLES(extended_show),
    [STATEMENT_SHOW_DATABASES] = ON_TABLES(list_databases),
    [STATEMENT_SHOW_TABLES] = ON_TABLES(list_tables),
    [STATEMENT_SHOW_VIEWS] = ON_TABLES(list_tables),
    [STATEMENT_SHOW_FUNCTIONS] = ON_TABLES(list_functions),
    [STATEMENT_SHOW_COLUMNS] = ON_TABLES(list_columns),
    [STATEMENT_SHOW_PROPERTIES] = ON_TABLES(describe_properties),
    [STATEMENT_SHOW_CREATE_TABLE] = ON_TABLES(describe_definition),
    [STATEMENT_SHOW_CREATE_VIEW] = ON_TABLES(describe_definition),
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
    [STATEMENT_PROFILE_QUERY] = &profiling_query,
    [STATEMENT_PROFILE_WRITE] = &profiling_write,
    [STATEMENT_SHOW_PROFILE] = &profiling_show,
    [STATEMENT_SET] = &set_statement,
    [STATEMENT_CREATE_MACRO] = &macros_create,
    [STATEMENT_DROP_MACRO] = &macros_drop,
    [STATEMENT_RESET] = &set_reset,
    [STATEMENT_KILL_QUERY] = &incidents_kill,
    [STATEMENT_KILL_USER] = &incidents_kill,
    [STATEMENT_KILL_POOL] = &incidents_kill,
    [STATEMENT_KILL_FINGERPRINT] = &incidents_kill,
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
    [STATEMENT_SHOW_GRANTS] = &show_grants,
    [STATEMENT_CREATE_POLICY] = &policies_create,
    [STATEMENT_DROP_POLICY] = &policies_drop,
    [STATEMENT_SHOW_POLICIES] = &policies_show,
    [STATEMENT_SIMULATE] = &whatif_statement,
    [STATEMENT_ADVISE] = &whatif_statement,
    [STATEMENT_BACKUP] = &backup_statement,
    [STATEMENT_SCRUB] = &scrubbing_statement,
};

/* Those that answer in another shape there. */
static const StatementType *const impala_types[STATEMENT_KINDS] = {
    [STATEMENT_DESCRIBE_DATABASE] = ON_TABLES(impala_describe_database),
    [STATEMENT_SHOW_DATABASES] = ON_TABLES(impala_show_databases),
    [STATEMENT_SHOW_FUNCTIONS] = ON_TABLES(impala_show_functions),
    [STATEMENT_SHOW_PARTITIONS] = ON_TABLES(stats_show_table),
};

static const StatementType *type_of(const Statement *statement, SqlDialect dialect)
{
    const StatementType *own = dialect == DIALECT_IMPALA ? impala_types[statement->kind] : NULL;
    return own && !statement->query_offset ? own : types[statement->kind];
}

/* A text on its way to being a statement. */
typedef struct {
    GByteArray *bytes;
    Variables *variables; /* as they were when it came */
    int64_t max_bytes;
    char *text;
    Redacted kept; /* of a long one */
    Statement *statement;
} Draft;

static void draft_clear(Draft *draft)
{
    g_clear_pointer(&draft->bytes, g_byte_array_unref);
    g_clear_pointer(&draft->variables, variables_free);
    g_clear_pointer(&draft->text, g_free);
    redacted_clear(&draft->kept);
    g_clear_pointer(&draft->statement, statement_free);
}

static bool check_size(size_t size, int64_t limit, GError **error)
{
    if (size <= (size_t)limit)
        return true;
    g_autofree char *shown = units_format(UNIT_BYTES, limit);
    return error_set(error, ERR_LIMIT, "The statement is over the max_statement_size of %s", shown);
}

/* It stops early once the text is longer than `max_bytes`. */
static bool make_text(Draft *draft, size_t max_bytes, GError **error)
{
    size_t length = draft->bytes->len;
    const char *start = length ? (const char *)draft->bytes->data : "";
    const char *fault = NULL;
    if (!g_utf8_validate_len(start, length, &fault))
        return error_set_at(error, ERR_SYNTAX, start, (size_t)(fault - start), "the statement %s",
                            *fault ? "is not valid UTF-8" : "has a NUL character");
    g_autofree char *typed = g_strndup(start, length);
    g_free(draft->text);
    draft->text = variables_substitute(draft->variables, typed, max_bytes);
    return true;
}

/* Only work on tables has one. Other statements may hold secrets that are no literals. */
static void take_fingerprint(Statement *statement, const char *text, const char *database)
{
    if (types[statement->kind]->scope != SCOPE_TABLES || statement->explain)
        return;
    /* EXPLAIN ANALYZE runs its query, which must not escape its triggers that way. */
    if (statement->kind == STATEMENT_PROFILE_QUERY || statement->kind == STATEMENT_PROFILE_WRITE)
        text += statement->query_offset;
    g_autofree char *normalized = normalize_text(text, database);
    g_autofree char *shortened = redact_text(normalized, MAX_NORMALIZED_TEXT);
    statement->fingerprint = normalize_fingerprint(normalized);
    statement->normalized = g_string_chunk_insert(statement->arena, shortened);
}

static bool parse(Draft *draft, const char *database, GError **error)
{
    if (!check_size(strlen(draft->text), draft->max_bytes, error))
        return false;
    if (tuning_is(variables_get(draft->variables, QUOTING_SETTING), "standard")) {
        g_autofree char *typed = draft->text;
        draft->text = quoting_respell(typed);
    }
    draft->statement = statement_parse_in(manner_of(draft->variables).dialect, draft->text, error);
    if (draft->statement)
        take_fingerprint(draft->statement, draft->text, database);
    return draft->statement != NULL;
}

static bool parse_long_text(Task *task, GError **error)
{
    Draft *draft = task->state;
    if (!make_text(draft, (size_t)draft->max_bytes, error))
        return false;
    bool is_parsed = parse(draft, task->session_database, error);
    draft->kept = redact_statement(draft->text);
    return is_parsed;
}

static void take_kept_text(Task *task)
{
    Draft *draft = task->state;
    if (!draft->kept.text)
        return;
    redacted_clear(&task->kept);
    task->kept = draft->kept;
    draft->kept = (Redacted){0};
}

static bool become_statement(Task *task, GError **error)
{
    Draft *draft = task->state;
    Statement *statement = g_steal_pointer(&draft->statement);
    g_free(task->text);
    task->text = g_steal_pointer(&draft->text);
    stages_become(task, type_of(statement, task->dialect), statement);
    return !*error;
}

static void end_long_text(Task *task)
{
    if (task->error)
        scrubbing_note_mistake(task->session, task->kept.text);
    draft_clear(task->state);
}

static const StatementType long_text = {
    .stages = (const Stage[]){{.on_thread = parse_long_text, .leave = take_kept_text},
                              {.on_loop = become_statement},
                              {0}},
    .scope = SCOPE_RECORDS,
    .state_size = sizeof(Draft),
    .end = end_long_text,
};

static bool is_short(const GByteArray *bytes)
{
    if (bytes->len > MAX_SHORT_TEXT)
        return false;
    guint references = 0;
    for (guint i = 1; i < bytes->len; i++)
        references += bytes->data[i] == '{' && bytes->data[i - 1] == '$';
    return references <= MAX_SHORT_REFERENCES;
}

static Task *make_task(Server *server, Operation *operation, Draft *draft, GError **error)
{
    if (!check_size(draft->bytes->len, draft->max_bytes, error) ||
        (is_short(draft->bytes) && !make_text(draft, MAX_SHORT_TEXT, error)))
        return NULL;
    if (!draft->text || strlen(draft->text) > MAX_SHORT_TEXT) {
        /* Until it is parsed, nobody knows whether its text holds a secret. */
        Task *task = task_new(server, operation, &long_text, NULL, "A long statement");
        *(Draft *)task->state = *draft;
        *draft = (Draft){0};
        return task;
    }
    if (!parse(draft, operation->session->database, error))
        return NULL;
    const StatementType *type = type_of(draft->statement, operation->dialect);
    return task_new(server, operation, type, g_steal_pointer(&draft->statement), draft->text);
}

void dispatch_statement(Server *server, Operation *operation, GByteArray *bytes,
                        Variables *overlaid)
{
    const Variables *variables = overlaid ? overlaid : operation->session->variables;
    Draft draft = {.bytes = bytes ? g_byte_array_ref(bytes) : g_byte_array_new(),
                   .variables = variables_copy(variables),
                   .max_bytes = server->settings->max_statement_size};
    g_autoptr(GError) error = NULL;
    operation->dialect = manner_of(variables).dialect;
    Task *task = make_task(server, operation, &draft, &error);
    if (!task)
        scrubbing_note_mistake(operation->session, draft.text);
    draft_clear(&draft);
    if (!task) {
        g_clear_pointer(&overlaid, variables_free);
        operation_end(operation, error);
        return;
    }
    task->zone = clock_zone(variables, server->settings);
    task->manner = manner_of(variables);
    task->overlaid = overlaid;
    stages_run(task);
}
