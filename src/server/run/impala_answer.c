#include "server/run/impala_answer.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

#define SUMMARY_COLUMNS "summary string"
#define UPDATED_TABLE "Updated table."

static const struct {
    const char *done;
    const char *needless; /* after IF EXISTS or IF NOT EXISTS; may be NULL */
} summaries[STATEMENT_KINDS] = {
    [STATEMENT_CREATE_DATABASE] = {"Database has been created.", "Database already exists."},
    [STATEMENT_ALTER_DATABASE] = {"Updated database.", NULL},
    [STATEMENT_DROP_DATABASE] = {"Database has been dropped.", "Database does not exist."},
    [STATEMENT_CREATE_TABLE] = {"Table has been created.", "Table already exists."},
    [STATEMENT_CREATE_ICEBERG] = {"Table has been created.", "Table already exists."},
    [STATEMENT_ALTER_TABLE] = {UPDATED_TABLE, NULL},
    [STATEMENT_DROP_TABLE] = {"Table has been dropped.", "Table does not exist."},
    [STATEMENT_TRUNCATE] = {"Table has been truncated.", NULL},
    [STATEMENT_EXPIRE] = {"Snapshots have been expired.", NULL},
    [STATEMENT_CREATE_VIEW] = {"View has been created.", "View already exists."},
    [STATEMENT_REDEFINE_VIEW] = {"View has been altered.", NULL},
    [STATEMENT_ALTER_VIEW] = {"Updated view.", NULL},
    [STATEMENT_DROP_VIEW] = {"View has been dropped.", "View does not exist."},
    [STATEMENT_ADD_PARTITIONS] = {"New partition has been added to the table.", NULL},
    [STATEMENT_DROP_PARTITIONS] = {UPDATED_TABLE, NULL},
    [STATEMENT_MOVE_PARTITION] = {"New location has been set for the specified partitions.", NULL},
    [STATEMENT_ALTER_PARTITION] = {UPDATED_TABLE, NULL},
    [STATEMENT_NEEDLESS] = {UPDATED_TABLE, NULL},
    [STATEMENT_COMPUTE_STATS] = {UPDATED_TABLE, NULL},
    [STATEMENT_DROP_STATS] = {"Stats have been dropped.", NULL},
    [STATEMENT_CREATE_ROLE] = {"Role has been created.", NULL},
    [STATEMENT_DROP_ROLE] = {"Role has been dropped.", NULL},
    [STATEMENT_GRANT_ROLE] = {"Role has been granted.", NULL},
    [STATEMENT_REVOKE_ROLE] = {"Role has been revoked.", NULL},
    [STATEMENT_GRANT] = {"Privilege(s) have been granted.", NULL},
    [STATEMENT_REVOKE] = {"Privilege(s) have been revoked.", NULL},
};

/* Where only the names differ. */
static const char *const column_names[STATEMENT_KINDS] = {
    [STATEMENT_DESCRIBE] = "name,type,comment", [STATEMENT_EXPLAIN] = "Explain String",
    [STATEMENT_SHOW_TABLES] = "name",           [STATEMENT_SHOW_VIEWS] = "name",
    [STATEMENT_SHOW_CREATE_TABLE] = "result",   [STATEMENT_SHOW_CREATE_VIEW] = "result",
    [STATEMENT_SHOW_ROLES] = "role_name",       [STATEMENT_SHOW_CURRENT_ROLES] = "role_name",
};

static void rename_columns(GPtrArray *columns, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (guint i = 0; i < columns->len && g_strv_length(names) == columns->len; i++) {
        Column *column = columns->pdata[i];
        g_free(column->name);
        column->name = g_strdup(names[i]);
    }
}

static bool has_summary(const Task *task)
{
    return task->dialect == DIALECT_IMPALA && task->statement && !task->statement->explain &&
           summaries[task->statement->kind].done;
}

/* The handle tells a client whether there are rows, and it may be sent long before the end. */
void impala_answer_declare(Task *task)
{
    if (!has_summary(task))
        return;
    task_set_columns(task, SUMMARY_COLUMNS);
    task->operation->columns = g_ptr_array_ref(task->columns);
}

static const char *describe_alteration(Alteration alteration)
{
    switch (alteration) {
    case ALTER_NAME:
        return "Renaming was successful.";
    case ALTER_ADD_COLUMNS:
        return "Column(s) have been added.";
    case ALTER_REPLACE_COLUMNS:
        return "Column(s) have been replaced.";
    case ALTER_CHANGE_COLUMN:
    case ALTER_COLUMN_COMMENT:
        return "Column has been altered.";
    case ALTER_DROP_COLUMN:
        return "Column has been dropped.";
    case ALTER_PARTITION_SPEC:
        return "Updated partition spec.";
    default:
        return UPDATED_TABLE;
    }
}

static void say_last_notice(Task *task)
{
    g_autofree char *notice = g_ptr_array_steal_index(task->notices, task->notices->len - 1);
    task_say(task, "%s.", notice);
}

static void summarize(Task *task, bool committed)
{
    const Statement *statement = task->statement;
    const char *needless = summaries[statement->kind].needless;
    bool creates =
        statement->kind == STATEMENT_CREATE_TABLE || statement->kind == STATEMENT_CREATE_ICEBERG;
    if (needless && statement->tolerant && !committed)
        task_say(task, "%s", needless);
    else if (creates && task->modified_rows >= 0)
        task_say(task, "Inserted %" PRId64 " row(s)", task->modified_rows);
    else if (statement->kind == STATEMENT_ALTER_TABLE)
        task_say(task, "%s", describe_alteration(statement->alteration));
    else if (statement->kind == STATEMENT_COMPUTE_STATS && task->notices->len)
        say_last_notice(task);
    else
        task_say(task, "%s", summaries[statement->kind].done);
}

/* Tools know a missing table by these words. */
static void reword_missing_table(const Task *task)
{
    StatementKind kind = task->statement->kind;
    const char *words =
        kind == STATEMENT_DESCRIBE ? "Could not resolve path: '\\1'"
        : kind == STATEMENT_QUERY || task->statement->query_offset || kind == STATEMENT_WRITE
            ? "Could not resolve table reference: '\\1'"
            : "Table does not exist: \\1";
    g_autofree char *replacement = g_strconcat("AnalysisException: ", words, NULL);
    g_autoptr(GRegex) hives =
        g_regex_new("SemanticException .*?Table not found (\\S+)", G_REGEX_RAW, 0, NULL);
    g_autofree char *message = task->error->message;
    task->error->message = g_regex_replace(hives, message, -1, 0, replacement, 0, NULL);
}

void impala_answer_finish(Task *task, bool committed)
{
    if (task->dialect != DIALECT_IMPALA || !task->statement)
        return;
    if (task->columns && column_names[task->statement->kind])
        rename_columns(task->columns, column_names[task->statement->kind]);
    if (!task->error && has_summary(task) && !batch_rows(task->rows))
        summarize(task, committed);
    if (task->error && error_code(task->error) == ERR_TABLE_NOT_FOUND)
        reword_missing_table(task);
}
