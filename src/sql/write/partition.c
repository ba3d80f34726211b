#include "sql/write/partition.h"

#include "sql/query/bind/bounds.h"
#include "sql/query/bind/term.h"
#include "sql/query/print/expr.h"
#include "sql/write/assign.h"
#include "table/partition.h"

void partition_clause_init(PartitionClause *clause, const Write *write)
{
    *clause = (PartitionClause){.named = places_new(), .row = binder_list(write->binder)};
    g_ptr_array_set_size(clause->row, (int)write->table->columns->len);
}

void partition_clause_clear(PartitionClause *clause)
{
    g_array_unref(clause->named);
}

/* An overwrite must know its partition though it gets no rows, so this is worked out at once. */
static const Expr *make_literal(Write *write, const Expr *value, const Column *column)
{
    Binder *binder = write->binder;
    Build *build = &binder->build;
    DataType string = SIMPLE_TYPE(TYPE_STRING);
    const Expr *marked =
        expr_binary(build, "||", expr_literal(build, string, "="), expr_cast(build, value, string));
    marked = expr_case(
        build, EXPRS(expr_unary(build, "IS NULL", value), expr_literal(build, string, ""), marked));
    if (!marked)
        return NULL;
    g_auto(Printer) printer;
    bounds_init_printer(binder, &printer);
    const char *sql = print_expr(&printer, marked);
    g_autofree char *text =
        bounds_check_printer(binder, &printer, write->reader.source)
            ? write->translator->evaluate(binder->translator->catalog, sql, build->error)
            : NULL;
    if (!text)
        return NULL;
    return *text ? expr_typed_literal(build, column->type, text + 1)
                 : expr_null(build, column->type);
}

static const Expr *read_value(Write *write, const Column *column)
{
    Binder *binder = write->binder;
    Reader *reader = &write->reader;
    Span span = reader_take_until(reader, ", )");
    const json_t *node = reader_parse_term(reader, span);
    Scope scope = {.fields = binder_list(binder), .clause = "PARTITION"};
    const Expr *value = node ? term_bind(binder, &scope, node) : NULL;
    if (value && g_strcmp0(value->literal, DEFAULT_PARTITION) == 0)
        return expr_null(&binder->build, column->type);
    value = value ? assign_value(&binder->build, value, column) : NULL;
    if (value && !value->is_constant)
        value = binder_fail(binder, NULL, ERR_INVALID, "a value in PARTITION must be constant");
    if (value && !value->literal && value->kind != EXPR_NULL)
        value = make_literal(write, value, column);
    if (!value)
        reader_locate(reader, span.first);
    return value;
}

static bool read_entry(PartitionClause *clause, Write *write, const GPtrArray *keys)
{
    Reader *reader = &write->reader;
    if (!target_read_column(write, clause->named))
        return false;
    guint place = g_array_index(clause->named, guint, clause->named->len - 1);
    const Column *column = target_column(write, place);
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)keys, column->name, g_str_equal, NULL)) {
        reader_fail(reader, reader->at - 1, ERR_INVALID,
                    "%s.%s is not partitioned by the values of %s.", write->table->database,
                    write->table->name, column->name);
        return error_hint(write->binder->build.error,
                          "Rows find their partitions without a PARTITION clause.");
    }
    if (!reader_accept(reader, "=") && !reader_accept(reader, "=="))
        return true;
    clause->row->pdata[place] = (Expr *)read_value(write, column);
    return clause->row->pdata[place] != NULL;
}

/* The keys without a value take the query's last columns, so leaving one out would shift those. */
static bool check_keys(PartitionClause *clause, const Write *write, const GPtrArray *keys)
{
    const char *missing = NULL;
    bool has_dynamic = false;
    for (guint i = 0; i < keys->len; i++) {
        int place = table_find_column(write->table, keys->pdata[i]);
        if (place < 0 || !places_have(clause->named, (guint)place))
            missing = keys->pdata[i];
        else if (!clause->row->pdata[place])
            has_dynamic = true;
    }
    clause->is_static = !missing && !has_dynamic;
    return !missing || !has_dynamic ||
           reader_fail(&write->reader, clause->at, ERR_INVALID,
                       "PARTITION must also name the partition key %s", missing);
}

bool partition_clause_read(PartitionClause *clause, Write *write)
{
    Reader *reader = &write->reader;
    if (!reader_sees(reader, "partition"))
        return true;
    clause->at = reader->at++;
    const GPtrArray *keys = target_keys(write);
    if (!keys || !reader_expect(reader, "("))
        return false;
    do {
        if (!read_entry(clause, write, keys))
            return false;
    } while (reader_accept(reader, ","));
    return (reader_accept(reader, ")") || reader_expected(reader, "',' or ')'")) &&
           check_keys(clause, write, keys);
}

void partition_clause_plan(const PartitionClause *clause, Write *write)
{
    if (!clause->is_static)
        return;
    json_t *values = json_object();
    write->plan->static_partition = values;
    for (guint i = 0; i < clause->row->len; i++) {
        const Expr *value = clause->row->pdata[i];
        const char *name = target_column(write, i)->name;
        if (value)
            json_object_set_new(
                values, name, value->kind == EXPR_NULL ? json_null() : json_string(value->literal));
    }
}
