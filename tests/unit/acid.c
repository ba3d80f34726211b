/* Which folders of a transactional table are read. */
#include "table/acid.h"

#include <string.h>

#include "base/text.h"
#include "support/scratch.h"
#include "support/suite.h"

static ValidIds ids_up_to(int64_t highest, int64_t unfinished)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    return (ValidIds){highest, INT64_MAX, g_array_append_val(ids, unfinished)};
}

/* Writes go up to 9, less 5, and transactions up to 99, less 50. */
static const struct {
    const char *kind;
    const char *folders;
    const char *read; /* or a part of the error */
} layouts[] = {
    {"insert_only", "old delta_1_1 delta_5_5 delta_10_10", "delta_1_1 old"},
    {"insert_only", "old delta_1_1 base_2 delta_3_3_0 delta_3_3_1",
     "base_2 delta_3_3_0 delta_3_3_1"},
    {"insert_only", "delta_4_4 base_5 base_10", "delta_4_4"},
    {"insert_only", "delta_1_1 delta_2_2 delta_1_2_v20 delta_3_3", "delta_1_2_v20 delta_3_3"},
    {"insert_only", "delta_1_1 delta_2_2 delta_1_2_v50", "delta_1_1 delta_2_2"},
    {"insert_only", "delta_1_1 base_1_v50", "delta_1_1"},
    {"insert_only", "delta_4_6", "are not compacted"},
    {"default", "old delta_1_1 delete_delta_2_2 base_2_v20", "base_2_v20"},
    {"default", "base_4_v20 delete_delta_5_5 delta_10_10", "base_4_v20"},
    {"default", "base_2_v20 base_5_v30", "base_5_v30"},
    {"default", "base_2_v20 delete_delta_3_3", "are not compacted"},
    {"default", "base_2_v20 delta_3_3", "are not compacted"},
    {"default", "base_2_v20 base_3_v100", "Run the query again"},
};

TEST_EACH(only_what_has_committed_is_read, layouts)
{
    const char *top = scratch_folder();
    g_auto(GStrv) folders = g_strsplit(layouts[_i].folders, " ", -1);
    for (char **folder = folders; *folder; folder++)
        scratch_file(top, format("%s/f", *folder), "rows");
    g_autoptr(Table) table = table_new("d", "t");
    json_object_set_new(table->properties, "transactional_properties",
                        json_string(layouts[_i].kind));
    g_auto(ValidWrites) writes = {.writes = ids_up_to(9, 5), .transactions = ids_up_to(99, 50)};
    g_autoptr(GPtrArray) partitions = layout_partitions_new();
    Partition *partition = layout_add(partitions, "", top);
    g_autoptr(GError) error = NULL;
    if (!acid_list_files(table, partition, &writes, scratch_storage(top), &error)) {
        assert_contains(error->message, layouts[_i].read);
        ck_assert(!strchr(layouts[_i].read, '_'));
        return;
    }
    g_ptr_array_sort(partition->files.paths, text_compare_indirect);
    g_autoptr(GString) read = g_string_new(kept(text_join(partition->files.paths, " ")));
    g_string_replace(read, format("%s/", top), "", 0);
    g_string_replace(read, "/f", "", 0);
    ck_assert_str_eq(read->str, layouts[_i].read);
}

TEST(an_open_truncate_hides_nothing)
{
    const char *top = scratch_folder();
    scratch_file(top, "delta_1_1/f", "rows");
    g_autoptr(Table) table = table_new("d", "t");
    json_object_set_new(table->properties, "transactional_properties", json_string("insert_only"));
    g_auto(ValidWrites) writes = {.writes = ids_up_to(9, 5), .transactions = ids_up_to(99, 50)};
    const char *const marks[] = {"{\"dataFormat\":\"compacted\"}",
                                 "{\"dataFormat\":\"truncated\"}"};
    for (guint i = 0; i < G_N_ELEMENTS(marks); i++) {
        scratch_file(top, "base_5/_metadata_acid", marks[i]);
        g_autoptr(GPtrArray) partitions = layout_partitions_new();
        Partition *partition = layout_add(partitions, "", top);
        ck_assert(acid_list_files(table, partition, &writes, scratch_storage(top), NULL));
        ck_assert_uint_eq(partition->files.paths->len, i);
    }
}
