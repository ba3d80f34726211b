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

void regrant_columns(Task *task, Store *store)
{
    const Statement *statement = task->statement;
    const Table *table = task->table;
    if (!table->session && shifts_columns(statement, table)) {
        if (grants_drop_columns(store, table->database, table->name))
            task_notice(task, "The grants on the columns of %s are revoked", table->name);
    } else if (!table->session && statement->alteration == ALTER_CHANGE_COLUMN) {
        grants_rename_column(store, table->database, table->name, statement->column,
                             ((Column *)statement->draft->columns->pdata[0])->name);
    }
}

void regrant_table(const Task *task, Store *store)
{
    const Table *table = task->table;
    /* An option on the database that it has left no longer covers it. */
    if (!g_str_equal(table->database, task->database))
        delegation_prune(store, table->database);
    if (task->statement->alteration == ALTER_OWNER && table->view_text)
        delegation_enrol(store, table->owner, NULL);
}
