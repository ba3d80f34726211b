#include "server/statement/tables/contents.h"

#include "base/text.h"
#include "server/statement/tables/findings.h"
#include "table/iceberg/evolve.h"

bool contents_load(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    const Table *table = task->table;
    if (table->format != FORMAT_ICEBERG || findings->metadata)
        return true;
    g_autoptr(Storage) storage = storage_with(task->data_dirs, table->location);
    findings->metadata = iceberg_metadata_load(table->metadata_location, storage, error);
    return findings->metadata != NULL;
}

GPtrArray *contents_files(const Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(Storage) storage = storage_with(task->data_dirs, task->table->location);
    return iceberg_snapshot_files(findings->metadata, findings->metadata->current, storage, error);
}

char *contents_partition_name(const IcebergMetadata *metadata, const IcebergFile *file)
{
    return iceberg_spec_describe(iceberg_metadata_spec(metadata, file->spec_id),
                                 (const void *)file->partition->data);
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
