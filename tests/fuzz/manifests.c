/* Reads an Avro file as a manifest and as a manifest list, and prunes by what it says. */
#include "table/iceberg/plan.h"
#include "target.h"

/* The table that the seeds belong to. */
#define METADATA "tests/fuzz/metadata.seeds/partitioned.json"

static IcebergMetadata *table;
static IcebergPruner *pruners[TEST_NOT_NULL + 1];

/* Each pruner has one kind of test, on every primitive column. */
static void set_up(void)
{
    static const IcebergValue value = {7, 7, {(const uint8_t *)"seven", 5}};
    static GArray *tests[G_N_ELEMENTS(pruners)];
    g_autoptr(json_t) document = json_load_file(METADATA, 0, NULL);
    table = iceberg_metadata_from_json(document, NULL);
    g_assert_nonnull(table);
    for (IcebergOp op = 0; op < G_N_ELEMENTS(pruners); op++) {
        tests[op] = g_array_new(FALSE, FALSE, sizeof(IcebergTest));
        for (guint i = 0; i < table->schema->fields->len; i++) {
            const IcebergField *field = table->schema->fields->pdata[i];
            IcebergTest test = {field->id, field->type, op, &value, op < TEST_NULL, false};
            if (!iceberg_type_is_nested(field->type))
                g_array_append_val(tests[op], test);
        }
        pruners[op] = iceberg_pruner_new(table->spec, tests[op]);
    }
}

static void read_as_manifest(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(IcebergManifest) manifest = iceberg_manifest_new(path);
    g_auto(IcebergPlan) plan = {.data = iceberg_files_new(), .deletes = iceberg_files_new()};
    manifest->spec_id = table->spec->id;
    for (manifest->content = ICEBERG_DATA; manifest->content <= ICEBERG_POSITION_DELETES;
         manifest->content++) {
        GPtrArray *files = manifest->content == ICEBERG_DATA ? plan.data : plan.deletes;
        g_clear_error(&error);
        if (!iceberg_manifest_read(table, manifest, NULL, target_storage(), files, &error)) {
            target_check_error(error);
            g_ptr_array_set_size(files, 0);
        }
        for (guint i = 0; i < files->len; i++) {
            const IcebergFile *file = files->pdata[i];
            g_assert_true(file->path && file->partition->len == table->spec->count);
            for (size_t j = 0; j < G_N_ELEMENTS(pruners); j++)
                iceberg_pruner_keeps_file(pruners[j], file);
        }
    }
    iceberg_plan_trim_deletes(&plan);
    g_clear_error(&error);
    manifest->content = ICEBERG_DATA;
    if (!iceberg_manifest_count(table, manifest, target_storage(), &error))
        target_check_error(error);
}

static void read_as_list(const char *path)
{
    g_autoptr(GError) error = NULL;
    IcebergSnapshot snapshot = {.id = 1, .manifest_list = path};
    g_autoptr(GPtrArray) manifests =
        iceberg_manifest_list_read(table, &snapshot, target_storage(), &error);
    if (!manifests)
        target_check_error(error);
    for (guint i = 0; manifests && i < manifests->len; i++) {
        const IcebergManifest *manifest = manifests->pdata[i];
        for (size_t j = 0; manifest->spec_id == table->spec->id && j < G_N_ELEMENTS(pruners); j++)
            iceberg_pruner_keeps_manifest(pruners[j], manifest);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!table)
        set_up();
    const char *path = target_file(data, size);
    read_as_manifest(path);
    read_as_list(path);
    return 0;
}
