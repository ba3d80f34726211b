#include "sql/write/partition.h"

#include "sql/write/assign.h"

void partition_clause_init(PartitionClause *clause, const Write *write)
{
    *clause = (PartitionClause){.named = places_new(), .row = binder_list(write->binder)};
    g_ptr_array_set_size(clause->row, (int)write->table->columns->len);
}

void partition_clause_clear(PartitionClause *clause)
{
    g_array_unref(clause->named);
}

static bool read_entry(PartitionClause *clause, Write *write, GPtrArray *keys)
{
    Reader *reader = &write->reader;
    if (!target_read_column(write, clause->named))
        return false;
    guint place = g_array_index(clause->named, guint, clause->named->len - 1);
    const Column *column = target_column(write, place);
    if (!g_ptr_array_find_with_equal_func(keys, column->name, g_str_equal, NULL)) {
        reader_fail(reader, reader->at - 1, ERR_INVALID,
                    "%s.%s is not partitioned by the values of %s.", write->table->database,
                    write->table->name, column->name);
        return error_hint(write->binder->build.error,
                          "Rows find their partitions without a PARTITION clause.");
    }
    if (!reader_accept(reader, "=") && !reader_accept(reader, "=="))
        return true;
    Span span = reader_take_until(reader, ", )");
    const json_t *node = reader_parse_term(reader, span);
    Scope scope = {.fields = binder_list(write->binder), .clause = "PARTITION"};
    const Expr *value = node ? assign_term(write, &scope, node, column) : NULL;
    clause->row->pdata[place] = (Expr *)value;
    clause->has_computed |= value && !value->literal && value->kind != EXPR_NULL;
    return value && (value->is_constant || reader_fail(reader, span.first, ERR_INVALID,
                                                       "a value in PARTITION must be constant"));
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
    g_autoptr(GPtrArray) keys = write->translator->find_partition_keys(
        write->binder->translator->catalog, write->table, write->binder->build.error);
    if (!keys || !reader_expect(reader, "("))
        return false;
    do {
        if (!read_entry(clause, write, keys))
            return false;
    } while (reader_accept(reader, ","));
    return (reader_accept(reader, ")") || reader_expected(reader, "',' or ')'")) &&
           check_keys(clause, write, keys);
}

bool partition_clause_plan(const PartitionClause *clause, Write *write)
{
    if (clause->has_computed)
        return reader_fail(&write->reader, clause->at, ERR_INVALID,
                           "here, each value in PARTITION must be a literal that fits its column");
    json_t *values = json_object();
    write->plan->static_partition = values;
    for (guint i = 0; i < clause->row->len; i++) {
        const Expr *value = clause->row->pdata[i];
        const char *name = target_column(write, i)->name;
        if (value)
            json_object_set_new(
                values, name, value->kind == EXPR_NULL ? json_null() : json_string(value->literal));
    }
    return true;
}
