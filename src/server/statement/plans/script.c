#include "server/statement/plans/script.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/split.h"
#include "sql/statement.h"

/* Room for a draft, the plan that it replaces, and archives. */
#define MAX_SCRIPT_PLANS 8

typedef struct {
    const char *script;
    Edit *outer;
    GHashTable *plans;
    GPtrArray *replaced; /* the plans that a REPLACE has archived */
} Reader;

/* Parses a faulty statement again behind blanks, so that the error has its place in the script. */
static bool locate_parse_error(const char *script, size_t offset, const char *text, GError **error)
{
    g_autoptr(GString) placed = g_string_new(NULL);
    for (const char *p = script + text_mark_length(script); p < script + offset;
         p = g_utf8_next_char(p))
        g_string_append_c(placed, *p == '\n' ? '\n' : ' ');
    g_string_append(placed, text);
    Statement *statement = statement_parse(placed->str, error);
    g_assert(!statement);
    return false;
}

static Plan *find_or_stand_in(const Reader *reader, const char *name)
{
    if (!g_hash_table_contains(reader->plans, name))
        plans_add(reader->plans, plan_new(name));
    return g_hash_table_lookup(reader->plans, name);
}

/* Unless the script has activated a plan, it means the server's, whose name schedules may use. */
static Plan *find_active(const Reader *reader, const char *source)
{
    const Plan *in_force = plans_active(reader->outer->plans);
    if (in_force && !plans_active(reader->plans) && !g_str_equal(in_force->name, source))
        find_or_stand_in(reader, in_force->name)->status = PLAN_ACTIVE;
    return plans_active(reader->plans);
}

/* Notes the plan that the command will archive. */
static void note_replaced(const Reader *reader, const Command *command)
{
    Plan *target = NULL;
    if (command->kind == CMD_REPLACE_PLAN)
        target = command->plan ? find_or_stand_in(reader, command->plan)
                               : find_active(reader, command->other_plan);
    else if (command->replace)
        target = find_active(reader, command->plan);
    if (target)
        g_ptr_array_add(reader->replaced, plan_ref(target));
}

static bool run_command(const Reader *reader, const Command *command, GError **error)
{
    if (command->kind == CMD_CREATE_PLAN && command->other_plan &&
        !g_hash_table_contains(reader->plans, command->other_plan) &&
        !g_hash_table_contains(reader->plans, command->plan)) {
        const Plan *model = edit_find_plan(reader->outer, command->other_plan, error);
        if (model)
            plans_add(reader->plans, plan_copy(model, command->plan));
        return model != NULL;
    }
    note_replaced(reader, command);
    g_auto(Edit) edit = {0};
    edit_init(&edit, reader->plans, reader->outer->host);
    if (!edit_apply(&edit, command, error)) {
        if (error && error_code(*error) == ERR_PLAN_NOT_FOUND)
            error_hint(error, "The script must create the plan that it describes.");
        return false;
    }
    /* These say how a name was read. The others tell of steps that the server does not take. */
    if (command->kind == CMD_CREATE_MAPPING)
        g_ptr_array_extend_and_steal(reader->outer->notices, g_steal_pointer(&edit.notices));
    return true;
}

static bool run_statement(const Reader *reader, const Statement *statement, GError **error)
{
    if (statement->kind == STATEMENT_EMPTY)
        return true;
    if (statement->kind != STATEMENT_PLAN || statement->explain ||
        statement->command.kind == CMD_DISABLE_MANAGEMENT)
        return error_set(error, ERR_INVALID,
                         "a plan's script holds only statements on the plan and its pools, "
                         "mappings and triggers");
    if (command_is_read_only(statement->command.kind))
        return true;
    return run_command(reader, &statement->command, error) &&
           (g_hash_table_size(reader->plans) <= MAX_SCRIPT_PLANS ||
            error_set(error, ERR_LIMIT,
                      "the script makes more than %d plans, and must describe one",
                      MAX_SCRIPT_PLANS));
}

static bool run_piece(const Reader *reader, const char *text, guint index, GError **error)
{
    g_autoptr(Statement) statement = statement_parse(text, NULL);
    if (statement && run_statement(reader, statement, error))
        return true;
    size_t offset = split_offset(reader->script, index);
    return statement ? error_locate(error, reader->script, offset)
                     : locate_parse_error(reader->script, offset, text, error);
}

static Plan *the_one_plan(const Reader *reader, GError **error)
{
    g_autoptr(GPtrArray) plans = plan_sorted(reader->plans);
    for (guint i = 0; i < reader->replaced->len; i++)
        g_ptr_array_remove(plans, reader->replaced->pdata[i]);
    if (plans->len == 1)
        return plan_ref(plans->pdata[0]);
    if (plans->len == 0)
        error_set(error, ERR_INVALID,
                  "The script describes no plan: it needs CREATE RESOURCE PLAN");
    else
        error_set(error, ERR_INVALID, "The script must describe one plan, but leaves %s and %s",
                  ((Plan *)plans->pdata[0])->name, ((Plan *)plans->pdata[1])->name);
    return NULL;
}

Plan *script_read_plan(const char *script, Edit *edit, GError **error)
{
    g_autoptr(GHashTable) plans = plans_new();
    g_autoptr(GPtrArray) replaced = g_ptr_array_new_with_free_func((GDestroyNotify)plan_unref);
    Reader reader = {script, edit, plans, replaced};
    g_autoptr(GArray) pieces = split_script(script);
    for (guint i = 0; i < pieces->len; i++)
        if (!run_piece(&reader, g_array_index(pieces, Piece, i).text, i, error))
            return NULL;
    return the_one_plan(&reader, error);
}
