/* Iceberg's metadata files, and the edits of schemas, specs, properties and snapshots. */
#include <string.h>

#include "storage/path.h"
#include "support/iceberg.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "table/iceberg/files.h"
#include "table/iceberg/retention.h"
#include "table/iceberg/versions.h"

static void describe_fields(GString *out, const GPtrArray *fields)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        g_string_append_printf(out, "%s%d:%s ", i ? ", " : "", field->id, field->name);
        g_string_append(out, kept(iceberg_type_format(field->type)));
        if (field->children->len) {
            describe_fields(g_string_append_c(out, '<'), field->children);
            g_string_append_c(out, '>');
        }
    }
}

static const char *schema_of(const IcebergMetadata *table)
{
    GString *out = g_string_new(NULL);
    describe_fields(out, table->schema->fields);
    return kept(g_string_free(out, FALSE));
}

static const char *spec_of(const IcebergMetadata *table)
{
    const char *text = format("%d", table->spec->id);
    for (guint i = 0; i < table->spec->count; i++) {
        const IcebergPartitionField *field = &table->spec->fields[i];
        text = format("%s, %d:%s %s", text, field->id, field->name,
                      iceberg_transform_name(field->transform));
    }
    return text;
}

/* Takes JSON with single quotes. */
static json_t *parsed(const char *text)
{
    json_t *value = json_loads(g_strdelimit(format("%s", text), "'", '"'), 0, NULL);
    ck_assert_ptr_nonnull(value);
    return until_test_ends(value, (GDestroyNotify)json_delete);
}

/* The least that version 1 allows, with other members laid over it. */
static IcebergMetadata *foreign(const char *members, GError **error)
{
    json_t *document =
        parsed("{'format-version': 1, 'location': '/t', 'last-column-id': 2, 'last-updated-ms': 5,"
               " 'schema': {'type': 'struct', 'fields': [{'id': 1, 'name': 'Key', 'type': 'uuid'},"
               " {'id': 2, 'name': 'at', 'type': 'timestamptz'}]},"
               " 'partition-spec': [{'name': 'at_day', 'transform': 'day', 'source-id': 2}]}");
    g_autoptr(json_t) copy = json_deep_copy(parsed(members));
    json_object_update(document, copy);
    return until_test_ends(iceberg_metadata_from_json(document, error),
                           (GDestroyNotify)iceberg_metadata_free);
}

static bool change(IcebergMetadata *table, const char *name, const char *column, const char *after,
                   GError **error)
{
    return iceberg_change_column(table, name, sample_columns(column)->pdata[0], false, after,
                                 error);
}

TEST_TIMES(a_table_returns_from_its_file, 2)
{
    IcebergMetadata *table =
        sample_table(_i + 1, "a tinyint;m map<varchar(3),array<date>>;s struct<x:decimal(9,2)>");
    ck_assert(sample_partition(table, "bucket[4] A", NULL));
    IcebergMetadata *loaded = sample_reload(table);
    ck_assert(json_equal(loaded->document, table->document));
    ck_assert_str_eq(schema_of(loaded), "1:a int, 2:m map<4:key string, 5:value list<6:element "
                                        "date>>, 3:s struct<7:x decimal(9, 2)>");
    ck_assert_str_eq(spec_of(loaded), "0, 1000:a_bucket bucket");
    ck_assert_str_eq(kept(iceberg_field_hive_type(loaded->schema->fields->pdata[1])),
                     "map<string,array<date>>");
}
END_TEST

TEST(a_foreign_table_keeps_its_own_types_and_members)
{
    IcebergMetadata *table = foreign("{'later': 7}", NULL);
    ck_assert_str_eq(spec_of(table), "0, 1000:at_day day");
    ck_assert(change(table, "key", "key string", "at", NULL));
    ck_assert(iceberg_set_properties(table, parsed("{'FORMAT-VERSION': '2'}"), NULL));
    ck_assert_str_eq(schema_of(table), "2:at timestamptz, 1:Key uuid");
    ck_assert_int_eq(json_integer_of(table->document, "later"), 7);
    ck_assert(table->format_version == 2 && json_object_size(table->properties) == 0);
    ck_assert(json_object_get(table->document, "last-sequence-number"));
}
END_TEST

static const struct {
    const char *members;
    ErrorCode code;
    const char *message;
} refusals[] = {
    {"{'format-version': 3}", ERR_UNSUPPORTED, "format version 3"},
    {"{'format-version': 2}", ERR_DATA, "no valid schemas"},
    {"{'encryption-keys': [{}]}", ERR_UNSUPPORTED, "Encrypted"},
    {"{'schema': {'fields': [{'id': 1, 'name': 'v', 'type': 'variant'}]}}", ERR_UNSUPPORTED,
     "type variant"},
    {"{'schema': {'fields': [{'id': 1, 'name': 'v', 'type': 'int', 'initial-default': 1}]}}",
     ERR_UNSUPPORTED, "Default values"},
    {"{'schema': {'fields': [{'id': 1, 'name': 'v', 'type': {'type': 'list', 'element-id': 1}}]}}",
     ERR_DATA, "no id of its own"},
    {"{'partition-spec': [{'name': 'z', 'transform': 'zorder', 'source-id': 1}]}", ERR_UNSUPPORTED,
     "transform zorder"},
    {"{'partition-spec': [{'name': 'z', 'transform': 'bucket[0]', 'source-id': 1}]}", ERR_INVALID,
     "from 1 to"},
    {"{'current-snapshot-id': 4}", ERR_DATA, "snapshot 4 is missing"},
    {"{'snapshots': 4}", ERR_DATA, "no valid snapshots"},
};

TEST_EACH(what_we_cannot_read_is_refused_by_name, refusals)
{
    GError *error = NULL;
    ck_assert_ptr_null(foreign(refusals[_i].members, &error));
    assert_error(&error, refusals[_i].code, refusals[_i].message);
}
END_TEST

TEST(the_newest_file_is_found_by_its_number)
{
    GError *error = NULL;
    const char *root = scratch_folder();
    const Storage *storage = scratch_storage(root);
    ck_assert_ptr_null(iceberg_metadata_find(root, storage, &error));
    assert_error(&error, ERR_NOT_FOUND, "no Iceberg metadata");
    scratch_file(root, "metadata/v9.metadata.json", "");
    const char *newest = scratch_file(root, "metadata/00010-a.gz.metadata.json", "");
    ck_assert_str_eq(kept(iceberg_metadata_find(format("file:%s/", root), storage, NULL)), newest);
    scratch_file(root, "metadata/00010-b.metadata.json", "");
    ck_assert_ptr_null(iceberg_metadata_find(root, storage, &error));
    assert_error(&error, ERR_INVALID, "several metadata files of version 10");
}
END_TEST

TEST(no_file_outside_the_roots_is_read)
{
    GError *error = NULL;
    const char *folder = scratch_folder();
    const char *secret = scratch_file(folder, "table2/secret", "{}");
    const char *root = format("%s/table", folder);
    const Storage *storage = scratch_storage(root);
    const char *paths[] = {secret, scratch_link(folder, "table/link", secret),
                           format("%s/../table2/secret", root),
                           format("%s/../table2/missing", root)};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        ck_assert_ptr_null(iceberg_file_read(paths[i], storage, &error));
        assert_error(&error, ERR_DENIED, "lies outside");
    }
    ck_assert_ptr_null(iceberg_file_read(format("%s/missing", root), storage, &error));
    assert_error(&error, ERR_STORAGE, "No such file");
    ck_assert_ptr_null(iceberg_file_read("s3://bucket/key", storage, &error));
    assert_error(&error, ERR_DENIED, "lies outside");
}
END_TEST

TEST(the_log_of_files_is_bounded)
{
    IcebergMetadata *table = sample_table(2, "a int");
    ck_assert(iceberg_set_properties(table, parsed("{'" ICEBERG_LOG_LENGTH "': '1'}"), NULL));
    const char *first = sample_reload(table)->path;
    sample_reload(table);
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
    const char *third =
        kept(iceberg_metadata_next_path(table, path_of_location(table->location), "b"));
    assert_contains(third, "/metadata/00002-");
    ck_assert(iceberg_metadata_save(table, third, 1, dropped, NULL));
    ck_assert_uint_eq(dropped->len, 1);
    ck_assert_str_eq(path_of_location(dropped->pdata[0]), first);
}
END_TEST

TEST(columns_keep_their_ids_and_none_is_used_again)
{
    IcebergMetadata *table = sample_table(2, "a int;b float;s array<struct<x:int,y:int>>");
    ck_assert(change(table, "A", "n bigint", "b", NULL));
    ck_assert(change(table, "s", "s array<struct<z:date,x:bigint>>", NULL, NULL));
    ck_assert(iceberg_drop_column(table, "b", NULL));
    ck_assert(iceberg_add_columns(table, sample_columns("b float"), NULL));
    ck_assert_str_eq(schema_of(table),
                     "1:n long, 3:s list<4:element struct<7:z date, 5:x long>>, 8:b float");
    ck_assert(iceberg_replace_columns(table, sample_columns("b double;c int;n bigint"), NULL));
    ck_assert_str_eq(schema_of(sample_reload(table)), "8:b double, 9:c int, 1:n long");
    ck_assert_uint_eq(table->schemas->len, 6);
}
END_TEST

static const char *const bad_changes[][3] = {
    {"a", "a int", "Cannot change a from bigint to int"},
    {"d", "d decimal(12,3)", "Cannot change d"},
    {"m", "m map<bigint,int>", "Cannot change m"},
    {"m", "m map<int,string>", "Cannot change m.value"},
    {"a", "d bigint", "Duplicate column name: d"},
};

TEST_EACH(a_change_that_would_lose_data_is_refused, bad_changes)
{
    GError *error = NULL;
    IcebergMetadata *table = sample_table(2, "a bigint;d decimal(9,2);m map<int,int>");
    ck_assert(!change(table, bad_changes[_i][0], bad_changes[_i][1], NULL, &error));
    assert_error(&error, ERR_INVALID, bad_changes[_i][2]);
}
END_TEST

TEST(a_type_of_results_alone_is_refused)
{
    GError *error = NULL;
    ck_assert_ptr_null(iceberg_metadata_new("/t", sample_columns("v array<void>"), 2, &error));
    assert_error(&error, ERR_UNSUPPORTED, "Column v: A table cannot hold values of the type void");
}
END_TEST

TEST(version_2_takes_up_old_partition_fields_again)
{
    IcebergMetadata *table = sample_table(2, "a int;t timestamp");
    ck_assert(sample_partition(table, "bucket[4] a;day t", NULL));
    table = sample_reload(table);
    ck_assert(sample_partition(table, "day t;bucket[8] a", NULL));
    ck_assert_str_eq(spec_of(table), "1, 1001:t_day day, 1002:a_bucket_1002 bucket");
    ck_assert(sample_partition(table, "bucket[4] a;day t", NULL));
    ck_assert_str_eq(spec_of(table), "0, 1000:a_bucket bucket, 1001:t_day day");
}
END_TEST

TEST(version_1_keeps_a_partition_fields_place)
{
    IcebergMetadata *table = sample_table(1, "a int;t timestamp");
    ck_assert(sample_partition(table, "identity a;day t", NULL));
    table = sample_reload(table);
    ck_assert(sample_partition(table, "hour t;day t", NULL));
    ck_assert_str_eq(spec_of(table), "1, 1000:a_1000 void, 1001:t_day day, 1002:t_hour hour");
}
END_TEST

TEST(partition_fields_make_way_for_columns)
{
    IcebergMetadata *table = sample_table(2, "a int;b int");
    ck_assert(sample_partition(table, "identity a;bucket[2] b", NULL));
    ck_assert(change(table, "a", "b_bucket int", NULL, NULL));
    ck_assert_str_eq(spec_of(table), "0, 1000:b_bucket identity, 1001:b_bucket_1001 bucket");
}
END_TEST

TEST(a_bad_spec_is_refused)
{
    GError *error = NULL;
    ck_assert(!sample_partition(sample_table(2, "d date"), "hour d", &error));
    assert_error(&error, ERR_INVALID, "by hour of d, whose type is date");
    ck_assert(!sample_partition(sample_table(2, "d date"), "day d;days D", &error));
    assert_error(&error, ERR_INVALID, "twice");
    ck_assert(!sample_partition(sample_table(2, "d date"), "day e", &error));
    assert_error(&error, ERR_NOT_FOUND, "no column e");
}
END_TEST

TEST_TIMES(a_partitions_source_can_go_once_no_file_needs_it, 2)
{
    GError *error = NULL;
    IcebergMetadata *table = sample_table(2, "a int;b int");
    ck_assert(sample_partition(table, "identity a", NULL));
    ck_assert(!iceberg_drop_column(sample_reload(table), "a", &error));
    assert_error(&error, ERR_INVALID, "the partition spec uses it");
    g_autoptr(GPtrArray) files = iceberg_files_new();
    g_ptr_array_add(files, sample_file(table, "/f", "1"));
    bool has_files = _i;
    sample_append(table, has_files ? files : NULL, 10);
    ck_assert(sample_partition(table, "", NULL));
    ck_assert(iceberg_forget_unused_specs(table, sample_storage(table), NULL));
    ck_assert(iceberg_drop_column(table, "a", &error) == !has_files);
    if (has_files)
        assert_error(&error, ERR_INVALID, "still have files partitioned by it");
}
END_TEST

TEST(properties_that_we_cannot_honour_are_refused)
{
    GError *error = NULL;
    IcebergMetadata *table = sample_table(2, "a int");
    ck_assert(iceberg_set_properties(
        table, parsed("{'Write.Format.Default': 'PARQUET', 'Mine': 'x', 'gone': null}"), NULL));
    ck_assert(
        json_equal(table->properties, parsed("{'write.format.default': 'PARQUET', 'Mine': 'x'}")));
    ck_assert(!iceberg_set_properties(sample_reload(table),
                                      parsed("{'WRITE.DELETE.MODE': 'copy-on-write'}"), &error));
    assert_error(&error, ERR_UNSUPPORTED, "'write.delete.mode'='copy-on-write'");
    ck_assert(!iceberg_set_properties(table, parsed("{'format-version': '1'}"), &error));
    assert_error(&error, ERR_INVALID, "cannot go back");
}
END_TEST

TEST(time_travel_follows_the_log_through_rollback_and_expiry)
{
    GError *error = NULL;
    IcebergMetadata *table = sample_table(2, "a int");
    int64_t first = sample_append(table, NULL, 100);
    int64_t second = sample_append(table, NULL, 50);
    ck_assert_int_eq(iceberg_snapshot_at(table, 100, NULL)->id, first);
    ck_assert_int_eq(iceberg_snapshot_at(table, 101, NULL)->id, second);
    ck_assert(iceberg_snapshot_rollback_to_time(table, 100, 200, NULL));
    ck_assert_int_eq(iceberg_snapshot_at(table, 199, NULL)->id, second);
    ck_assert_int_eq(iceberg_snapshot_at(table, 200, NULL)->id, first);
    ck_assert(!iceberg_snapshot_rollback(sample_reload(table), second, 300, &error));
    assert_error(&error, ERR_INVALID, "not an ancestor");

    ck_assert(iceberg_retention_apply(table, 1000, 2000, NULL));
    ck_assert(table->snapshots->len == 1 && table->current->id == first);
    ck_assert_ptr_null(iceberg_snapshot_at(table, 150, &error));
    assert_error(&error, ERR_NOT_FOUND, "no snapshot as old as 1970-01-01 00:00:00.15");
    ck_assert_int_eq(iceberg_snapshot_draft(sample_reload(table), 400).sequence_number, 3);
}
END_TEST

TEST(expiry_spares_tags_and_the_newest_snapshots)
{
    IcebergMetadata *table = sample_table(2, "a int");
    int64_t ids[4];
    for (int i = 0; i < 4; i++)
        ids[i] = sample_append(table, NULL, 1);
    json_object_set_new(json_object_get(table->document, "refs"), "audit",
                        json_pack("{sI ss}", "snapshot-id", (json_int_t)ids[0], "type", "tag"));
    ck_assert(iceberg_set_properties(table, parsed("{'" ICEBERG_SNAPSHOTS_KEPT "': '2'}"), NULL));
    ck_assert(iceberg_retention_apply(table, 1000, 2000, NULL));
    ck_assert(table->snapshots->len == 3 && !iceberg_metadata_snapshot(table, ids[1]));
}
END_TEST

/* Five snapshots in a row, made at 100 to 500. At 1000, those before 450 expire. */
static const struct {
    const char *name, *reference;
    int64_t head;
    const char *kept;
    bool stays;
} retentions[] = {
    {"main", "{'type': 'branch', 'min-snapshots-to-keep': 3}", 4, "234", true},
    {"main", "{'type': 'branch', 'max-snapshot-age-ms': 600, 'max-ref-age-ms': 1}", 4, "34", true},
    {"side", "{'type': 'branch', 'min-snapshots-to-keep': 2}", 2, "124", true},
    {"side", "{'type': 'branch', 'min-snapshots-to-keep': 2, 'max-ref-age-ms': 699}", 2, "4",
     false},
    {"mark", "{'type': 'tag', 'max-ref-age-ms': 700}", 2, "24", true},
};

TEST_EACH(expiry_follows_the_rules_of_each_reference, retentions)
{
    IcebergMetadata *table = sample_table(2, "a int");
    int64_t ids[5];
    for (int64_t i = 0; i < 5; i++)
        ids[i] = sample_append(table, NULL, 100 * (i + 1));
    json_t *references = json_object_get(table->document, "refs");
    json_t *reference = json_deep_copy(parsed(retentions[_i].reference));
    json_object_set_new(reference, "snapshot-id", json_integer(ids[retentions[_i].head]));
    json_object_set_new(references, retentions[_i].name, reference);
    ck_assert(iceberg_retention_apply(table, 450, 1000, NULL));
    g_autoptr(GString) left = g_string_new(NULL);
    for (int i = 0; i < 5; i++)
        if (iceberg_metadata_snapshot(table, ids[i]))
            g_string_append_printf(left, "%d", i);
    ck_assert_str_eq(left->str, retentions[_i].kept);
    ck_assert((json_object_get(references, retentions[_i].name) != NULL) == retentions[_i].stays);
}
END_TEST
