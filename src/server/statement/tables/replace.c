#include "server/statement/tables/replace.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/subject.h"
#include "storage/path.h"
#include "store/grants.h"
#include "store/policies.h"
#include "table/iceberg/reach.h"
#include "warehouse/commit.h"

static bool is_same_table(const Table *a, const Table *b)
{
    return a && b && a->id == b->id && g_strcmp0(a->location, b->location) == 0;
}

static bool check_replaceable(const Table *old, GError **error)
{
    return table_check_own(old, error) && subject_check_kind(old, false, error) &&
           subject_check_materialized(old, false, error);
}

bool replace_find(Task *task, Store *store, GError **error)
{
    const char *name = task->statement->name;
    Findings *findings = findings_of(task);
    if (!draft_check_name(task, store, error))
        return false;
    bool shares_folder = task->table && replace_keeps_folder(task, task->table->location);
    g_autoptr(Table) earlier = g_steal_pointer(&findings->replaced);
    if (!catalog_check_free(store, 0, task->database, name, NULL)) {
        const Viewer viewer = viewer_without_session(task->viewer);
        findings->replaced =
            catalog_open(store, &viewer, PRIVILEGE_DROP, task->database, name, error);
        if (!findings->replaced || !check_replaceable(findings->replaced, error))
            return false;
    }
    return !shares_folder || is_same_table(earlier, findings->replaced) ||
           error_set(error, ERR_WRONG_STATE,
                     "%s.%s was dropped, renamed or replaced while the statement ran",
                     task->database, name);
}

/* Files that a DROP would leave belong to somebody else, and must not be mixed with new ones. */
bool replace_keeps_folder(const Task *task, const char *location)
{
    const Table *old = findings_of(task)->replaced;
    const char *path = location ? path_of_location(location) : NULL;
    if (!old || !path || old->format != FORMAT_ICEBERG || !table_is_purged(old))
        return false;
    g_autofree char *tidy = path_tidy(path);
    return g_str_equal(tidy, old->location);
}

bool replace_free_files(Task *task, GError **error)
{
    Commit *commit = task->commit;
    if (!replace_keeps_folder(task, task->table->location))
        return true;
    g_autoptr(IcebergMetadata) old = iceberg_metadata_load(
        findings_of(task)->replaced->metadata_location, commit->storage, error);
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (!old || !iceberg_reach_table(old, commit->storage, locations, error))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location; g_hash_table_iter_next(&each, &location, NULL);)
        g_ptr_array_add(commit->freed, g_strdup(location));
    return true;
}

void replace_add_table(Task *task, Store *store)
{
    const Table *old = findings_of(task)->replaced;
    g_autoptr(GArray) grants =
        old ? grants_list(store, old->database, old->name, task->statement->arena) : NULL;
    g_autoptr(json_t) policies =
        old ? policies_of(store, old->catalog, old->database, old->name) : NULL;
    if (old) {
        policies_remove_all(store, old);
        if (replace_keeps_folder(task, task->table->location))
            catalog_drop_table(store, old);
        else
            subject_drop(task, store, old);
    }
    catalog_add_table(store, task->viewer, task->table);
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        policies_put(store, CATALOG_NATIVE, &policy);
    }
    for (guint i = 0; grants && i < grants->len; i++) {
        const Grant *grant = &g_array_index(grants, Grant, i);
        if (!*grant->column || table_find_column(task->table, grant->column) >= 0)
            grants_add(store, grant);
    }
}
