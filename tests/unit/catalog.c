/* Tables, SYS views and history in the sys database. */
#include "catalog/catalog.h"
#include "base/text.h"
#include "catalog/change.h"
#include "catalog/system.h"
#include "store/grants.h"
#include "store/records.h"
#include "support/admin.h"
#include "support/disk.h"
#include "support/scratch.h"
#include "table/declaration.h"

static const Viewer root = {.user = "root", .groups = "[]", .admin = true};
static const Viewer ann = {.user = "ann", .groups = "[\"staff\"]", .guarded = true, .session = 7};

static Store *new_store(void)
{
    disk_install();
    return until_test_ends(store_open(scratch_folder(), NULL), (GDestroyNotify)store_close);
}

static const char *joined(GPtrArray *names)
{
    return kept(text_join(until_test_ends(names, (GDestroyNotify)g_ptr_array_unref), " "));
}

/* "name:type ...", or NULL if there is no such table. */
static const char *columns_of(Store *store, const char *database, const char *name)
{
    g_autoptr(Table) table = catalog_open(store, &root, PRIVILEGE_SELECT, database, name, NULL);
    if (!table)
        return NULL;
    GPtrArray *described = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        g_ptr_array_add(described,
                        format("%s:%s", column->name, kept(datatype_format(column->type))));
    }
    return joined(described);
}

static bool add_table(Store *store, const char *database, const char *name, GError **error)
{
    g_autoptr(Table) table = table_new(database, name);
    table->location = g_strdup("/data/t");
    columns_add(table->columns, "price", (DataType){TYPE_DECIMAL, 12, 2, NULL}, "in euros");
    columns_add(table->columns, name, (DataType){TYPE_VARCHAR, 9, 0, NULL}, NULL);
    store_begin(store);
    catalog_add_table(store, &root, table);
    return store_end(store, error);
}

TEST(a_table_is_added_found_listed_and_dropped)
{
    Store *store = new_store();
    ck_assert(add_table(store, DEFAULT_DATABASE, "u", NULL));
    ck_assert(add_table(store, DEFAULT_DATABASE, "t", NULL));
    store_begin(store);
    ck_assert_str_eq(joined(catalog_list_databases(store, &root)),
                     "default information_schema sys");
    ck_assert(catalog_has_database(store, SYS_DATABASE) && !catalog_has_database(store, "other"));
    ck_assert_str_eq(
        joined(catalog_list_tables(store, &root, PRIVILEGE_ALL, DEFAULT_DATABASE, LIST_ALL)),
        "t u");
    g_autoptr(Table) table =
        catalog_open(store, &root, PRIVILEGE_SELECT, DEFAULT_DATABASE, "t", NULL);
    ck_assert_str_eq(table->location, "/data/t");
    ck_assert_str_eq(((Column *)table->columns->pdata[0])->comment, "in euros");
    catalog_drop_table(store, table);
    ck_assert_ptr_null(columns_of(store, DEFAULT_DATABASE, "t"));
    ck_assert(store_end(store, NULL));

    ck_assert(add_table(store, DEFAULT_DATABASE, "v", NULL));
    ck_assert_pstr_eq(columns_of(store, DEFAULT_DATABASE, "v"), "price:decimal(12,2) v:varchar(9)");
}

TEST(a_table_needs_a_free_name_in_a_database_that_exists)
{
    Store *store = new_store();
    GError *error = NULL;
    add_table(store, "other", "t", &error);
    assert_error(&error, ERR_STORAGE, "FOREIGN KEY");
    ck_assert(add_table(store, DEFAULT_DATABASE, "t", NULL));
    add_table(store, DEFAULT_DATABASE, "t", &error);
    assert_error(&error, ERR_STORAGE, "UNIQUE");
}

/* Tables `mine`, `other`, `shared` and `temporary`, and a view `v`, in the default database. */
static Store *store_with_grants(void)
{
    Store *store = new_store();
    ck_assert(add_table(store, DEFAULT_DATABASE, "other", NULL));
    ck_assert(add_table(store, DEFAULT_DATABASE, "shared", NULL));
    g_autoptr(Table) mine = table_new(DEFAULT_DATABASE, "mine");
    g_autoptr(Table) temporary = table_new(DEFAULT_DATABASE, "temporary");
    temporary->session = ann.session;
    g_autoptr(Table) view = table_new(DEFAULT_DATABASE, "v");
    view->format = FORMAT_VIEW;
    view->view_text = g_strdup("SELECT * FROM other");
    json_object_set_new(view->declaration, DECLARED_TRUSTED, json_true());
    store_begin(store);
    catalog_add_table(store, &ann, mine);
    catalog_add_table(store, &ann, temporary);
    catalog_add_table(store, &root, view);
    grants_add(store, &(Grant){DEFAULT_DATABASE,
                               "shared",
                               {PRINCIPAL_GROUP, "staff"},
                               "INSERT",
                               "root",
                               0,
                               .column = ""});
    grants_add(store, &(Grant){DEFAULT_DATABASE,
                               "v",
                               {PRINCIPAL_ROLE, PUBLIC_ROLE},
                               "SELECT",
                               "root",
                               0,
                               .column = ""});
    ck_assert(store_end(store, NULL));
    return store;
}

static const struct {
    Privileges wanted;
    const char *names;
} reaches[] = {
    {PRIVILEGE_SELECT, "mine temporary v"},
    {PRIVILEGE_INSERT, "mine shared temporary"},
    {PRIVILEGE_ALL, "mine shared temporary v"},
};

TEST_EACH(a_viewer_lists_just_the_tables_that_it_can_open, reaches)
{
    Store *store = store_with_grants();
    Privileges wanted = reaches[_i].wanted;
    static const char *const names[] = {"mine", "missing", "other", "shared", "temporary", "v"};
    GPtrArray *opened = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GError *error = NULL;
        g_autoptr(Table) table =
            catalog_open(store, &ann, wanted, DEFAULT_DATABASE, names[i], &error);
        if (table)
            g_ptr_array_add(opened, (char *)names[i]);
        else
            assert_error(
                &error, ERR_DENIED,
                format("ann has no %s privilege on default.%s", privilege_name(wanted), names[i]));
    }
    ck_assert_str_eq(joined(opened), reaches[_i].names);
    ck_assert_str_eq(joined(catalog_list_tables(store, &ann, wanted, DEFAULT_DATABASE, LIST_ALL)),
                     reaches[_i].names);
}

TEST(a_view_reaches_what_its_reader_cannot_and_no_temporary_table)
{
    Store *store = store_with_grants();
    g_autoptr(Table) view =
        catalog_open(store, &ann, PRIVILEGE_SELECT, DEFAULT_DATABASE, "v", NULL);
    g_autoptr(Table) source =
        catalog_open_source(store, &ann, view, DEFAULT_DATABASE, "other", NULL);
    ck_assert_str_eq(source->name, "other");
    GError *error = NULL;
    ck_assert_ptr_null(
        catalog_open_source(store, &ann, view, DEFAULT_DATABASE, "temporary", &error));
    assert_error(&error, ERR_TABLE_NOT_FOUND, "Table not found temporary");
}

TEST(a_change_to_a_read_only_catalog_fails_its_whole_transaction)
{
    Store *store = store_with_grants();
    store_begin(store);
    g_autoptr(Table) table =
        catalog_open(store, &root, PRIVILEGE_DROP, DEFAULT_DATABASE, "other", NULL);
    g_autoptr(Table) view =
        catalog_open(store, &root, PRIVILEGE_DROP, SYS_DATABASE, "wm_pools", NULL);
    catalog_drop_table(store, table);
    catalog_drop_table(store, view);
    GError *error = NULL;
    store_end(store, &error);
    assert_error(&error, ERR_DENIED, "sys.wm_pools is read-only");
    ck_assert_ptr_nonnull(columns_of(store, DEFAULT_DATABASE, "other"));
}

static bool ends_in_new_edition(Store *store)
{
    int64_t before = store_edition(store);
    ck_assert(store_end(store, NULL));
    store_begin(store);
    return store_edition(store) != before;
}

TEST(the_edition_advances_as_a_change_ends_and_not_for_a_reader)
{
    Store *store = store_with_grants();
    store_begin(store);
    g_autoptr(Table) table =
        catalog_open(store, &root, PRIVILEGE_ALL, DEFAULT_DATABASE, "other", NULL);
    table_free(catalog_reread(store, table));
    ck_assert(!ends_in_new_edition(store));
    catalog_put_partition(store, table, "k=1", NULL);
    ck_assert(ends_in_new_edition(store));
    grants_drop_role(store, "gone");
    ck_assert(ends_in_new_edition(store));
    catalog_refresh(store);
    ck_assert(ends_in_new_edition(store));
    ck_assert(!ends_in_new_edition(store));
}

static json_t *value_of(Datum datum)
{
    if (datum.kind == DATUM_TEXT)
        return json_string(datum.text);
    if (datum.kind == DATUM_REAL)
        return json_real(datum.real);
    return datum.kind == DATUM_INTEGER ? json_integer(datum.integer) : json_null();
}

static void read_view(Store *store, const Table *view, Excerpt *excerpt)
{
    if (system_view_is_log(view)) {
        int64_t estimate = 0;
        LogScan *scan = system_log_open(store, view, &root, sieve_new(),
                                        system_log_end(store, view), &estimate);
        system_log_read(scan, ALL_COLUMNS, (Bookmark){0}, excerpt);
        system_log_close(scan);
    } else {
        system_view_copy(store, view, &root, &(Rows *){NULL}, excerpt);
    }
    ck_assert(excerpt->head.is_last);
}

static const char *rows_of(Store *store, const char *name)
{
    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(Excerpt) excerpt = excerpt_new();
    store_begin(store);
    g_autoptr(Table) view = catalog_open(store, &root, PRIVILEGE_SELECT, SYS_DATABASE, name, NULL);
    read_view(store, view, excerpt);
    ck_assert(store_end(store, NULL));
    const char *at = excerpt->data->str, *end = at + excerpt->data->len;
    while (rows->len < excerpt->head.rows) {
        g_autoptr(json_t) values = json_array();
        for (Datum datum;
             json_array_size(values) < view->columns->len && datum_read(&at, end, &datum);)
            json_array_append_new(values, value_of(datum));
        g_ptr_array_add(rows, g_strdelimit(kept(json_dumps(values, JSON_COMPACT)), "\"", '\''));
    }
    g_ptr_array_sort(rows, text_compare_indirect);
    return joined(rows);
}

static bool is_live(Store *store, const char *name)
{
    g_autoptr(Table) view = catalog_open(store, &root, PRIVILEGE_SELECT, SYS_DATABASE, name, NULL);
    return system_view_is_live(store, view);
}

static const struct {
    const char *name, *columns, *rows;
} views[] = {
    {"wm_resourceplans", "name:string status:string query_parallelism:int default_pool_path:string",
     "['p','ACTIVE',15,null]"},
    {"wm_pools",
     "rp_name:string path:string alloc_fraction:double query_parallelism:int "
     "scheduling_policy:string",
     "['p','bi_pool',0.75,5,null] ['p','etl_pool',0.25,10,'Fifo']"},
    {"wm_mappings",
     "rp_name:string entity_type:string entity_name:string pool_path:string ordering:int",
     "['p','APPLICATION','tableau','bi_pool',0] ['p','GROUP','ops','<unmanaged>',2]"},
    {"wm_triggers", "rp_name:string name:string trigger_expression:string action_expression:string",
     "['p','big','BYTES_READ > 1Gb','KILL'] ['p','slow_query','execution_time_ms > 60000','MOVE TO "
     "etl_pool']"},
    {"wm_pools_to_triggers", "rp_name:string pool_path:string trigger_name:string",
     "['p','<all queries>','big'] ['p','<unmanaged queries>','big'] ['p','bi_pool','slow_query']"},
    {"wm_pool_limits",
     "rp_name:string path:string max_fraction:double memory_limit:bigint query_memory_limit:bigint "
     "max_queued:int queue_timeout:bigint user_parallelism:int max_read_rate:bigint "
     "max_write_rate:bigint",
     "['p','bi_pool',null,null,null,null,null,null,null,null] "
     "['p','etl_pool',0.5,null,null,0,2000,null,null,null]"},
};

TEST_EACH(the_sys_views_show_the_plans, views)
{
    admin.store = new_store();
    run(guide_plan);
    run("ALTER RESOURCE PLAN high_concurr_rp RENAME TO p;"
        "ALTER POOL p.etl_pool SET SCHEDULING_POLICY='Fifo', MAX_FRACTION=50, MAX_QUEUED=0, "
        "QUEUE_TIMEOUT=2s;"
        "CREATE GROUP MAPPING 'ops' IN p UNMANAGED WITH ORDER 2;"
        "CREATE TRIGGER p.big WHEN BYTES_READ > 1Gb DO KILL; ALTER TRIGGER p.big ADD TO UNMANAGED;"
        "ALTER TRIGGER p.big ADD TO RESOURCE PLAN; ALTER RESOURCE PLAN p ENABLE ACTIVATE");
    ck_assert_pstr_eq(columns_of(admin.store, SYS_DATABASE, views[_i].name), views[_i].columns);
    ck_assert_str_eq(rows_of(admin.store, views[_i].name), views[_i].rows);
    ck_assert(!is_live(admin.store, views[_i].name));
}

TEST(sys_has_its_views_and_nothing_of_what_is_behind_them)
{
    Store *store = new_store();
    assert_contains(
        joined(catalog_list_tables(store, &root, PRIVILEGE_ALL, SYS_DATABASE, LIST_ALL)),
        "wm_pool_status wm_pools");
    ck_assert(is_live(store, "wm_queries"));
    static const char *const hidden[] = {"plans", "sqlite_temp_schema", "sqlite_master",
                                         "pragma_database_list", "json_each"};
    for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++)
        ck_assert_pstr_eq(columns_of(store, SYS_DATABASE, hidden[i]), NULL);
}

TEST(events_are_recorded_and_expire)
{
    Store *store = new_store();
    store_begin(store);
    for (int time = -1; time <= 2; time++) {
        g_autoptr(json_t) event =
            json_pack("{ss ss ss si ss sn ss si}", "query_id", "q", "trigger_name", "t", "action",
                      "LOG", "counter_value", 7, "trigger_expression", "e", "pool_path",
                      "user_name", "ann", "event_time", time);
        records_insert(store, TRIGGER_EVENTS_TABLE, event);
    }
    ck_assert_int_eq(records_expire(store, TRIGGER_EVENTS_TABLE, 2, 2), 2);
    ck_assert_int_eq(records_expire(store, TRIGGER_EVENTS_TABLE, 2, 2), 1);
    ck_assert(store_end(store, NULL));
    ck_assert_str_eq(rows_of(store, "wm_trigger_events"),
                     "['q','t','LOG',7,'e',null,null,'ann',2]");
}
