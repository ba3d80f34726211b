/* CREATE TABLE for Iceberg in all its forms, and CREATE MATERIALIZED VIEW. */
#include "base/error.h"
#include "base/text.h"
#include "catalog/change.h"
#include "catalog/rights.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/constraints.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/materialized.h"
#include "server/statement/tables/register.h"
#include "server/statement/tables/replace.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/temporary_views.h"
#include "server/statement/tables/territory.h"
#include "server/statement/tables/tracing.h"
#include "server/statement/tables/writing.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/mirror.h"
#include "table/partition.h"
#include "table/properties.h"
#include "warehouse/lineage.h"

/* The metadata of a table that exists can name any file, so no grant on a location covers it. */
static bool guard_registration(Task *task, GError **error)
{
    const Table *draft = draft_of(task);
    return !task->viewer->guarded ||
           (!draft->metadata_location &&
            !properties_find_folded(draft->properties, "metadata_location")) ||
           error_set(error, ERR_DENIED,
                     "Permission denied: only an administrator may register an Iceberg table that "
                     "exists");
}

static bool check_name(Task *task, Store *store, GError **error)
{
    return task->statement->replace ? replace_find(task, store, error)
                                    : draft_check_free(task, store, error);
}

/* For LIKE, task->table is the other table until its partitioning has been read. */
static bool begin(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (!rights_check_creation(store, task->viewer, task->database, error) ||
        !check_name(task, store, error))
        return false;
    return task->settled || !statement->other_name ||
           (task->table = draft_copy_other(task, store, error));
}

static bool copy_partitioning(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    Findings *findings = findings_of(task);
    if (!task->table)
        return true;
    if (!contents_load(task, error))
        return false;
    findings->partitioning = findings->metadata
                                 ? contents_partitioning(findings->metadata, statement->arena)
                                 : g_array_copy(statement->partition_fields);
    for (guint i = 0; i < task->table->partition_keys; i++) {
        PartitionClause clause = {
            "identity",
            g_string_chunk_insert(statement->arena, partition_key(task->table, i)->name)};
        g_array_append_val(findings->partitioning, clause);
    }
    draft_of(task)->partition_keys = 0;
    g_clear_pointer(&task->table, table_free);
    return true;
}

static const GArray *partitioning(const Task *task)
{
    const GArray *copied = findings_of(task)->partitioning;
    return copied ? copied : task->statement->partition_fields;
}

/* The partition keys that have a type end the list of columns, and are not in the schema. */
static bool take_avro_schema(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    if (task->statement->query_offset || task->statement->other_name)
        return true;
    draft->partition_keys = MIN(partitioning(task)->len, draft->columns->len);
    bool taken = draft_take_avro_schema(task, error);
    draft->partition_keys = 0;
    return taken;
}

static void note_storage(Task *task)
{
    const Table *table = task->table;
    const Format *storage = declaration_storage(table);
    if (declaration_serde(table) == &foreign_serde)
        task_notice(task,
                    "%s is stored as Iceberg, in Parquet files; the SerDe %s is recorded and not "
                    "run, so LOAD DATA will be refused",
                    table->name, declaration_serde_class(table));
    else if (declaration_names_format(table) && storage != &formats[FORMAT_PARQUET])
        task_notice(
            task,
            "%s is stored as Iceberg, in Parquet files; %s is the format that LOAD DATA expects",
            table->name, storage->stored_as);
    if (declaration_bucket_count(table) || json_object_get(table->declaration, DECLARED_ORDER) ||
        json_object_get(table->declaration, DECLARED_SKEW))
        task_notice(task, "CLUSTERED BY, SORT BY and SKEWED BY are recorded, and do not shape the "
                          "files; PARTITIONED BY SPEC has buckets");
}

static void move_keys_last(Table *draft, const GArray *fields)
{
    for (guint i = 0; i < fields->len; i++) {
        PartitionClause field = g_array_index(fields, PartitionClause, i);
        int place = table_find_column(draft, field.column);
        if (place >= 0 && g_str_equal(field.transform, "identity"))
            g_ptr_array_add(draft->columns, g_ptr_array_steal_index(draft->columns, (guint)place));
    }
}

static bool take_query_columns(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    if (!draft_take_query_columns(task, error))
        return false;
    if (!task->statement->says_iceberg)
        move_keys_last(draft, partitioning(task));
    if (!task->statement->materialized)
        return true;
    draft_keep_query(task);
    return draft_check_query(task, error);
}

static const Stage *query_columns(const Task *task)
{
    static const Stage stages[] = {{.for_engine = draft_analyze_query},
                                   {.on_thread = take_query_columns},
                                   {.reads_catalog = temporary_views_check_unread},
                                   {0}};
    return task->statement->query_offset ? stages : NULL;
}

/* Hive's OpenCSVSerde gives only strings, whatever the columns say. */
static void take_csv_types(Table *table, const GArray *fields)
{
    if (declaration_serde(table) != &formats[FORMAT_CSV])
        return;
    for (guint i = 0; i < table->columns->len; i++) {
        Column *column = table->columns->pdata[i];
        bool is_key = false;
        for (guint j = 0; j < fields->len; j++)
            is_key |= g_str_equal(g_array_index(fields, PartitionClause, j).column, column->name);
        if (!is_key)
            column->type = (DataType){.kind = TYPE_STRING};
    }
}

static bool take_draft(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    draft_stamp(task);
    task->table = g_steal_pointer(&findings_of(task)->draft);
    task->table->managed |= statement->temporary && !task->table->location;
    if (task->table->metadata_location)
        declaration_forget_format(task->table->declaration);
    if (!statement->other_name)
        take_csv_types(task->table, partitioning(task));
    note_storage(task);
    return table_check_columns(task->table->columns, error) &&
           subject_check_declaration(task->table, error) &&
           constraints_settle(task, task->table, error) &&
           (task->table->metadata_location ||
            properties_check_size(task->table->properties, error));
}

/* A table that is registered brings its own. */
static bool has_new_files(const Task *task)
{
    return task->commit->attempt.is_new;
}

static bool check_folder(Task *task, Store *store, GError **error)
{
    const char *location = task->table->location;
    bool is_registered = task->table->metadata_location && !has_new_files(task);
    return !location || (!is_registered && replace_keeps_folder(task, location)) ||
           (register_check_alone(store, location, error) &&
            (has_new_files(task) || register_check_not_doomed(store, location, error)));
}

static bool make_metadata(Task *task, GError **error)
{
    Table *table = task->table;
    const GArray *fields = partitioning(task);
    g_autoptr(json_t) given = json_copy(table->properties);
    g_autoptr(json_t) properties = mirror_sort_properties(given, table, error);
    int version = 0;
    if (!properties || !iceberg_requested_version(properties, &version, error))
        return false;
    if (table->comment)
        json_object_set_new(properties, "comment", json_string(table->comment));
    IcebergMetadata *metadata =
        iceberg_metadata_new(table->location, table->columns, version, error);
    if (!metadata)
        return false;
    task->commit->metadata = metadata;
    lineage_date(metadata, table);
    return (!fields->len || contents_partition_by(metadata, fields, error)) &&
           iceberg_set_properties(metadata, properties, error) &&
           (task->statement->says_iceberg || iceberg_declare(metadata, table->columns, error)) &&
           mirror_metadata(table, metadata, error);
}

static const Stage *first_rows(const Task *task)
{
    static const Stage stages[] = {
        {.for_engine = draft_analyze_insert}, {.on_thread = materialized_note_tables},
        {.include = writing_execute},         {.on_thread = writing_apply},
        {.include = committing_save},         {0},
    };
    return task->statement->query_offset ? stages : NULL;
}

static const Stage *new_files(const Task *task)
{
    static const Stage stages[] = {
        {.reads_catalog = check_folder},
        {.include = committing_create},
        {.on_thread = replace_free_files},
        {.on_thread = make_metadata},
        {.include = committing_save},
        {.choose = first_rows},
        {0},
    };
    return task->table->metadata_location ? NULL : stages;
}

/* Another statement may have taken the name or the folder since they were checked. */
static bool add(Task *task, Store *store, GError **error)
{
    Table *table = task->table;
    if (!check_name(task, store, error) || task->settled)
        return task->settled && task->statement->tolerant;
    if (!check_folder(task, store, error))
        return false;
    if (has_new_files(task))
        commit_record(task->commit, store, table);
    if (table->view_text)
        materialized_record(task, store, table);
    replace_add_table(task, store);
    tracing_record_definition(task, store, table);
    stages_note_change(task, table->view_text ? "CREATE_MATERIALIZED_VIEW" : "CREATE_TABLE");
    return true;
}

const Stage create_iceberg[] = {
    {.on_loop = guard_registration},
    {.reads_catalog = territory_check_statement},
    {.on_loop = draft_mark_session},
    {.on_loop = draft_take_default_format},
    {.reads_catalog = begin},
    {.on_thread = copy_partitioning},
    {.on_thread = register_examine},
    {.on_thread = guard_registration},
    {.include = draft_read_file},
    {.on_thread = take_avro_schema},
    {.choose = query_columns},
    {.include = constraints_examine},
    {.on_thread = take_draft},
    {.choose = new_files},
    {.in_catalog = add},
    {.choose = subject_purge},
    {0},
};
