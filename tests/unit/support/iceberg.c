#include "iceberg.h"

#include <string.h>

#include "scratch.h"
#include "storage/path.h"
#include "suite.h"
#include "table/iceberg/versions.h"

static char **split(const char *text, const char *separator)
{
    return until_test_ends(g_strsplit(text, separator, -1), (GDestroyNotify)g_strfreev);
}

GPtrArray *sample_columns(const char *text)
{
    GPtrArray *columns = until_test_ends(columns_new(), (GDestroyNotify)g_ptr_array_unref);
    for (char **item = split(text, ";"); *item; item++) {
        char **words = split(*item, " ");
        DataType type;
        ck_assert(datatype_parse_result(words[1], &type, NULL));
        columns_add(columns, words[0], type, NULL);
    }
    return columns;
}

IcebergMetadata *sample_table(int version, const char *columns)
{
    const char *folder = scratch_folder();
    scratch_file(folder, "metadata/other", "");
    GError *error = NULL;
    IcebergMetadata *table = iceberg_metadata_new(folder, sample_columns(columns), version, &error);
    assert_no_error(error);
    return until_test_ends(table, (GDestroyNotify)iceberg_metadata_free);
}

const Storage *sample_storage(const IcebergMetadata *table)
{
    return scratch_storage(path_of_location(table->location));
}

bool sample_partition(IcebergMetadata *table, const char *terms, GError **error)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(IcebergTerm));
    for (char **item = split(terms, ";"); *item; item++) {
        char **words = split(*item, " ");
        IcebergTerm term = {.column = words[1]};
        ck_assert(iceberg_transform_parse(words[0], &term.transform, NULL));
        g_array_append_val(list, term);
    }
    return iceberg_set_spec(table, (IcebergTerm *)list->data, list->len, error);
}

IcebergFile *sample_file(const IcebergMetadata *table, const char *path, const char *partition)
{
    IcebergFile *file = iceberg_file_new(ICEBERG_DATA, path, table->spec->id);
    file->rows = 10;
    file->bytes = 100;
    char **texts = split(partition, ";");
    for (guint i = 0; texts[i]; i++) {
        IcebergType type = table->spec->fields[i].type;
        IcebergBuffer buffer;
        IcebergValue value;
        bool is_null = strcmp(texts[i], "null") == 0;
        ck_assert(is_null ||
                  iceberg_value_parse(type, texts[i], strlen(texts[i]), &buffer, &value));
        iceberg_file_add_partition(file, type, is_null ? NULL : &value);
    }
    return file;
}

int64_t sample_append(IcebergMetadata *table, const GPtrArray *files, int64_t now_ms)
{
    GError *error = NULL;
    const Storage *storage = sample_storage(table);
    IcebergSnapshot draft = iceberg_snapshot_draft(table, now_ms);
    g_autoptr(GPtrArray) manifests =
        iceberg_manifest_list_read(table, table->current, storage, &error);
    assert_no_error(error);
    const char *stem =
        format("%s/metadata/%" G_GINT64_FORMAT, path_of_location(table->location), draft.id);
    if (files)
        g_ptr_array_add(manifests, iceberg_manifest_write(table, &draft, files,
                                                          format("%s-m.avro", stem), &error));
    assert_no_error(error);
    draft.manifest_list = format("%s-list.avro", stem);
    g_autoptr(json_t) summary = json_pack("{ss}", "operation", "append");
    draft.summary = summary;
    ck_assert(iceberg_manifest_list_write(table, &draft, manifests, draft.manifest_list, NULL));
    ck_assert(iceberg_snapshot_add(table, &draft, NULL));
    return draft.id;
}

IcebergMetadata *sample_reload(IcebergMetadata *table)
{
    const Storage *storage = sample_storage(table);
    const char *path =
        kept(iceberg_metadata_next_path(table, path_of_location(table->location), "a"));
    ck_assert(iceberg_metadata_save(table, path, 1, NULL, NULL));
    GError *error = NULL;
    IcebergMetadata *loaded = iceberg_metadata_load(path, storage, &error);
    assert_no_error(error);
    return until_test_ends(loaded, (GDestroyNotify)iceberg_metadata_free);
}
