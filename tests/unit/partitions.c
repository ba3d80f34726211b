/* Partitions' names, and deleting a location. */
#include "support/scratch.h"
#include "support/suite.h"
#include "table/location.h"
#include "table/partition.h"
#include "warehouse/claims.h"

/* A type, a value and its one spelling, or NULL if it is refused. */
static const char *const spellings[][3] = {
    {"int", "007", "7"},
    {"int", "", DEFAULT_PARTITION},
    {"int", "1.5", NULL},
    {"tinyint", "-128", "-128"},
    {"tinyint", "128", NULL},
    {"boolean", "TRUE", "true"},
    {"double", "1e3", "1000.0"},
    {"decimal(4,2)", "-00.500", "-0.5"},
    {"decimal(4,2)", "100", NULL},
    {"date", "2024-2-9", "2024-02-09"},
    {"date", "2023-02-29", NULL},
    {"timestamp", "2024-01-02 3:04:05.0", "2024-01-02 03:04:05"},
    {"timestamp", "2024-01-02", "2024-01-02 00:00:00"},
    {"string", "007 ", "007 "},
    {"string", "caf\xE9", NULL},
};

TEST_EACH(a_partitions_value_has_one_spelling, spellings)
{
    Column key = {.name = "k"};
    ck_assert(datatype_parse(spellings[_i][0], &key.type, NULL));
    g_autofree char *value = partition_value(&key, spellings[_i][1], NULL);
    ck_assert_pstr_eq(value, spellings[_i][2]);
}

TEST(a_partitions_name_gives_its_values_back)
{
    g_autoptr(Table) table = table_new("d", "t");
    columns_add(table->columns, "a", (DataType){.kind = TYPE_STRING}, NULL);
    columns_add(table->columns, "b", (DataType){.kind = TYPE_STRING}, NULL);
    table->partition_keys = 2;
    const char *name = kept(partition_name(table, (const char *[]){"../é=%41\n", NULL}, NULL));
    ck_assert_str_eq(name, "a=..%2Fé%3D%2541%0A/b=" DEFAULT_PARTITION);
    g_auto(GStrv) values = partition_name_values(name);
    ck_assert_str_eq(values[0], "../é=%41\n");
}

TEST(a_purge_stays_inside_its_folder_and_spares_the_roots)
{
    const char *top = scratch_folder();
    const char *root = format("%s/data", top);
    const Storage *storage = scratch_storage(root);
    scratch_file(top, "data/t/p=1/a", "rows");
    scratch_file(top, "data/u/a", "rows");
    scratch_link(top, "data/t/link", "../u");
    g_autofree char *found = NULL;
    ck_assert(location_find_purgeable(format("%s/data/t/", top), storage, &found, NULL));
    ck_assert(claims_remove_rest(NULL, found, NULL, NULL));
    ck_assert(!g_file_test(format("%s/data/t", top), G_FILE_TEST_EXISTS));
    g_clear_pointer(&found, g_free);
    ck_assert(location_find_purgeable(format("%s/data/t", top), storage, &found, NULL) && !found);

    GError *error = NULL;
    location_find_purgeable(root, storage, &found, &error);
    assert_error(&error, ERR_DENIED, "one of the server's data_dirs");
    location_find_purgeable(top, storage, &found, &error);
    assert_error(&error, ERR_DENIED, "not under the server's data_dirs");
    ck_assert(g_file_test(format("%s/data/u/a", top), G_FILE_TEST_EXISTS));
}
