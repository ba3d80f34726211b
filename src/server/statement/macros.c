#include "server/statement/macros.h"

#include <string.h>

#include "base/error.h"
#include "server/statement/tables/draft.h"
#include "sql/macro.h"
#include "sql/query/function/call.h"

/* The loop handles a definition, and sends them all with each query. */
#define MAX_DEFINITION_BYTES 16384

typedef struct {
    json_t *defined; /* the new macro alone, by its name */
} Defining;

static bool check_definition(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    if (strnlen(task->text, MAX_DEFINITION_BYTES + 1) > MAX_DEFINITION_BYTES)
        return error_set(error, ERR_LIMIT, "A macro's definition may take at most %d bytes",
                         MAX_DEFINITION_BYTES);
    FunctionKind hidden = function_kind(statement->name);
    if (hidden != FUNCTION_UNKNOWN && hidden != FUNCTION_SCALAR)
        return error_set(error, ERR_EXISTS,
                         "A macro cannot be named as %s is, a function of several rows",
                         statement->name);
    return !statement->draft->columns->len || table_check_columns(statement->draft->columns, error);
}

static void try_out(Task *task, Errand *errand)
{
    const Statement *statement = task->statement;
    g_autofree char *body = draft_query_text(task);
    json_t *macro = macro_new(statement->draft->columns, g_strchug(body), task->session->macros);
    errand->macros = ((Defining *)task->state)->defined = json_pack("{so}", statement->name, macro);
    errand->query = macro_trial(statement->name, macro);
    errand->analysis_only = true;
}

static bool keep(Task *task, GError **error)
{
    const char *name = task->statement->name;
    return session_set_macro(task->session, name,
                             json_object_get(((Defining *)task->state)->defined, name), error);
}

static void end_defining(Task *task)
{
    json_decref(((Defining *)task->state)->defined);
}

const StatementType macros_create = {
    .stages =
        (const Stage[]){
            {.on_thread = check_definition}, {.for_engine = try_out}, {.on_loop = keep}, {0}},
    .state_size = sizeof(Defining),
    .end = end_defining,
};

static bool drop(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    if (!json_object_get(task->session->macros, statement->name) && !statement->tolerant)
        task_notice(task, "The macro %s does not exist", statement->name);
    return session_set_macro(task->session, statement->name, NULL, error);
}

const StatementType macros_drop = {.stages = (const Stage[]){{.on_loop = drop}, {0}},
                                   .scope = SCOPE_CONTROL};
