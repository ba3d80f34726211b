#include "sql/query/print/query.h"

#include "sql/query/print/expr.h"
#include "sql/query/print/order.h"
#include "sql/query/print/select.h"
#include "sql/query/print/type.h"
#include "sql/query/print/write.h"
#include "table/write_spec.h"

static const char *list_of(Printer *printer, Exprs values)
{
    return texts_join(printer->build, print_exprs(printer, values), ", ");
}

static const char *enclosed(Printer *printer, const QueryNode *query)
{
    return print_enclosed(printer->build, print_query(printer, query));
}

const char *print_step(Build *build, const char *rows, const char *columns)
{
    return print_enclosed(
        build, build_text(build, "SELECT *%s%s FROM %s", *columns ? ", " : "", columns, rows));
}

const char *print_generator(Printer *printer, const Generator *generator)
{
    Build *build = printer->build;
    const char *rows = print_expr(printer, generator->rows);
    if (generator->is_outer) {
        const char *list = print_new_name(build);
        rows = build_text(
            build,
            "list_transform([%s], lambda %s: CASE WHEN len(%s) > 0 THEN %s ELSE [NULL] END)[1]",
            rows, list, list, list);
    }
    return build_text(build, "unnest(%s) AS %s", rows, print_expr(printer, generator->row));
}

const char *print_join(Printer *printer, const Join *join, const char *left)
{
    static const char *const words[] = {
        [JOIN_INNER] = "INNER", [JOIN_LEFT] = "LEFT", [JOIN_RIGHT] = "RIGHT",
        [JOIN_FULL] = "FULL",   [JOIN_SEMI] = "SEMI", [JOIN_ANTI] = "ANTI",
    };
    Build *build = printer->build;
    const char *right = print_source(printer, join->right);
    if (join->right->kind == SOURCE_JOIN)
        right = build_text(build, "(%s)", right);
    if (join->kind == JOIN_INNER && !join->on.value)
        return build_text(build, "%s CROSS JOIN %s", left, right);
    return build_text(build, "%s %s JOIN %s ON %s", left, words[join->kind], right,
                      join->on.value ? print_expr(printer, join->on.value) : "true");
}

/* Gives the columns of `rows` the source's names, by position. */
static const char *renamed(Printer *printer, const Source *source, const char *rows)
{
    return build_text(printer->build, "%s AS %s(%s)", rows, print_new_name(printer->build),
                      list_of(printer, source->columns));
}

static const char *print_values(Printer *printer, const GPtrArray *rows)
{
    Build *build = printer->build;
    Texts texts = texts_new(build, rows->len);
    for (guint i = 0; i < rows->len; i++)
        texts_add(&texts, list_of(printer, exprs_of(rows->pdata[i])));
    return build_text(build, "(VALUES (%s))", texts_join(build, texts, "), ("));
}

/* This also notes that it is needed. */
static const char *name_entry(Printer *printer, const Entry *entry)
{
    if (!entry->query)
        return SHARED_ROWS;
    const char *name = print_number(printer->build, entry->number);
    g_hash_table_insert(printer->texts, (Entry *)entry, (char *)name);
    return name;
}

const char *print_source(Printer *printer, const Source *source)
{
    Build *build = printer->build;
    switch (source->kind) {
    case SOURCE_ONE_ROW:
        return ONE_ROW;
    case SOURCE_SCAN:
        return renamed(printer, source,
                       build_text(build, "%s%u", printer->marker, source->scan.index));
    case SOURCE_VALUES:
        return renamed(printer, source, print_values(printer, source->rows));
    case SOURCE_ENTRY:
        return renamed(printer, source, name_entry(printer, source->entry));
    case SOURCE_SUBQUERY:
        return source->columns.count
                   ? renamed(printer, source,
                             build_text(build, "(%s)", print_query(printer, source->query)))
                   : enclosed(printer, source->query);
    case SOURCE_VIEW:
        return enclosed(printer, source->query);
    case SOURCE_JOIN:
        return print_join(printer, &source->join, print_source(printer, source->join.left));
    case SOURCE_LATERAL:
        return print_step(build, print_source(printer, source->lateral.input),
                          print_generator(printer, &source->lateral.generator));
    }
    g_assert_not_reached();
}

/* The first operand names the columns of the whole. */
static const char *print_operand(Printer *printer, const QueryNode *set, guint index)
{
    Build *build = printer->build;
    const SetOperand *operand = set->set.operands->pdata[index];
    bool converts = false;
    for (size_t i = 0; i < set->columns.count; i++)
        converts |= expr_unlabelled(operand->values.at[i]) != operand->query->columns.at[i];
    if (index && !converts)
        return print_query(printer, operand->query);
    Texts columns = texts_new(build, set->columns.count);
    for (size_t i = 0; i < set->columns.count; i++)
        texts_add(&columns,
                  build_text(build, "%s AS %s", print_expr(printer, operand->values.at[i]),
                             print_expr(printer, set->columns.at[i])));
    return build_text(build, "SELECT %s FROM %s", texts_join(build, columns, ", "),
                      enclosed(printer, operand->query));
}

static const char *print_set(Printer *printer, const QueryNode *query)
{
    Build *build = printer->build;
    Texts operands = texts_new(build, query->set.operands->len);
    for (guint i = 0; i < query->set.operands->len; i++)
        texts_add(&operands, print_operand(printer, query, i));
    const char *sql = build_text(
        build, "(%s)", texts_join(build, operands, build_text(build, ")%s(", query->set.word)));
    const char *order = print_order_and_limit(printer, query);
    return *order ? build_text(build, "SELECT * FROM %s%s", print_enclosed(build, sql), order)
                  : sql;
}

/*
 * No filter passes an OFFSET in either direction, not even one that reads no column. But it takes
 * one thread to keep the rows in order, unless a grouping, here of nothing, mixes them.
 */
static const char *with_offset(Printer *printer, Exprs columns, const char *rows)
{
    Build *build = printer->build;
    Texts nulls = texts_new(build, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        texts_add(&nulls, print_as(build, "NULL", columns.at[i]->type));
    return print_enclosed(
        build, build_text(build,
                          "SELECT %s FROM %s UNION ALL SELECT %s FROM (SELECT DISTINCT "
                          "random() AS \"#\") WHERE \"#\" < 0 OFFSET 0",
                          list_of(printer, columns), rows, texts_join(build, nulls, ", ")));
}

/*
 * Gives each value as it is, though the engine cannot tell. So it moves no filter past this, takes
 * no statistics through it, and copies the values out of a file's dictionary, all of whose entries
 * it would put to a function.
 */
static const char *print_barrier(Printer *printer, const QueryNode *query)
{
    Build *build = printer->build;
    const char *rows = enclosed(printer, query->barrier.input);
    if (query->barrier.view)
        rows = with_offset(printer, query->columns, rows);
    Texts columns = print_exprs(printer, query->columns);
    for (size_t i = 0; i < columns.count; i++)
        columns.at[i] = build_text(
            build, "coalesce(%s, CASE WHEN random() < 0 THEN CAST(error('') AS %s) END) AS %s",
            columns.at[i], print_type(build, query->columns.at[i]->type), columns.at[i]);
    return build_text(build, "SELECT %s FROM %s", texts_join(build, columns, ", "), rows);
}

const char *print_trial(Printer *printer, const QueryNode *barrier)
{
    return build_text(printer->build, "SELECT max(hash(%s)) FROM %s",
                      list_of(printer, barrier->columns),
                      enclosed(printer, barrier->barrier.input));
}

static const char *print_body(Printer *printer, const QueryNode *query)
{
    switch (query->kind) {
    case QUERY_SELECT:
        return print_select(printer, query);
    case QUERY_SET:
        return print_set(printer, query);
    case QUERY_BARRIER:
        return print_barrier(printer, query);
    case QUERY_MODIFICATION:
        return print_modification(printer, &query->modification);
    case QUERY_MERGE:
        return print_merge(printer, &query->merge);
    }
    g_assert_not_reached();
}

/* Only those that are read, as the engine's time grows with the square of their number. */
static const char *print_entries(Printer *printer, const GPtrArray *entries)
{
    Build *build = printer->build;
    const char **first = texts_new(build, entries->len).at + entries->len;
    size_t count = 0;
    for (guint i = entries->len; i-- > 0;) {
        const Entry *entry = entries->pdata[i];
        const char *name = g_hash_table_lookup(printer->texts, entry);
        if (name) {
            *--first = build_text(build, "%s AS (%s)", name, print_query(printer, entry->query));
            count++;
        }
    }
    return count ? texts_join(build, (Texts){first, count}, ", ") : NULL;
}

const char *print_query(Printer *printer, const QueryNode *query)
{
    const char *sql = g_hash_table_lookup(printer->texts, query);
    if (sql)
        return sql;
    sql = print_body(printer, query);
    const char *entries = query->entries ? print_entries(printer, query->entries) : NULL;
    if (entries)
        sql = build_text(printer->build, "WITH %s %s", entries, sql);
    g_hash_table_insert(printer->texts, (QueryNode *)query, (char *)sql);
    return sql;
}
