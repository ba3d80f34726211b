#include "server/statement/tables/regrant.h"

#include "store/delegation.h"
#include "store/grants.h"

/* Plain files may be read by position, and then a name comes to stand for another's values. */
static bool shifts_columns(const Statement *statement, const Table *table)
{
    return statement->alteration == ALTER_REPLACE_COLUMNS ||
           (table->format != FORMAT_ICEBERG && table->format != FORMAT_PARQUET &&
            (statement->alteration == ALTER_DROP_COLUMN || statement->after));
}

GArray *regrant_note(const Task *task, Store *store)
{
    return grants_list(store, task->database, task->statement->name, task->statement->arena);
}

static void follow_columns(Task *task, Store *store, const GArray *before)
{
    const Statement *statement = task->statement;
    bool shifts = shifts_columns(statement, task->table);
    bool has_revoked = false;
    for (guint i = 0; i < before->len; i++) {
        Grant grant = g_array_index(before, Grant, i);
        if (*grant.column && shifts) {
            grants_remove_exactly(store, &grant);
            has_revoked = true;
        } else if (statement->alteration == ALTER_CHANGE_COLUMN && *grant.column &&
                   g_str_equal(grant.column, statement->column)) {
            grant.column = ((Column *)statement->draft->columns->pdata[0])->name;
            grants_add(store, &grant);
        }
    }
    if (has_revoked)
        task_notice(task, "The grants on the columns of %s are revoked", task->table->name);
}

void regrant_follow(Task *task, Store *store, const GArray *before)
{
    const Table *table = task->table;
    if (table->session)
        return;
    follow_columns(task, store, before);
    /* An option on the database that it has left no longer covers it. */
    if (!g_str_equal(table->database, task->database))
        delegation_prune(store, table->database);
    if (task->statement->alteration == ALTER_OWNER && table->view_text)
        delegation_enrol(store, table->owner, NULL);
}
