/*
 * Partitions are found in the folders at each query. The catalog keeps only the exceptions: those
 * that a statement added, and a mark for each that one dropped.
 */

#include "base/error.h"
#include "catalog/change.h"
#include "catalog/rights.h"
#include "server/core/tuning.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/partitions_iceberg.h"
#include "server/statement/tables/purge.h"
#include "server/statement/tables/relocate.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/territory.h"
#include "storage/file.h"
#include "table/fence.h"
#include "table/properties.h"

static char *usual_location(const Table *table, const char *name)
{
    return g_build_filename(table->location, name, NULL);
}

/* Whether each PARTITION clause picks at least one. */
static bool all_specs_match(const Task *task, const GPtrArray *partitions)
{
    const GPtrArray *specs = task->statement->partitions;
    bool matched = true;
    for (guint i = 0; matched && i < specs->len; i++) {
        matched = false;
        for (guint j = 0; !matched && j < partitions->len; j++)
            matched = spec_matches(specs->pdata[i], task->table,
                                   ((Partition *)partitions->pdata[j])->values,
                                   task->table->partition_keys);
    }
    return matched;
}

/* Sets Findings.placements to a name and then a location for each clause. */
static bool place_new(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    const GPtrArray *specs = task->statement->partitions;
    findings->placements = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < specs->len; i++) {
        const PartitionSpec *spec = specs->pdata[i];
        char *name = spec_name(spec, task->table, error);
        if (!name)
            return false;
        char *location = spec->location ? location_check_new(spec->location, task->data_dirs, error)
                                        : usual_location(task->table, name);
        g_ptr_array_add(findings->placements, name);
        g_ptr_array_add(findings->placements, location);
        if (!location)
            return false;
    }
    if (task->statement->kind != STATEMENT_MOVE_PARTITION)
        return true;
    g_autoptr(GPtrArray) partitions = inventory_find(task, error);
    return partitions && (partitions->len || subject_no_such_partition(task->table, error));
}

/* A job writes a folder and then adds it, so one that was merely found is no duplicate. */
static bool record_new(Task *task, Store *store, GError **error)
{
    Findings *findings = findings_of(task);
    bool moves = task->statement->kind == STATEMENT_MOVE_PARTITION;
    if (!subject_find_again(task, store, error))
        return false;
    g_autoptr(json_t) added = json_object();
    for (guint i = 0; i < findings->placements->len; i += 2) {
        const char *name = findings->placements->pdata[i];
        g_autoptr(json_t) recorded = catalog_find_partition(store, task->table, name);
        if (moves || (!json_is_string(recorded) && !json_text_of(added, name)))
            json_object_set_new(added, name, json_string(findings->placements->pdata[i + 1]));
        else if (!task->statement->tolerant)
            return error_set(error, ERR_EXISTS, "Partition %s already exists", name);
    }
    if (fence_take_all(task->table, draft_of(task)))
        catalog_update_table(store, task->table);
    const char *name = NULL;
    json_t *location = NULL;
    json_object_foreach (added, name, location) {
        catalog_put_partition(store, task->table, name, json_string_value(location));
        stages_note_change(task, moves ? "ALTER_TABLE" : "ADD_PARTITION");
    }
    return true;
}

static bool is_iceberg(const Task *task)
{
    return task->table->format == FORMAT_ICEBERG;
}

/* The partitions of plain files are paths, which a privilege on the table does not cover. */
static bool check_paths(Task *task, Store *store, GError **error)
{
    if (!task->viewer->guarded)
        return true;
    task->table = catalog_open_definition(store, task->viewer, PRIVILEGE_ANY, task->database,
                                          task->statement->name, NULL);
    bool is_allowed = !task->table || (territory_check_table(task, store, error) &&
                                       territory_check_statement(task, store, error));
    g_clear_pointer(&task->table, table_free);
    return is_allowed;
}

static bool find_to_change(Task *task, Store *store, GError **error)
{
    Privileges wanted =
        task->statement->kind == STATEMENT_DROP_PARTITIONS ? PRIVILEGE_DELETE : PRIVILEGE_INSERT;
    return check_paths(task, store, error) && subject_find_for(task, store, wanted, error) &&
           subject_check_kind(task->table, false, error) &&
           subject_check_materialized(task->table, false, error);
}

static const Stage *addition(const Task *task)
{
    static const Stage in_folders[] = {{.on_thread = place_new}, {.in_catalog = record_new}, {0}};
    return is_iceberg(task) ? partitions_iceberg_add : in_folders;
}

const Stage partitions_add[] = {{.reads_catalog = find_to_change}, {.choose = addition}, {0}};

/* As in Hive, the files of an external table stay where they are. */
static bool place_renamed(Task *task, GError **error)
{
    const GPtrArray *specs = task->statement->partitions;
    g_autofree char *old_name = spec_name(specs->pdata[0], task->table, error);
    g_autofree char *name = old_name ? spec_name(specs->pdata[1], task->table, error) : NULL;
    g_autoptr(GPtrArray) found = name ? inventory_find(task, error) : NULL;
    if (!found)
        return false;
    for (guint i = 0; i < found->len; i++)
        if (g_str_equal(((Partition *)found->pdata[i])->name, name))
            return error_set(error, ERR_EXISTS, "Partition %s already exists", name);
    if (!found->len)
        return subject_no_such_partition(task->table, error);
    if (found->len > 1)
        return error_set(error, ERR_INVALID, "The partition %s lies in several folders", old_name);
    GPtrArray *placements = findings_of(task)->placements = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(placements, g_steal_pointer(&name));
    g_ptr_array_add(placements, g_strdup(((Partition *)found->pdata[0])->location));
    findings_of(task)->dropped = g_steal_pointer(&found);
    return true;
}

static bool record_renamed(Task *task, Store *store, GError **error)
{
    if (!record_new(task, store, error))
        return false;
    catalog_put_partition(store, task->table,
                          ((Partition *)findings_of(task)->dropped->pdata[0])->name, NULL);
    return true;
}

static const Stage *renaming(const Task *task)
{
    static const Stage in_folders[] = {
        {.on_thread = place_renamed}, {.in_catalog = record_renamed}, {0}};
    return is_iceberg(task) ? relocate_within : in_folders;
}

const Stage partitions_rename[] = {{.reads_catalog = find_to_change}, {.choose = renaming}, {0}};

static bool find_to_exchange(Task *task, Store *store, GError **error)
{
    return find_to_change(task, store, error) && subject_check_iceberg(task->table, error);
}

const Stage partitions_exchange[] = {
    {.reads_catalog = find_to_exchange}, {.include = relocate_exchange}, {0}};

static bool check_values(Task *task, GError **error)
{
    const GPtrArray *specs = task->statement->partitions;
    for (guint i = 0; i < specs->len; i++) {
        const GArray *terms = ((PartitionSpec *)specs->pdata[i])->terms;
        for (guint j = 0; j < terms->len; j++)
            if (g_array_index(terms, SpecTerm, j).test == TEST_ANY)
                return error_set(error, ERR_INVALID, "DROP PARTITION needs a value for %s",
                                 g_array_index(terms, SpecTerm, j).column);
    }
    return true;
}

static bool find_doomed(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    findings->dropped = inventory_find(task, error);
    return findings->dropped && (all_specs_match(task, findings->dropped) ||
                                 subject_pass_missing_partition(task, error));
}

static bool mark_dropped(Task *task, Store *store, GError **error)
{
    Findings *findings = findings_of(task);
    if (!subject_find_again(task, store, error))
        return false;
    task->settled = !table_is_purged(task->table);
    if (!task->settled)
        catalog_read_partitions(store, task->table);
    for (guint i = 0; i < findings->dropped->len; i++) {
        const Partition *partition = findings->dropped->pdata[i];
        catalog_put_partition(store, task->table, partition->name, NULL);
        task_notice(task, "Dropped the partition %s", partition->name);
        stages_note_change(task, "DROP_PARTITION");
    }
    return true;
}

/* A partition that was added by statement may share its folder with another. */
static bool claim_remaining(const Task *task, Claims *claims, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(GHashTable) dropped = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->dropped->len; i++)
        g_hash_table_add(dropped, ((Partition *)findings->dropped->pdata[i])->name);
    g_autoptr(GPtrArray) all =
        layout_find_partitions(task->table, task->data_dirs, NULL, NULL, error);
    for (guint i = 0; all && i < all->len; i++) {
        const Partition *partition = all->pdata[i];
        if (!g_hash_table_contains(dropped, partition->name))
            claims_add_tree(claims, partition->location, partition->name);
    }
    return all != NULL;
}

/* Leaves in Findings.dropped those whose folders are gone. */
static bool purge_dropped(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(Claims) claims = purge_gather_claims(task);
    bool purged = claim_remaining(task, claims, error);
    for (guint i = findings->dropped->len; purged && i-- > 0;) {
        const char *location = ((Partition *)findings->dropped->pdata[i])->location;
        purged = purge_location(task, task->table, claims, location, error);
        if (file_exists(location))
            g_ptr_array_remove_index(findings->dropped, i);
    }
    if (!purged)
        g_prefix_error(error, "The partitions are dropped, but files are left. ");
    return purged;
}

/* With its folder gone a partition needs no mark, and a new folder of that name should be seen. */
static bool unmark_purged(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    for (guint i = 0; i < findings->dropped->len; i++) {
        const char *name = ((Partition *)findings->dropped->pdata[i])->name;
        const char *added_at = json_text_of(task->table->partitions, name);
        g_autofree char *usual = usual_location(task->table, name);
        if (!added_at || g_str_equal(added_at, usual))
            catalog_unmark_partition(store, task->table, name);
    }
    return true;
}

static const Stage *removal(const Task *task)
{
    static const Stage in_folders[] = {
        {.on_thread = find_doomed},           {.in_catalog = mark_dropped},
        {.reads_catalog = purge_note_tables}, {.on_thread = purge_dropped},
        {.in_catalog = unmark_purged},        {0},
    };
    return is_iceberg(task) ? partitions_iceberg_drop : in_folders;
}

const Stage partitions_drop[] = {{.on_loop = subject_note_leniency},
                                 {.reads_catalog = find_to_change},
                                 {.on_thread = check_values},
                                 {.choose = removal},
                                 {0}};

static void report(Task *task, bool repaired, const char *fault, const char *repair,
                   const char *name)
{
    g_autofree char *line = g_strdup_printf("%s: %s", repaired ? repair : fault, name);
    task_add_row(task, "t", line);
    if (repaired)
        g_ptr_array_add(findings_of(task)->exceptions, g_strdup(name));
}

/* Sets Findings.exceptions to the names of the exceptions to forget. Listing checks each folder's
 * name. */
static bool compare_with_folders(Task *task, bool skips_misfits, GError **error)
{
    Findings *findings = findings_of(task);
    unsigned repair = task->statement->repair;
    json_t *recorded = task->table->partitions;
    g_autoptr(GPtrArray) names = properties_sorted_names(recorded);
    g_autoptr(json_t) added = json_object();
    for (guint i = 0; i < names->len; i++)
        if (json_text_of(recorded, names->pdata[i]))
            json_object_set(added, names->pdata[i], json_object_get(recorded, names->pdata[i]));
    Table unmarked = *task->table;
    unmarked.partitions = added;
    g_autoptr(GPtrArray) partitions =
        skips_misfits ? layout_find_fitting(&unmarked, task->data_dirs, error)
                      : layout_find_partitions(&unmarked, task->data_dirs, NULL, NULL, error);
    if (!partitions)
        return false;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        if (file_exists(partition->location))
            g_hash_table_add(present, partition->name);
    }

    task_set_columns(task, "partition string");
    findings->exceptions = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        bool was_added = json_object_get(added, name);
        bool has_folder = g_hash_table_contains(present, name);
        if (!was_added && has_folder)
            report(task, repair & REPAIR_ADD, "Dropped, but has a folder", "Added", name);
        else if (was_added && !has_folder)
            report(task, repair & REPAIR_DROP, "Has no folder", "Dropped", name);
        else if (!was_added && repair)
            g_ptr_array_add(findings->exceptions, g_strdup(name));
    }
    return true;
}

static bool compare_with_all(Task *task, GError **error)
{
    return compare_with_folders(task, false, error);
}

static bool compare_with_fitting(Task *task, GError **error)
{
    return compare_with_folders(task, true, error);
}

static const Stage *comparison(const Task *task)
{
    static const Stage all[] = {{.on_thread = compare_with_all}, {0}};
    static const Stage fitting[] = {{.on_thread = compare_with_fitting}, {0}};
    const char *validation = variables_get(task_variables(task), MSCK_SETTING);
    return tuning_is(validation, "skip|ignore") ? fitting : all;
}

/* An exception that another statement has changed meanwhile is left alone. */
static bool forget_exceptions(Task *task, Store *store, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(json_t) compared = json_incref(task->table->partitions);
    if (!subject_find_again(task, store, error))
        return false;
    for (guint i = 0; i < findings->exceptions->len; i++) {
        const char *name = findings->exceptions->pdata[i];
        g_autoptr(json_t) recorded = catalog_find_partition(store, task->table, name);
        if (!json_equal(json_object_get(compared, name), recorded))
            continue;
        catalog_forget_partition(store, task->table, name);
        stages_note_change(task, "REPAIR_TABLE");
    }
    return true;
}

static bool find_to_repair(Task *task, Store *store, GError **error)
{
    if (!check_paths(task, store, error) || !subject_find_table(task, store, error) ||
        !table_check_own(task->table, error) ||
        (!is_iceberg(task) && !task->table->session &&
         !rights_check(store, task->viewer, PRIVILEGE_ALTER, task->database, task->statement->name,
                       error)))
        return false;
    task->settled = is_iceberg(task);
    if (task->settled) {
        task_set_columns(task, "partition string");
        task_notice(task,
                    "Nothing was changed: the partitions of an Iceberg table follow from its rows");
    }
    return true;
}

const Stage partitions_repair[] = {
    {.reads_catalog = find_to_repair},
    {.choose = comparison},
    {.in_catalog = forget_exceptions},
    {0},
};

/* Queries list the files for themselves. This tells a job at once if they could not. */
static bool check_files(Task *task, GError **error)
{
    return table_is_view(task->table) || task->table->refusal || task->table->is_restricted ||
           inventory_take(task, error);
}

static bool refresh(Task *task G_GNUC_UNUSED, Store *store, GError **error G_GNUC_UNUSED)
{
    catalog_refresh(store);
    return true;
}

const Stage partitions_refresh[] = {{.reads_catalog = subject_find_definition},
                                    {.in_catalog = refresh},
                                    {.on_thread = check_files},
                                    {0}};

const Stage partitions_invalidate[] = {{.in_catalog = refresh}, {0}};
