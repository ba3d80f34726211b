/* DESCRIBE of one column, or of a part of a nested one. */
#include "base/error.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "store/statistics.h"

/* Hive's names for the members of an array and a map. */
static int place_of_member(DataType type, const GPtrArray *members, const char *name)
{
    if (type.kind == TYPE_ARRAY)
        return g_str_equal(name, "$elem$") ? 0 : -1;
    if (type.kind == TYPE_MAP)
        return g_str_equal(name, "$key$") ? 0 : g_str_equal(name, "$value$") ? 1 : -1;
    for (guint i = 0; i < members->len; i++)
        if (g_str_equal(((const Column *)members->pdata[i])->name, name))
            return (int)i;
    return -1;
}

static void add_figure(Task *task, const char *label, double figure)
{
    g_autofree char *text = figure < 0 ? g_strdup("") : g_strdup_printf("%.15g", figure);
    task_add_row(task, "tt", label, text);
}

/* Hive 4's rows. Those that COMPUTE STATS does not measure are empty. */
static void show_statistics(Task *task, Store *store, const Column *column, const char *type)
{
    ColumnStatistics known = statistics_find_column(store, task->table, task->statement->column);
    task_set_columns(task, "column_property string,value string");
    task_add_row(task, "tt", "col_name", column->name);
    task_add_row(task, "tt", "data_type", type);
    add_figure(task, "min", -1);
    add_figure(task, "max", -1);
    add_figure(task, "num_nulls", (double)known.nulls);
    add_figure(task, "distinct_count", (double)known.distinct_values);
    add_figure(task, "avg_col_len", known.average_size);
    add_figure(task, "max_col_len", (double)known.max_size);
    add_figure(task, "num_trues", -1);
    add_figure(task, "num_falses", -1);
    add_figure(task, "bit_vector", -1);
    task_add_row(task, "tt", "comment", column->comment ? column->comment : "");
}

static void add_column(Task *task, const Column *column)
{
    g_autofree char *type = datatype_format(column->type);
    task_add_row(task, "ttt", column->name, type, column->comment ? column->comment : "");
}

/* A struct shows as its fields. */
static void show(Task *task, Store *store, const Column *column)
{
    g_autofree char *type = datatype_format(column->type);
    if (task->statement->detailed) {
        show_statistics(task, store, column, type);
        return;
    }
    task_set_columns(task, "col_name string,data_type string,comment string");
    g_autoptr(GPtrArray) members = datatype_members(column->type);
    if (column->type.kind != TYPE_STRUCT)
        add_column(task, column);
    for (guint i = 0; column->type.kind == TYPE_STRUCT && i < members->len; i++)
        add_column(task, members->pdata[i]);
}

static bool follow(Task *task, Store *store, const Column *column, char **path, GError **error)
{
    if (!*path) {
        show(task, store, column);
        return true;
    }
    g_autoptr(GPtrArray) members = datatype_members(column->type);
    int place = place_of_member(column->type, members, *path);
    if (place < 0)
        return error_set(error, ERR_NOT_FOUND, "%s has no member %s", column->name, *path);
    Column member = {.name = *path, .type = ((const Column *)members->pdata[place])->type};
    return follow(task, store, &member, path + 1, error);
}

static bool describe(Task *task, Store *store, GError **error)
{
    if (!subject_find_definition(task, store, error))
        return false;
    g_auto(GStrv) path = g_strsplit(task->statement->column, ".", -1);
    int place = table_find_column(task->table, path[0]);
    return place >= 0 ? follow(task, store, task->table->columns->pdata[place], path + 1, error)
                      : error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", task->database,
                                  task->statement->name, path[0]);
}

const Stage describe_column[] = {{.reads_catalog = describe}, {0}};
