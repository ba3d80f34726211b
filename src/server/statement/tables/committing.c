#include "server/statement/tables/committing.h"

#include "server/run/turns.h"

static bool find_folder(Task *task, GError **error)
{
    return commit_open(task->commit, task->table, error);
}

static bool journal(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    commit_journal(task->commit, store);
    return true;
}

static bool reread_and_journal(Task *task, Store *store, GError **error)
{
    return commit_reread(store, &task->table, error) && journal(task, store, error);
}

static bool catch_up(Task *task, GError **error)
{
    return commit_catch_up(task->table, error);
}

static const Stage *reread(const Task *task)
{
    static const Stage own[] = {{.in_catalog = reread_and_journal}, {0}};
    static const Stage in_metastore[] = {{.on_thread = catch_up}, {.in_catalog = journal}, {0}};
    return task->table->catalog == CATALOG_METASTORE ? in_metastore : own;
}

static bool load(Task *task, GError **error)
{
    return commit_load(task->commit, task->table, error);
}

const Stage committing_open[] = {
    {.on_thread = find_folder},
    {.waits = turns_wait_to_commit, .waits_for = "another statement commits to its table"},
    {.choose = reread},
    {.on_thread = load},
    {0},
};

static bool choose_folder(Task *task, GError **error)
{
    return commit_create(task->commit, task->table, error);
}

static bool make_folders(Task *task, GError **error)
{
    return commit_make_folders(task->commit, error);
}

const Stage committing_create[] = {
    {.on_thread = choose_folder},
    {.in_catalog = journal},
    {.on_thread = make_folders},
    {0},
};

static bool save(Task *task, GError **error)
{
    return commit_save(task->commit, task->table, error);
}

const Stage committing_save[] = {{.on_thread = save}, {0}};
