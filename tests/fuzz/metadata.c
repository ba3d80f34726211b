/* Loads an Iceberg metadata file, asks it what a scan would, and edits it as a commit would. */
#include "table/iceberg/declared.h"
#include "table/iceberg/mapping.h"
#include "table/iceberg/retention.h"
#include "table/iceberg/snapshot.h"
#include "target.h"

#define NOW_MS 1800000000000

static void check_schema(const IcebergSchema *schema)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(schema, &error);
    if (!columns)
        target_check_error(error);
    g_autoptr(json_t) printed = iceberg_schema_to_json(schema);
    g_autoptr(IcebergSchema) read = iceberg_schema_from_json(printed, NULL);
    g_assert_nonnull(read);
    g_autoptr(json_t) again = iceberg_schema_to_json(read);
    g_assert_true(json_equal(printed, again));
}

static void look_at(const IcebergMetadata *table)
{
    for (guint i = 0; i < table->schemas->len; i++)
        check_schema(table->schemas->pdata[i]);
    for (guint i = 0; i < table->snapshots->len; i++) {
        const IcebergSnapshot *snapshot = table->snapshots->pdata[i];
        g_assert_nonnull(iceberg_snapshot_schema(table, snapshot));
        iceberg_snapshot_is_ancestor(table, snapshot->id);
        iceberg_snapshot_at(table, snapshot->timestamp_ms, NULL);
    }
    for (guint i = 0; iceberg_has_hive_keys(table) && i < table->spec->count; i++)
        g_assert_nonnull(iceberg_key_column(table, i));
    iceberg_metadata_last_change(table);

    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(int));
    iceberg_mapping_want_stats(table, wanted);
    g_autoptr(IcebergMappings) mappings = iceberg_mappings_new(table);
    g_autoptr(IcebergFile) file = iceberg_file_new(ICEBERG_DATA, "/file", table->spec->id);
    const json_t *mapping = iceberg_mappings_find(mappings, file);
    if (mapping)
        iceberg_mapping_misplaced(mapping, table->schema);
}

static bool edit(IcebergMetadata *table, GError **error)
{
    g_autoptr(json_t) summary = json_pack("{ss}", "operation", "append");
    IcebergSnapshot draft = iceberg_snapshot_draft(table, NOW_MS);
    draft.manifest_list = "/list.avro";
    draft.summary = summary;
    return iceberg_snapshot_add(table, &draft, error) &&
           iceberg_retention_apply(table, NOW_MS, NOW_MS, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(IcebergMetadata) table =
        iceberg_metadata_load(target_file(data, size), target_storage(), &error);
    if (table)
        look_at(table);
    if (!table || !edit(table, &error))
        target_check_error(error);
    return 0;
}
