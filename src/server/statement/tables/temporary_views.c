#include "server/statement/tables/temporary_views.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "catalog/catalog.h"
#include "catalog/survey.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/subject.h"

/* They need no privilege, so anybody could otherwise fill the sys database. */
#define MAX_VIEWS 1000
#define MAX_TEXT_MB 4

/* A temporary table or view, or NULL. */
static Table *find(const Task *task, Store *store, const char *database, const char *name)
{
    int64_t session = task->viewer->session;
    return session && !catalog_check_free(store, session, database, name, NULL)
               ? catalog_open(store, task->viewer, PRIVILEGE_SELECT, database, name, NULL)
               : NULL;
}

bool temporary_views_have(const Task *task, Store *store, const char *database, const char *name)
{
    g_autoptr(Table) table = find(task, store, database, name);
    return table && table_is_view(table);
}

bool temporary_views_find_replaced(Task *task, Store *store, GError **error)
{
    if (!draft_check_name(task, store, error))
        return false;
    g_clear_pointer(&task->table, table_free);
    task->table = find(task, store, task->database, task->statement->name);
    return !task->table || subject_check_kind(task->table, true, error);
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static size_t size_of(const Table *view)
{
    size_t bytes = strlen(view->view_text) + length_of(view->comment) +
                   json_dumpb(view->properties, NULL, 0, JSON_COMPACT);
    for (guint i = 0; i < view->columns->len; i++) {
        const Column *column = view->columns->pdata[i];
        bytes += strlen(column->name) + length_of(column->comment);
    }
    return bytes;
}

bool temporary_views_check_room(Task *task, Store *store, GError **error)
{
    if (!task->statement->temporary)
        return true;
    g_autoptr(GPtrArray) held = catalog_list_temporaries(store, task->viewer->session, NULL);
    size_t count = 1, bytes = strlen(task->text);
    for (guint i = 0; i < held->len; i++) {
        const Table *other = held->pdata[i];
        if (table_is_view(other) && !(task->table && task->table->id == other->id)) {
            count++;
            bytes += size_of(other);
        }
    }
    return (count <= MAX_VIEWS && bytes <= MAX_TEXT_MB * MIB) ||
           error_set(error, ERR_LIMIT, "A session has at most %d temporary views, of %dMB in all",
                     MAX_VIEWS, MAX_TEXT_MB);
}

bool temporary_views_check_unread(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    bool lasts = statement->kind == STATEMENT_CREATE_ICEBERG ? statement->materialized
                                                             : !statement->temporary;
    for (guint i = 0; lasts && i < task->analysis->views->len; i++) {
        const FullName *view = task->analysis->views->pdata[i];
        if (temporary_views_have(task, store, view->database, view->name))
            return error_set(error, ERR_INVALID, "A view cannot read the temporary view %s",
                             view->name);
    }
    return true;
}
