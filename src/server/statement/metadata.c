#include "server/statement/metadata.h"

#include "base/text.h"
#include "catalog/catalog.h"
#include "server/statement/jdbc_types.h"
#include "sql/query/function/call.h"
#include "table/constraint.h"

/* Constants of DatabaseMetaData. */
enum { NO_NULLS = 0, NULLABLE = 1, FUNCTION_NO_TABLE = 1 };
enum { KEY_NO_ACTION = 3, KEY_NOT_DEFERRABLE = 7 };
enum { SEARCH_NONE = 0, SEARCH_BASIC = 2, SEARCH_WITH_LIKE = 3 };
#define FIRST_NESTED_TYPE 2000

typedef void (*TableVisitor)(Task *task, const Table *table);

/* In the order in which JDBC lists them. */
static const struct {
    const char *name;
    unsigned kinds;
} table_types[] = {
    {"MATERIALIZED_VIEW", KIND_MATERIALIZED}, {"TABLE", KIND_TABLES}, {"VIEW", KIND_VIEW}};

static Inquiry *inquiry_of(const Task *task)
{
    return *(Inquiry **)task->state;
}

static unsigned kind_of(const Table *table)
{
    if (table_is_view(table))
        return KIND_VIEW;
    if (table_is_materialized(table))
        return KIND_MATERIALIZED;
    return table->managed ? KIND_MANAGED : KIND_EXTERNAL;
}

static void visit_tables(Task *task, Store *store, Privileges wanted, unsigned kinds,
                         TableVisitor visit)
{
    g_autoptr(GPtrArray) databases = catalog_list_databases(store, task->viewer);
    for (guint i = 0; i < databases->len; i++) {
        const char *database = databases->pdata[i];
        if (!pattern_matches(inquiry_of(task)->schema, database))
            continue;
        g_autoptr(GPtrArray) names =
            catalog_list_tables(store, task->viewer, wanted, database, LIST_ALL);
        for (guint j = 0; j < names->len; j++) {
            if (!pattern_matches(inquiry_of(task)->name, names->pdata[j]))
                continue;
            if (!store_renew(store))
                return;
            g_autoptr(Table) table = catalog_open_definition(store, task->viewer, wanted, database,
                                                             names->pdata[j], NULL);
            if (table && (kind_of(table) & kinds))
                visit(task, table);
        }
    }
}

static void list_schemas(Task *task, Store *store)
{
    g_autoptr(GPtrArray) databases = catalog_list_databases(store, task->viewer);
    for (guint i = 0; i < databases->len; i++)
        if (pattern_matches(inquiry_of(task)->schema, databases->pdata[i]))
            task_add_row(task, "tt", databases->pdata[i], "");
}

static void list_table_types(Task *task, Store *store G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table_types); i++)
        task_add_row(task, "t", table_types[i].name);
}

static void add_table(Task *task, const Table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table_types); i++)
        if (kind_of(table) & table_types[i].kinds)
            task_add_row(task, "ttttt-----", "", table->database, table->name, table_types[i].name,
                         table->comment);
}

static void list_tables(Task *task, Store *store)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table_types); i++)
        if (inquiry_of(task)->table_kinds & table_types[i].kinds)
            visit_tables(task, store, PRIVILEGE_ANY,
                         inquiry_of(task)->table_kinds & table_types[i].kinds, add_table);
}

/* The enabled one of that kind on the column. Its name is NULL if there is none. */
static Constraint find_constraint(const Table *table, const char *column, ConstraintKind kind)
{
    for (guint i = 0; i < constraint_count(table); i++) {
        pace_point();
        Constraint constraint = constraint_at(table, i);
        if (constraint.kind == kind && constraint.enabled && g_str_equal(constraint.column, column))
            return constraint;
    }
    return (Constraint){0};
}

static void add_columns(Task *task, const Table *table)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        if (!pattern_matches(inquiry_of(task)->column, column->name) ||
            table_withholds(table, column->name))
            continue;
        JdbcType type = jdbc_type_of(column->type);
        g_autofree char *nested =
            datatype_is_nested(column->type) ? datatype_format(column->type) : NULL;
        bool is_required = find_constraint(table, column->name, CONSTRAINT_NOT_NULL).name != NULL;
        task_add_row(task, "-tttitI-IIitt---it----t", table->database, table->name, column->name,
                     type.code, nested ? nested : type.name, type.precision, type.scale, type.radix,
                     is_required ? NO_NULLS : NULLABLE, column->comment,
                     find_constraint(table, column->name, CONSTRAINT_DEFAULT).text, (int)i + 1,
                     is_required ? "NO" : "YES", "NO");
    }
}

static void list_columns(Task *task, Store *store)
{
    visit_tables(task, store, PRIVILEGE_READ, KIND_ALL, add_columns);
}

static int searchability(const JdbcType *type)
{
    if (type->code >= FIRST_NESTED_TYPE)
        return SEARCH_NONE;
    return type->is_text ? SEARCH_WITH_LIKE : SEARCH_BASIC;
}

static void list_types(Task *task, Store *store G_GNUC_UNUSED)
{
    for (const JdbcType *type = jdbc_types; type->name; type++)
        task_add_row(task, "tiItttiiiiii-ii--I", type->name, type->code, type->precision,
                     type->quote, type->quote, type->parameters, NULLABLE, type->is_text,
                     searchability(type), false, false, false, 0, MAX(type->scale, 0), type->radix);
}

static void list_functions(Task *task, Store *store G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) names = function_names();
    for (guint i = 0; i < names->len; i++) {
        if (!pattern_matches(inquiry_of(task)->name, names->pdata[i]))
            continue;
        g_autofree char *remarks = function_describe(names->pdata[i], DIALECT_HIVE);
        task_add_row(task, "--ttit", names->pdata[i], remarks, FUNCTION_NO_TABLE, names->pdata[i]);
    }
}

static bool is_named(const Task *task, guint which, const char *name)
{
    const char *named = inquiry_of(task)->named[which];
    return !named || g_str_equal(named, name);
}

static void add_key(Task *task, const Table *table, const Constraint *key)
{
    for (guint i = 0; i < json_array_size(key->columns); i++) {
        const char *column = json_string_value(json_array_get(key->columns, i));
        if (key->kind == CONSTRAINT_PRIMARY_KEY)
            task_add_row(task, "-tttit", table->database, table->name, column, (int)i + 1,
                         key->name);
        else if (is_named(task, NAMED_PARENT_SCHEMA, key->parent_database) &&
                 is_named(task, NAMED_PARENT, key->parent_table))
            task_add_row(task, "-ttt-tttiiit-i", key->parent_database, key->parent_table,
                         json_string_value(json_array_get(key->parent_columns, i)), table->database,
                         table->name, column, (int)i + 1, KEY_NO_ACTION, KEY_NO_ACTION, key->name,
                         KEY_NOT_DEFERRABLE);
    }
}

static void add_keys(Task *task, const Table *table)
{
    ConstraintKind kind = inquiry_of(task)->kind == INQUIRY_PRIMARY_KEYS ? CONSTRAINT_PRIMARY_KEY
                                                                         : CONSTRAINT_FOREIGN_KEY;
    if (!is_named(task, NAMED_SCHEMA, table->database) || !is_named(task, NAMED_TABLE, table->name))
        return;
    for (guint i = 0; i < constraint_count(table); i++) {
        Constraint constraint = constraint_at(table, i);
        if (constraint.kind == kind)
            add_key(task, table, &constraint);
    }
}

static void list_keys(Task *task, Store *store)
{
    visit_tables(task, store, PRIVILEGE_SELECT, KIND_TABLES, add_keys);
}

/* There are no catalogs, so that answer has only columns. */
static const struct {
    void (*list)(Task *task, Store *store);
    const char *layout;
} answers[] = {
    [INQUIRY_CATALOGS] = {NULL, "TABLE_CAT string"},
    [INQUIRY_SCHEMAS] = {list_schemas, "TABLE_SCHEM string,TABLE_CATALOG string"},
    [INQUIRY_TABLE_TYPES] = {list_table_types, "TABLE_TYPE string"},
    [INQUIRY_TABLES] = {list_tables,
                        "TABLE_CAT string,TABLE_SCHEM string,TABLE_NAME string,TABLE_TYPE string,"
                        "REMARKS string,TYPE_CAT string,TYPE_SCHEM string,TYPE_NAME string,"
                        "SELF_REFERENCING_COL_NAME string,REF_GENERATION string"},
    [INQUIRY_COLUMNS] = {list_columns,
                         "TABLE_CAT string,TABLE_SCHEM string,TABLE_NAME string,COLUMN_NAME string,"
                         "DATA_TYPE int,TYPE_NAME string,COLUMN_SIZE int,BUFFER_LENGTH tinyint,"
                         "DECIMAL_DIGITS int,NUM_PREC_RADIX int,NULLABLE int,REMARKS string,"
                         "COLUMN_DEF string,SQL_DATA_TYPE int,SQL_DATETIME_SUB int,"
                         "CHAR_OCTET_LENGTH int,ORDINAL_POSITION int,IS_NULLABLE string,"
                         "SCOPE_CATALOG string,SCOPE_SCHEMA string,SCOPE_TABLE string,"
                         "SOURCE_DATA_TYPE smallint,IS_AUTOINCREMENT string"},
    [INQUIRY_TYPES] = {list_types,
                       "TYPE_NAME string,DATA_TYPE int,PRECISION int,LITERAL_PREFIX string,"
                       "LITERAL_SUFFIX string,CREATE_PARAMS string,NULLABLE smallint,"
                       "CASE_SENSITIVE boolean,SEARCHABLE smallint,UNSIGNED_ATTRIBUTE boolean,"
                       "FIXED_PREC_SCALE boolean,AUTO_INCREMENT boolean,LOCAL_TYPE_NAME string,"
                       "MINIMUM_SCALE smallint,MAXIMUM_SCALE smallint,SQL_DATA_TYPE int,"
                       "SQL_DATETIME_SUB int,NUM_PREC_RADIX int"},
    [INQUIRY_FUNCTIONS] = {list_functions,
                           "FUNCTION_CAT string,FUNCTION_SCHEM string,FUNCTION_NAME string,"
                           "REMARKS string,FUNCTION_TYPE int,SPECIFIC_NAME string"},
    [INQUIRY_PRIMARY_KEYS] = {list_keys, "TABLE_CAT string,TABLE_SCHEM string,TABLE_NAME string,"
                                         "COLUMN_NAME string,KEY_SEQ int,PK_NAME string"},
    [INQUIRY_CROSS_REFERENCE] = {list_keys,
                                 "PKTABLE_CAT string,PKTABLE_SCHEM string,PKTABLE_NAME string,"
                                 "PKCOLUMN_NAME string,FKTABLE_CAT string,FKTABLE_SCHEM string,"
                                 "FKTABLE_NAME string,FKCOLUMN_NAME string,KEY_SEQ int,"
                                 "UPDATE_RULE int,DELETE_RULE int,FK_NAME string,PK_NAME string,"
                                 "DEFERRABILITY int"},
};

static bool answer(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    InquiryKind kind = inquiry_of(task)->kind;
    task_set_columns(task, answers[kind].layout);
    if (answers[kind].list)
        answers[kind].list(task, store);
    return true;
}

static void end(Task *task)
{
    inquiry_free(inquiry_of(task));
}

static const StatementType metadata_call = {
    .stages = (const Stage[]){{.reads_catalog = answer}, {0}},
    .scope = SCOPE_RECORDS,
    .state_size = sizeof(Inquiry *),
    .end = end,
};

void metadata_answer(Server *server, Operation *operation, Inquiry *inquiry)
{
    static const char *const names[] = {
        [INQUIRY_CATALOGS] = "GetCatalogs",
        [INQUIRY_SCHEMAS] = "GetSchemas",
        [INQUIRY_TABLE_TYPES] = "GetTableTypes",
        [INQUIRY_TABLES] = "GetTables",
        [INQUIRY_COLUMNS] = "GetColumns",
        [INQUIRY_TYPES] = "GetTypeInfo",
        [INQUIRY_FUNCTIONS] = "GetFunctions",
        [INQUIRY_PRIMARY_KEYS] = "GetPrimaryKeys",
        [INQUIRY_CROSS_REFERENCE] = "GetCrossReference",
    };
    Task *task = task_new(server, operation, &metadata_call, NULL, names[inquiry->kind]);
    *(Inquiry **)task->state = inquiry;
    stages_run(task);
}
