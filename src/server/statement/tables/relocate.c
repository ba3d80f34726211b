#include "server/statement/tables/relocate.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/partitions_iceberg.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/targets.h"
#include "server/statement/tables/writing.h"
#include "sql/print.h"
#include "table/fence.h"
#include "table/iceberg/conflict.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/partitions.h"

static bool renames(const Task *task)
{
    return task->statement->kind == STATEMENT_RENAME_PARTITION;
}

static bool compacts(const Task *task)
{
    return task->statement->kind == STATEMENT_COMPACT;
}

static const Table *source_of(const Task *task)
{
    return findings_of(task)->source ? findings_of(task)->source : task->table;
}

bool relocate_refuse_conflict(const Table *table, GError **error)
{
    return error_set(error, ERR_WRONG_STATE,
                     "Write conflict: another statement changed %s.%s while this one ran. "
                     "Nothing was written; run it again",
                     table->database, table->name);
}

bool relocate_check_state(const Task *task, const Table *table, GError **error)
{
    for (guint i = 0; i < task->analysis->scans->len; i++) {
        const Table *read = ((const ScanSpec *)task->analysis->scans->pdata[i])->table;
        if (g_strcmp0(read->metadata_location, table->metadata_location) != 0)
            return relocate_refuse_conflict(table, error);
    }
    return true;
}

/* It both adds and removes rows. */
static bool check_rights(Task *task, Store *store, const Table *table, GError **error)
{
    g_autoptr(Table) opened =
        catalog_open(store, task->viewer, PRIVILEGE_DELETE, table->database, table->name, error);
    return opened && table_check_own(opened, error) &&
           subject_check_materialized(opened, false, error);
}

static bool check_own_rights(Task *task, Store *store, GError **error)
{
    return check_rights(task, store, task->table, error);
}

static const SpecTerm *new_value(const Task *task, const char *column)
{
    const PartitionSpec *clause = renames(task) ? task->statement->partitions->pdata[1] : NULL;
    for (guint i = 0; clause && i < clause->terms->len; i++)
        if (g_str_equal(g_array_index(clause->terms, SpecTerm, i).column, column))
            return &g_array_index(clause->terms, SpecTerm, i);
    return NULL;
}

static char *make_query(const Task *task)
{
    const Table *source = source_of(task);
    GString *sql = g_string_new(NULL);
    for (guint i = 0; i < source->columns->len; i++) {
        const Column *column = source->columns->pdata[i];
        const SpecTerm *term = new_value(task, column->name);
        g_string_append(sql, i ? ", " : "SELECT ");
        if (term)
            print_key_value(sql, column->type, term->value);
        else
            print_name(sql, column->name);
    }
    print_table_name(g_string_append(sql, " FROM "), source);
    if (task->statement->partitions->len)
        print_partition_filter(sql, source, task->statement->partitions->pdata[0]);
    return g_string_free(sql, FALSE);
}

static bool check_clauses(const Task *task, GError **error)
{
    const GPtrArray *clauses = task->statement->partitions;
    for (guint i = 0; i < clauses->len; i++) {
        if (!spec_check_equalities(clauses->pdata[i], error))
            return false;
        g_autoptr(IcebergFile) named =
            renames(task) ? iceberg_partition_named(findings_of(task)->metadata, task->zone,
                                                    clauses->pdata[i], error)
                          : NULL;
        if (renames(task) && !named)
            return false;
    }
    return true;
}

static bool is_compact(const IcebergMetadata *metadata, const GPtrArray *files)
{
    g_autoptr(GPtrArray) real = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++)
        if (((IcebergFile *)files->pdata[i])->path)
            g_ptr_array_add(real, files->pdata[i]);
    g_autoptr(json_t) names = iceberg_partitions_names(metadata, real);
    return json_object_size(names) == real->len;
}

/* Sets Findings.moved, once Findings.metadata is the source's. */
static bool choose_files(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    const GPtrArray *clauses = task->statement->partitions;
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    if (clauses->len)
        g_ptr_array_add(first, clauses->pdata[0]);
    g_autoptr(Storage) storage = fence_storage_with_folder(source_of(task), task->data_dirs);
    bool unmatched = false;
    if (!check_clauses(task, error) ||
        !(findings->moved = iceberg_partitions_find(findings->metadata, storage, task->zone, first,
                                                    &unmatched, error)))
        return false;
    if (unmatched)
        return subject_no_such_partition(source_of(task), error);
    task->settled = compacts(task) && is_compact(findings->metadata, findings->moved);
    if (task->settled)
        task_notice(task, "Nothing was rewritten: no partition has more than one file");
    findings->query = make_query(task);
    findings->target = table_copy(task->table);
    /* Rows that only change files are not held to constraints that came after them. */
    if (compacts(task)) {
        json_decref(findings->target->declaration);
        findings->target->declaration = json_object();
    }
    return true;
}

static void analyze(Task *task, Errand *errand)
{
    Findings *findings = findings_of(task);
    errand->query = g_steal_pointer(&findings->query);
    errand->analysis_only = true;
    errand->is_own = true;
    errand->into =
        (WriteTarget){findings->target, findings->target->columns, .replaces_all = false};
}

static bool check_state(Task *task, GError **error)
{
    return relocate_check_state(task, source_of(task), error);
}

/* The query's filter and the choice of files read the clause apart, and must agree. */
static bool check_row_count(Task *task, GError **error)
{
    const GPtrArray *moved = findings_of(task)->moved;
    int64_t stored = 0;
    int64_t deleted = 0;
    for (guint i = 0; i < moved->len; i++) {
        const IcebergFile *file = moved->pdata[i];
        if (file->path)
            *(file->content == ICEBERG_DATA ? &stored : &deleted) += file->rows;
    }
    int64_t copied = task->modified_rows;
    return (copied <= stored && copied >= stored - deleted) ||
           error_set(error, ERR_INVALID,
                     "The PARTITION clause does not pick the same rows as a WHERE with its values. "
                     "Nothing was written");
}

static const Stage copy_rows[] = {
    {.on_thread = choose_files},  {.for_engine = analyze},        {.on_thread = check_state},
    {.include = writing_execute}, {.on_thread = check_row_count}, {0},
};

/* Takes in the query's files, and takes out `removed`, which may be NULL. */
static bool apply(Task *task, const json_t *removed, GError **error)
{
    const TableChange *written = targets_change(task);
    IcebergChange change = written->files;
    change.removed = removed;
    change.operation = !removed ? "append" : compacts(task) ? "replace" : "overwrite";
    task->modified_rows = -1;
    return commit_apply(task->commit, task->table, &change, written->schema_id,
                        written->declarations, error);
}

static bool replace_files(Task *task, GError **error)
{
    IcebergMetadata *metadata = task->commit->metadata;
    const GPtrArray *moved = findings_of(task)->moved;
    g_autoptr(GPtrArray) arrivals = iceberg_files_new();
    if (renames(task)) {
        IcebergFile *named = iceberg_partition_named(metadata, task->zone,
                                                     task->statement->partitions->pdata[1], error);
        if (named)
            g_ptr_array_add(arrivals, named);
        if (!named || !partitions_iceberg_check_new(task, arrivals, error))
            return false;
        iceberg_partitions_forget(metadata, moved);
    }
    iceberg_partitions_keep(metadata, renames(task) ? arrivals : moved);
    g_autoptr(json_t) removed = iceberg_partitions_paths(moved);
    return apply(task, removed, error);
}

static bool swap(Task *task, Store *store, GError **error)
{
    if (!commit_swap(task->commit, store, &task->table, error))
        return false;
    stages_note_change(task, "ALTER_TABLE");
    return true;
}

const Stage relocate_within[] = {
    {.reads_catalog = check_own_rights},
    {.on_thread = contents_load},
    {.include = copy_rows},
    {.include = committing_open},
    {.on_thread = replace_files},
    {.include = committing_save},
    {.in_catalog = swap},
    {0},
};

static bool find_source(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const char *database =
        statement->other_database ? statement->other_database : task->session_database;
    Table *source = findings_of(task)->source =
        catalog_open(store, task->viewer, PRIVILEGE_SELECT, database, statement->other_name, error);
    return source && subject_check_iceberg(source, error) &&
           subject_check_materialized(task->table, false, error) &&
           check_rights(task, store, source, error);
}

static bool are_alike(const Table *a, const IcebergMetadata *of_a, const Table *b,
                      const IcebergMetadata *of_b)
{
    bool alike = a->columns->len == b->columns->len && iceberg_has_plain_keys(of_a) &&
                 iceberg_has_plain_keys(of_b) && of_a->spec->count == of_b->spec->count;
    for (guint i = 0; alike && i < a->columns->len; i++) {
        const Column *left = a->columns->pdata[i];
        const Column *right = b->columns->pdata[i];
        alike = g_str_equal(left->name, right->name) && datatype_equal(left->type, right->type);
    }
    for (guint i = 0; alike && i < of_a->spec->count; i++)
        alike = g_str_equal(of_a->spec->fields[i].name, of_b->spec->fields[i].name);
    return alike;
}

static bool compare_tables(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(IcebergMetadata) own = contents_read(task, task->table, error);
    if (!own || !(findings->metadata = contents_read(task, findings->source, error)))
        return false;
    return (task->table->id != findings->source->id &&
            are_alike(task->table, own, findings->source, findings->metadata)) ||
           error_set(
               error, ERR_INVALID,
               "EXCHANGE PARTITION needs two tables with the same columns and partition keys");
}

static bool add_files(Task *task, GError **error)
{
    const GPtrArray *moved = findings_of(task)->moved;
    if (!partitions_iceberg_check_new(task, moved, error))
        return false;
    iceberg_partitions_keep(task->commit->metadata, moved);
    return apply(task, NULL, error);
}

static bool remove_files(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    IcebergChange change = {.operation = "delete",
                            .base_id = iceberg_metadata_current_id(findings->metadata)};
    if (iceberg_conflicts(task->commit->metadata, &change) ||
        task->commit->metadata->schema->id != findings->metadata->schema->id)
        return relocate_refuse_conflict(task->table, error);
    iceberg_partitions_forget(task->commit->metadata, findings->moved);
    return partitions_iceberg_remove(task->commit, findings->moved, error);
}

static bool enlist_source(Task *task, GError **error G_GNUC_UNUSED)
{
    targets_add_second(task, findings_of(task)->source);
    return true;
}

static bool next_table(Task *task)
{
    return targets_next(task, NULL);
}

static bool edit_table(Task *task, GError **error)
{
    return (task->table->id == findings_of(task)->source->id ? remove_files : add_files)(task,
                                                                                         error);
}

static bool swap_both(Task *task, Store *store, GError **error)
{
    while (next_table(task))
        if (!swap(task, store, error))
            return false;
    return true;
}

static bool audit_source(Task *task, GError **error G_GNUC_UNUSED)
{
    g_autofree char *name = table_label(findings_of(task)->source);
    task_audit(task, "ALTER_TABLE", name);
    return true;
}

static const Stage prepare_table[] = {
    {.include = committing_open}, {.on_thread = edit_table}, {.include = committing_save}, {0}};

const Stage relocate_exchange[] = {
    {.reads_catalog = find_source},
    {.on_thread = compare_tables},
    {.include = copy_rows},
    {.on_loop = enlist_source},
    {.repeats = next_table, .include = prepare_table},
    {.in_catalog = swap_both},
    {.on_loop = audit_source},
    {0},
};
