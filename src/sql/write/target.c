#include "sql/write/target.h"

#include <string.h>

#include "sql/query/lineage/derive.h"
#include "sql/query/passes.h"
#include "sql/write/constraints.h"
#include "sql/write/restricted.h"

bool target_read_name(Write *write, TableName *name)
{
    Reader *reader = &write->reader;
    *name = (TableName){.database = write->binder->build.facts.database, .at = reader->at};
    name->name = reader_name(reader, "a table's name");
    if (name->name && reader_accept(reader, ".")) {
        name->database = name->name;
        name->name = reader_name(reader, "a table's name");
    }
    if (name->name && reader_sees(reader, "."))
        return reader_refuse(reader, "a three-part table name, as for a branch,");
    write->alias = name->name;
    return name->name != NULL;
}

bool target_read_alias(Write *write, const char *followers)
{
    Reader *reader = &write->reader;
    TokenKind kind = reader_token(reader, reader->at).kind;
    if (reader_accept(reader, "AS") || kind == TOKEN_QUOTED_NAME ||
        (kind == TOKEN_WORD && !reader_sees(reader, followers)))
        write->alias = reader_name(reader, "an alias");
    return write->alias != NULL;
}

static bool check_writable(const Write *write, const Table *table)
{
    GError **error = write->binder->build.error;
    bool is_iceberg = table->format == FORMAT_ICEBERG;
    bool inserts = g_str_equal(write->statement, "INSERT");
    bool fills_files =
        !is_iceberg && !table_is_view(table) && (inserts || g_str_equal(write->statement, "LOAD"));
    if (!table_check_readable(table, error) ||
        (!fills_files && !(is_iceberg && inserts) && !table_check_own(table, error)))
        return false;
    if (fills_files || (is_iceberg && !table_is_materialized(table)))
        return true;
    const char *what = table_is_view(table) ? "a view"
                       : table->view_text   ? "a materialized view"
                                            : "an external table of plain files";
    error_set(error, ERR_UNSUPPORTED, "%s is not supported on %s.%s, which is %s", write->statement,
              table->database, table->name, what);
    if (table_is_view(table))
        return false;
    return error_hint(error, table->view_text ? "Use ALTER MATERIALIZED VIEW ... REBUILD."
                                              : "INSERT OVERWRITE can write its rows anew.");
}

bool target_open(Write *write, TableName name, Privileges needed)
{
    Binder *binder = write->binder;
    Table *table = write->translator->find_target(binder->translator->catalog, name.database,
                                                  name.name, needed, binder->build.error);
    if (table)
        g_ptr_array_add(binder->result->tables, table);
    write->table = table;
    return (table && check_writable(write, table)) || reader_locate(&write->reader, name.at);
}

const GPtrArray *target_keys(Write *write)
{
    Binder *binder = write->binder;
    if (!write->keys && (write->keys = binder->translator->find_partition_keys(
                             binder->translator->catalog, write->table, binder->build.error)))
        g_ptr_array_add(binder->lists, write->keys);
    return write->keys;
}

const Column *target_column(const Write *write, guint place)
{
    return write->table->columns->pdata[place];
}

GArray *places_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(guint));
}

bool places_have(const GArray *places, guint place)
{
    for (guint i = 0; i < places->len; i++)
        if (g_array_index(places, guint, i) == place)
            return true;
    return false;
}

bool target_read_column(Write *write, GArray *places)
{
    Reader *reader = &write->reader;
    const char *name = reader_name(reader, "a column's name");
    if (name && strcmp(name, write->alias) == 0 && reader_accept(reader, "."))
        name = reader_name(reader, "a column's name");
    if (!name)
        return false;
    int found = table_find_column(write->table, name);
    if (found < 0)
        return reader_fail(reader, reader->at - 1, ERR_INVALID, "%s.%s has no column %s",
                           write->table->database, write->table->name, name);
    guint place = (guint)found;
    if (reader_sees(reader, ". ["))
        return reader_refuse(reader, "writing a part of a column");
    if (places_have(places, place))
        return reader_fail(reader, reader->at - 1, ERR_INVALID, "the column %s is named twice",
                           name);
    g_array_append_val(places, place);
    return true;
}

bool target_read_columns(Write *write, GArray *places)
{
    Reader *reader = &write->reader;
    if (!reader_expect(reader, "("))
        return false;
    do {
        if (!target_read_column(write, places))
            return false;
    } while (reader_accept(reader, ","));
    return reader_accept(reader, ")") || reader_expected(reader, "',' or ')'");
}

GPtrArray *target_empty_row(const Write *write)
{
    GPtrArray *row = binder_list(write->binder);
    for (guint i = 0; i < write->table->columns->len; i++)
        g_ptr_array_add(row,
                        (Expr *)expr_null(&write->binder->build, target_column(write, i)->type));
    return row;
}

void target_begin(Write *write)
{
    write->plan = write_spec_new();
    write->directory = NULL;
    write->keys = NULL;
    g_ptr_array_add(write->binder->result->writes, write->plan);
    write->binder->subqueries = binder_list(write->binder);
    /* The engine plans each query alone. */
    write->binder->terms = 0;
}

bool target_plan(Write *write, WriteKind kind, QueryNode *query)
{
    Binder *binder = write->binder;
    WriteSpec *plan = write->plan;
    if (!query || !restricted_check(write, kind, query))
        return false;
    plan->kind = kind;
    plan->table = table_copy(write->table);
    query->subqueries = binder->subqueries;
    Derived derived = {query, write->table->columns->len, write->shared, plan->load != LOAD_NONE};
    json_array_append_new(binder->result->derivations,
                          kind == WRITE_OPTIMIZE ? json_null() : derive(derived));
    const char *earlier = binder->result->sql;
    plan->sql_start = earlier ? (int64_t)(strlen(earlier) + strlen(PASSES_SEPARATOR)) : 0;
    query = constraints_enforce(write, query);
    if (!query || !passes_run(binder, query, write->reader.source))
        return false;
    plan->sql_length = (int64_t)strlen(binder->result->sql) - plan->sql_start;
    return true;
}
