#include "server/statement/tables/contents.h"

#include "base/text.h"
#include "catalog/catalog.h"
#include "server/statement/tables/findings.h"
#include "table/fence.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "table/screen.h"

IcebergMetadata *contents_read(const Task *task, const Table *table, GError **error)
{
    g_autoptr(Storage) storage = fence_storage_with_folder(table, task->data_dirs);
    IcebergMetadata *metadata = iceberg_metadata_load(table->metadata_location, storage, error);
    screen_error(table, error);
    return metadata;
}

bool contents_load(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    return task->table->format != FORMAT_ICEBERG || findings->metadata ||
           (findings->metadata = contents_read(task, task->table, error));
}

GPtrArray *contents_files(const Task *task, GError **error)
{
    if (!catalog_check_unrestricted(task->viewer, task->table, error))
        return NULL;
    Findings *findings = findings_of(task);
    g_autoptr(Storage) storage = fence_storage_with_folder(task->table, task->data_dirs);
    return iceberg_partitions_find(findings->metadata, storage, task->zone,
                                   task->statement->partitions, NULL, error);
}

guint contents_count_keys(const IcebergMetadata *metadata)
{
    const GPtrArray *fields = metadata->schema->fields;
    guint count = iceberg_has_hive_keys(metadata) ? metadata->spec->count : 0;
    for (guint i = 0; i < count; i++)
        if (count >= fields->len ||
            iceberg_key_column(metadata, i) != fields->pdata[fields->len - count + i])
            return 0;
    return count;
}

/* A void field may outlive its column. */
GArray *contents_partitioning(const IcebergMetadata *metadata, GStringChunk *arena)
{
    GArray *clauses = g_array_new(FALSE, FALSE, sizeof(PartitionClause));
    for (guint i = 0; i < metadata->spec->count; i++) {
        const IcebergPartitionField *field = &metadata->spec->fields[i];
        g_autofree char *path = iceberg_schema_path(metadata->schema, field->source_id);
        if (!path)
            continue;
        g_autofree char *column = text_fold(path);
        g_autofree char *transform = iceberg_transform_format(field->transform);
        PartitionClause clause = {g_string_chunk_insert(arena, transform),
                                  g_string_chunk_insert(arena, column)};
        g_array_append_val(clauses, clause);
    }
    return clauses;
}

bool contents_partition_by(IcebergMetadata *metadata, const GArray *clauses, GError **error)
{
    g_autofree IcebergTerm *terms = g_new(IcebergTerm, clauses->len);
    for (guint i = 0; i < clauses->len; i++) {
        const PartitionClause *clause = &g_array_index(clauses, PartitionClause, i);
        terms[i].column = clause->column;
        if (!iceberg_transform_parse(clause->transform, &terms[i].transform, error))
            return false;
    }
    return iceberg_set_spec(metadata, terms, clauses->len, error);
}
