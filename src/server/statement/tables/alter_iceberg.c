/* ALTER TABLE and COMMENT ON for an Iceberg table, as edits of its metadata. */
#include "base/error.h"
#include "catalog/change.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/constraints.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/moment.h"
#include "server/statement/tables/policed.h"
#include "server/statement/tables/regrant.h"
#include "server/statement/tables/reshape.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/tracing.h"
#include "storage/path.h"
#include "store/statistics.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/mirror.h"
#include "table/iceberg/reach.h"
#include "table/iceberg/snapshot.h"
#include "table/properties.h"

static bool place_column(IcebergMetadata *metadata, const char *name, const Column *column,
                         const char *after, GError **error)
{
    bool first = after && !*after;
    return iceberg_change_column(metadata, name, column, first, first ? NULL : after, error);
}

static bool is_key(const IcebergSpec *spec, const IcebergField *column)
{
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].source_id == column->id &&
            spec->fields[i].transform.kind == TRANSFORM_IDENTITY)
            return true;
    return false;
}

/* The column before the partition keys that end the table, in the form of Statement's `after`. */
static const char *before_keys(const IcebergMetadata *metadata, GStringChunk *arena)
{
    const GPtrArray *fields = metadata->schema->fields;
    guint end = fields->len;
    while (end && is_key(metadata->spec, fields->pdata[end - 1]))
        end--;
    if (end == fields->len)
        return NULL;
    return end ? g_string_chunk_insert(arena, ((IcebergField *)fields->pdata[end - 1])->name) : "";
}

static bool add_columns(const Task *task, GError **error)
{
    const Statement *statement = task->statement;
    IcebergMetadata *metadata = task->commit->metadata;
    const GPtrArray *columns = draft_of(task)->columns;
    const char *after = statement->after;
    if (!after && iceberg_is_declared(metadata))
        after = before_keys(metadata, statement->arena);
    if (!iceberg_add_columns(metadata, columns, error))
        return false;
    for (guint i = 0; after && i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        if (!place_column(metadata, column->name, column, after, error))
            return false;
        after = column->name;
    }
    return true;
}

static bool comment_on_column(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    int place = table_find_column(task->table, statement->column);
    if (place < 0)
        return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", task->database,
                         statement->name, statement->column);
    Column column = *(Column *)task->table->columns->pdata[place];
    column.comment = (char *)(statement->value ? statement->value : "");
    return place_column(task->commit->metadata, column.name, &column, NULL, error);
}

/* Only a folder in the warehouse is surely ours, to be deleted with its table again. */
static json_t *sort_properties(Task *task, GError **error)
{
    const json_t *given = task->statement->draft->properties;
    const char *external = properties_find_folded(given, "EXTERNAL");
    if (external && g_ascii_strcasecmp(external, "false") == 0 &&
        path_lies_in(task->table->location, task->warehouse_dir))
        task->table->managed = true;
    return mirror_sort_properties(given, task->table, error);
}

static bool change_properties(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    IcebergMetadata *metadata = task->commit->metadata;
    g_autoptr(json_t) changes = sort_properties(task, error);
    if (!changes)
        return false;
    g_autoptr(GPtrArray) names = properties_sorted_names(changes);
    for (guint i = 0; !statement->tolerant && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!json_text_of(changes, name) && !properties_find_folded(metadata->properties, name) &&
            !properties_find_folded(task->table->properties, name))
            return error_set(error, ERR_NOT_FOUND, "The property %s is not set", name);
    }
    return iceberg_set_properties(metadata, changes, error) &&
           properties_check_size(metadata->properties, error);
}

static bool set_comment(IcebergMetadata *metadata, const char *comment, GError **error)
{
    g_autoptr(json_t) changes = json_pack("{ss?}", "comment", comment);
    return iceberg_set_properties(metadata, changes, error);
}

static bool choose_snapshot(const Task *task, GError **error)
{
    const Statement *statement = task->statement;
    IcebergMetadata *metadata = task->commit->metadata;
    int64_t now_ms = g_get_real_time() / G_TIME_SPAN_MILLISECOND;
    if (statement->alteration == ALTER_CURRENT_SNAPSHOT)
        return iceberg_snapshot_set_current(metadata, statement->snapshot_id, now_ms, error);
    return statement->moments[0]
               ? iceberg_snapshot_rollback_to_time(metadata, findings_of(task)->moments_ms[0],
                                                   now_ms, error)
               : iceberg_snapshot_rollback(metadata, statement->snapshot_id, now_ms, error);
}

/* A restored catalog may list snapshots that expired after its backup. */
static bool check_whole(const Commit *commit, GError **error)
{
    if (iceberg_predates_conversion(commit->metadata, commit->metadata->current->schema_id))
        return error_set(error, ERR_UNSUPPORTED,
                         "Going back to a snapshot from before a column's values were converted is "
                         "not supported");
    return iceberg_reach_is_whole(commit->metadata, commit->storage) ||
           error_set(error, ERR_DATA,
                     "Snapshot %" G_GINT64_FORMAT " has lost files, and cannot be read",
                     iceberg_metadata_current_id(commit->metadata));
}

static bool may_drop_columns(const Statement *statement)
{
    if (statement->alteration == ALTER_CHANGE_COLUMN)
        return datatype_is_nested(((Column *)statement->draft->columns->pdata[0])->type);
    return statement->alteration >= ALTER_REPLACE_COLUMNS &&
           statement->alteration <= ALTER_DROP_COLUMN;
}

static bool edit(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    const GPtrArray *columns = statement->draft->columns;
    IcebergMetadata *metadata = task->commit->metadata;
    if (may_drop_columns(statement) &&
        !iceberg_forget_unused_specs(metadata, task->commit->storage, error))
        return false;
    if (reshape_is_planned(task))
        return reshape_apply(task, error);
    switch (statement->alteration) {
    case ALTER_COMMENT:
        return set_comment(metadata, statement->value, error);
    case ALTER_PROPERTIES:
        return change_properties(task, error);
    case ALTER_COLUMN_COMMENT:
        return comment_on_column(task, error);
    case ALTER_ADD_COLUMNS:
        return add_columns(task, error);
    case ALTER_REPLACE_COLUMNS:
        return iceberg_replace_columns(metadata, columns, error);
    case ALTER_CHANGE_COLUMN:
        return place_column(metadata, statement->column, columns->pdata[0], statement->after,
                            error);
    case ALTER_DROP_COLUMN:
        return iceberg_drop_column(metadata, statement->column, error);
    case ALTER_PARTITION_SPEC:
        return contents_partition_by(metadata, statement->partition_fields, error);
    case ALTER_ROLLBACK:
    case ALTER_CURRENT_SNAPSHOT:
        return choose_snapshot(task, error) && check_whole(task->commit, error);
    default:
        return error_set(
            error, ERR_UNSUPPORTED,
            "Changing the location, format or SerDe of an Iceberg table is not supported");
    }
}

static bool keep_types(Task *task, GError **error)
{
    IcebergMetadata *metadata = task->commit->metadata;
    return !iceberg_is_declared(metadata) ||
           iceberg_declare(metadata, draft_of(task)->columns, error);
}

/* Here the catalog's limits can still refuse the change. */
static bool check_edit(Task *task, GError **error)
{
    return mirror_metadata(task->table, task->commit->metadata, error);
}

static bool outdates_statistics(const Statement *statement)
{
    return statement->alteration > ALTER_ADD_COLUMNS &&
           statement->alteration != ALTER_PARTITION_SPEC;
}

/* The swap reads the table anew, without what the edit has set in it. */
static bool swap(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    g_autoptr(json_t) properties = json_incref(task->table->properties);
    g_autofree char *comment = g_strdup(task->table->comment);
    bool managed = task->table->managed;
    g_autoptr(Table) now = table_copy(task->table);
    if (!commit_reread(store, &now, error) || !policed_check_columns(task, store, error))
        return false;
    g_ptr_array_unref(now->columns);
    now->columns = columns_copy(task->table->columns);
    g_autoptr(GArray) grants = regrant_note(task, store);
    if (!constraints_follow(task, now, error) ||
        !commit_swap(task->commit, store, &task->table, error))
        return false;
    policed_follow_columns(task, store);
    json_decref(task->table->declaration);
    task->table->declaration = json_incref(now->declaration);
    task->table->managed = managed;
    json_decref(task->table->properties);
    task->table->properties = g_steal_pointer(&properties);
    g_free(task->table->comment);
    task->table->comment = g_steal_pointer(&comment);
    catalog_update_table(store, task->table);
    regrant_follow(task, store, grants);
    tracing_follow_alteration(task, store);
    if (outdates_statistics(statement))
        statistics_drop(store, task->table);
    stages_note_change(task, "ALTER_TABLE");
    return true;
}

/* Properties that only the catalog has need no commit, which the table may not allow. */
static bool alter_catalog_alone(Task *task, Store *store, GError **error)
{
    if (task->statement->alteration != ALTER_PROPERTIES)
        return true;
    g_autoptr(json_t) changes =
        subject_find_again(task, store, error) ? sort_properties(task, error) : NULL;
    task->settled = changes && !json_object_size(changes);
    if (task->settled) {
        catalog_update_table(store, task->table);
        stages_note_change(task, "ALTER_TABLE");
    }
    return changes != NULL;
}

const Stage alter_iceberg[] = {
    {.in_catalog = alter_catalog_alone},
    {.for_engine = moment_ask},
    {.on_thread = moment_take},
    {.include = reshape_prepare},
    {.include = committing_open},
    {.on_thread = edit},
    {.on_thread = keep_types},
    {.on_thread = check_edit},
    {.include = committing_save},
    {.in_catalog = swap},
    {0},
};
