/* Iceberg's manifests and manifest lists, whole and damaged. */
#include <stdio.h>
#include <string.h>

#include "storage/path.h"
#include "support/iceberg.h"
#include "support/suite.h"

static GPtrArray *kept_array(GPtrArray *array)
{
    return until_test_ends(array, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *live_files(const IcebergMetadata *table, GError **error)
{
    return kept_array(iceberg_snapshot_files(table, table->current, sample_storage(table), error));
}

static IcebergManifest *last_manifest(const IcebergMetadata *table)
{
    GPtrArray *manifests =
        kept_array(iceberg_manifest_list_read(table, table->current, sample_storage(table), NULL));
    return manifests->pdata[manifests->len - 1];
}

static IcebergFile *add_file(GPtrArray *files, const IcebergMetadata *table, const char *partition)
{
    IcebergFile *file = sample_file(table, format("file:///t/%u.parquet", files->len), partition);
    IcebergValue bound = {.integer = files->len};
    for (int id = 2; id > 0; id--) {
        iceberg_file_set_bounds(file, id, (IcebergType){.kind = ICEBERG_INT}, &bound, NULL);
        iceberg_file_edit_stats(file, id)->nulls = id;
    }
    g_ptr_array_add(files, file);
    return file;
}

/* Partitioned by a, with one file. */
static IcebergMetadata *small_table(int version)
{
    IcebergMetadata *table = sample_table(version, "a int;b int");
    ck_assert(sample_partition(table, "identity a", NULL));
    GPtrArray *files = kept_array(iceberg_files_new());
    add_file(files, table, "-7");
    sample_append(table, files, 1);
    return table;
}

static void assert_same_file(const IcebergFile *a, const IcebergFile *b)
{
    g_autoptr(json_t) json_of_a = iceberg_file_to_json(a);
    g_autoptr(json_t) json_of_b = iceberg_file_to_json(b);
    ck_assert_str_eq(kept(json_dumps(json_of_a, 0)), kept(json_dumps(json_of_b, 0)));
}

TEST_TIMES(files_return_from_a_manifest_and_from_json, 2)
{
    IcebergMetadata *table = sample_table(
        _i + 1, "é boolean;1 bigint;f float;d decimal(20,2);s string;b binary;t timestamp");
    ck_assert(sample_partition(table,
                               "identity é;identity 1;identity f;identity d;identity s;identity b;"
                               "identity t;day t;void s",
                               NULL));
    GPtrArray *files = kept_array(iceberg_files_new());
    add_file(files, table, "true;-5;NaN;-0.01;é;xy;2024-01-02 03:04:05;2024-01-02;null");
    add_file(files, table, "false;9000000000;1.5;1e17;;;1960-01-01;1960-01-01;null");
    add_file(files, table, "null;null;null;null;null;null;null;null;null");
    int64_t id = sample_append(table, files, 1);

    GPtrArray *read = live_files(sample_reload(table), NULL);
    ck_assert_uint_eq(read->len, 3);
    for (guint i = 0; i < read->len; i++) {
        const IcebergFile *file = read->pdata[i];
        assert_same_file(file, files->pdata[i]);
        ck_assert(file->snapshot_id == id && file->sequence_number == _i);
        g_autoptr(json_t) object = iceberg_file_to_json(file);
        g_autoptr(IcebergFile) passed = iceberg_file_from_json(object, NULL);
        assert_same_file(file, passed);
    }
    const IcebergSummary *summaries = (IcebergSummary *)last_manifest(table)->summaries->data;
    ck_assert_str_eq(kept(iceberg_bytes_to_hex(summaries[1].lower)), "fbffffffffffffff");
    ck_assert_str_eq(kept(iceberg_bytes_to_hex(summaries[2].upper)), "0000c03f");
    ck_assert(summaries[1].has_null && !summaries[1].has_nan && summaries[2].has_nan);
    ck_assert_ptr_null(summaries[8].lower.data);
}
END_TEST

TEST(many_blocks_are_read_with_only_the_wanted_stats)
{
    IcebergMetadata *table = sample_table(2, "a int;b int");
    GPtrArray *files = kept_array(iceberg_files_new());
    while (files->len < 6000)
        add_file(files, table, "");
    sample_append(table, files, 1);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_vals(wanted, &(int){2}, 1);
    GPtrArray *read = kept_array(iceberg_files_new());
    ck_assert(iceberg_manifest_read(table, last_manifest(table), wanted, sample_storage(table),
                                    read, NULL));
    ck_assert_uint_eq(read->len, 6000);
    ck_assert_ptr_null(iceberg_file_stats(read->pdata[5999], 1));
    ck_assert_int_eq(iceberg_file_stats(read->pdata[5999], 2)->nulls, 2);
}
END_TEST

TEST(a_rewritten_entry_keeps_its_numbers)
{
    IcebergMetadata *table = small_table(2);
    int64_t first = table->current->id;
    GPtrArray *files = live_files(table, NULL);
    ((IcebergFile *)files->pdata[0])->status = ICEBERG_EXISTING;
    add_file(files, table, "1")->status = ICEBERG_DELETED;
    sample_append(table, files, 2);
    const IcebergManifest *manifest = last_manifest(table);
    ck_assert(manifest->sequence_number == 2 && manifest->min_sequence_number == 1);
    ck_assert(manifest->files[ICEBERG_ADDED] == 0 && manifest->rows[ICEBERG_DELETED] == 10);
    GPtrArray *read = live_files(table, NULL);
    ck_assert_uint_eq(read->len, 2);
    const IcebergFile *file = read->pdata[1];
    ck_assert(file->status == ICEBERG_EXISTING && file->snapshot_id == first);
    ck_assert(file->sequence_number == 1 && file->file_sequence_number == 1);
}
END_TEST

TEST(a_partition_stays_one_after_an_upgrade_and_a_widening)
{
    IcebergMetadata *table = small_table(1);
    g_autoptr(json_t) upgrade = json_pack("{ss}", "format-version", "2");
    ck_assert(iceberg_set_properties(table, upgrade, NULL));
    ck_assert(iceberg_replace_columns(table, sample_columns("a bigint"), NULL));
    GPtrArray *files = kept_array(iceberg_files_new());
    add_file(files, table, "-7")->content = ICEBERG_POSITION_DELETES;
    sample_append(table, files, 2);
    IcebergFile **read = (IcebergFile **)live_files(table, NULL)->pdata;
    ck_assert(read[0]->sequence_number == 0 && read[1]->sequence_number == 1);
    ck_assert_int_eq(read[1]->content, ICEBERG_POSITION_DELETES);
    ck_assert_str_eq(kept(iceberg_file_partition_key(read[0])),
                     kept(iceberg_file_partition_key(read[1])));
}
END_TEST

TEST(an_early_snapshot_needs_no_list)
{
    IcebergMetadata *table = small_table(1);
    json_t *snapshot = json_array_get(json_object_get(table->document, "snapshots"), 0);
    json_object_set_new(snapshot, "manifests", json_pack("[s]", last_manifest(table)->path));
    json_object_del(snapshot, "manifest-list");
    table = sample_reload(table);
    ck_assert_int_eq(last_manifest(table)->rows[ICEBERG_ADDED], 10);
    sample_append(table, NULL, 2);
    ck_assert_uint_eq(live_files(table, NULL)->len, 1);
}
END_TEST

static GString *contents_of(const char *path)
{
    char *data;
    gsize length;
    ck_assert(g_file_get_contents(path, &data, &length, NULL));
    return g_string_new_len(kept(data), (gssize)length);
}

static void overwrite(const char *path, const char *data, size_t length)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(data, 1, length, file) == length && fclose(file) == 0);
}

static const struct {
    const char *from, *to;
    size_t length;
    const char *message;
} features[] = {
    {"PARQUET", "PUFFIN ", 7, "in the PUFFIN"},
    {"codec\x08null", "codec\x08zstd", 10, "codec zstd"},
    /* The content comes just before the path's length. */
    {"\x00\x26\x66ile:", "\x04", 7, "Equality deletes"},
};

TEST_EACH(a_feature_that_we_lack_is_refused_by_name, features)
{
    GError *error = NULL;
    IcebergMetadata *table = small_table(2);
    const char *path = path_of_location(last_manifest(table)->path);
    g_autoptr(GString) bytes = contents_of(path);
    char *found = memmem(bytes->str, bytes->len, features[_i].from, features[_i].length);
    ck_assert_ptr_nonnull(found);
    g_string_overwrite(bytes, (gsize)(found - bytes->str), features[_i].to);
    overwrite(path, bytes->str, bytes->len);
    ck_assert_ptr_null(live_files(table, &error));
    assert_error(&error, ERR_UNSUPPORTED, features[_i].message);
}
END_TEST

TEST_TIMES(a_cut_file_is_an_error_and_a_changed_byte_no_crash, 2)
{
    IcebergMetadata *table = small_table(2);
    json_object_set_new((json_t *)table->current->summary, "total-data-files", json_string("1"));
    const char *path =
        path_of_location(_i ? last_manifest(table)->path : table->current->manifest_list);
    g_autoptr(GString) bytes = contents_of(path);
    /* Most of the file is its schema, where a sample will do. */
    for (size_t at = 0; at < bytes->len; at += at + 250 < bytes->len ? 23 : 1) {
        g_autoptr(GError) error = NULL;
        overwrite(path, bytes->str, at);
        ck_assert_ptr_null(live_files(table, &error));
        ck_assert_int_eq(error_code(error), ERR_DATA);
        g_clear_error(&error);
        bytes->str[at] = (char)~bytes->str[at];
        overwrite(path, bytes->str, bytes->len);
        bytes->str[at] = (char)~bytes->str[at];
        bool is_read = live_files(table, &error);
        ck_assert(is_read == !error);
    }
}
END_TEST
