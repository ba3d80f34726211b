#include "exec/worker/write/existing.h"

#include "catalog/holdings.h"
#include "exec/worker/scan/iceberg/iceberg.h"
#include "exec/worker/udf/zones.h"
#include "table/iceberg/partitions.h"

/* It borrows from the values. */
static PartitionSpec *clause_of(const Table *table, const json_t *values)
{
    PartitionSpec *clause = spec_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        SpecTerm term = {column->name, TEST_EQUAL, .value = json_text_of(values, column->name)};
        /* Hive spells its booleans in capitals. */
        if (term.value && column->type.kind == TYPE_BOOLEAN)
            term.value = g_ascii_strcasecmp(term.value, "true") == 0 ? "true" : "false";
        if (json_object_get(values, column->name))
            g_array_append_val(clause->terms, term);
    }
    return clause;
}

static GPtrArray *find_in_iceberg(const Runner *runner, const Table *table, PartitionSpec *clause,
                                  GError **error)
{
    g_autoptr(Storage) storage = iceberg_storage(table, runner->warehouse_dir, runner->data_dirs);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, storage, error);
    g_autoptr(GPtrArray) clauses = g_ptr_array_new();
    g_ptr_array_add(clauses, clause);
    return metadata
               ? iceberg_partitions_find(metadata, storage, zones_session(), clauses, NULL, error)
               : NULL;
}

typedef struct {
    const Table *table;
    const PartitionSpec *clause;
} Sought;

static bool choose(void *data, const GPtrArray *partitions, guint known_keys, bool *wanted,
                   GError **error G_GNUC_UNUSED)
{
    const Sought *sought = data;
    for (guint i = 0; i < partitions->len; i++)
        wanted[i] = spec_matches(sought->clause, sought->table,
                                 ((Partition *)partitions->pdata[i])->values, known_keys);
    return true;
}

static GPtrArray *find_in_files(const Runner *runner, const Table *table, PartitionSpec *clause,
                                GError **error)
{
    g_autoptr(GPtrArray) no_filters = scan_filters_new();
    return spec_bind(clause, table, error)
               ? catalog_find_partitions(table, runner->data_dirs, no_filters, choose,
                                         &(Sought){table, clause}, error)
               : NULL;
}

bool existing_partition(const Runner *runner, const WriteSpec *spec, bool *exists, GError **error)
{
    const Table *table = spec->table;
    PartitionSpec *clause = clause_of(table, spec->static_partition);
    g_autoptr(GPtrArray) found =
        (table->format == FORMAT_ICEBERG ? find_in_iceberg : find_in_files)(runner, table, clause,
                                                                            error);
    spec_free(clause);
    *exists = found && found->len;
    return found != NULL;
}
