#include "sql/write/constraints.h"

#include "base/text.h"
#include "sql/query/bind/term.h"
#include "sql/write/assign.h"
#include "table/constraint.h"

#define NULL_TEXT_PROPERTY "serialization.null.format"
#define SHOWN_CHARACTERS 200
/* Where the query of a WRITE_ROWS says whether a row is inserted, and where that row starts. */
#define INSERTS_PLACE 2
#define CHANGE_COLUMNS 3

/* It means the same in every session, and reads no table. `column` is NULL for a CHECK. */
static const Expr *bind_text(Write *write, Constraint constraint, const GPtrArray *fields,
                             const Column *column)
{
    Binder *binder = write->binder;
    Script *script = binder->script;
    Manner manner = binder->build.facts.manner;
    binder->build.facts.manner = (Manner){0};
    guint subqueries = binder->subqueries->len;
    Reader reader;
    const json_t *node = reader_open(&reader, binder, constraint.text)
                             ? reader_parse_term(&reader, (Span){0, reader.tokens->len - 1})
                             : NULL;
    Scope scope = {.fields = fields, .clause = constraint_words[constraint.kind]};
    const Expr *value = node ? (column ? term_bind : term_condition)(binder, &scope, node) : NULL;
    if (value && binder->subqueries->len > subqueries)
        value = binder_refuse(binder, NULL, "a subquery in a constraint");
    if (value && column)
        value = assign_value(&binder->build, value, column);
    reader_clear(&reader);
    binder->script = script;
    binder->build.facts.manner = manner;
    if (!value)
        g_prefix_error(binder->build.error,
                       "the %s constraint %s of %s.%s cannot be applied: ", scope.clause,
                       constraint.name, write->table->database, write->table->name);
    return value;
}

static const Expr *bind_default(Write *write, Constraint constraint, const Column *column)
{
    return bind_text(write, constraint, binder_list(write->binder), column);
}

const Expr *constraints_default(Write *write, const Column *column)
{
    for (guint i = 0; i < constraint_count(write->table); i++) {
        Constraint constraint = constraint_at(write->table, i);
        if (constraint.kind == CONSTRAINT_DEFAULT && constraint.enabled &&
            g_strcmp0(constraint.column, column->name) == 0)
            return bind_default(write, constraint, column);
    }
    return expr_null(&write->binder->build, column->type);
}

/* Of the one column of an enabled constraint of that kind, or -1. */
static int place_of(const Write *write, Constraint constraint, ConstraintKind kind)
{
    return constraint.kind == kind && constraint.enabled && constraint.column
               ? table_find_column(write->table, constraint.column)
               : -1;
}

bool constraints_fill_row(Write *write, const GArray *places, GPtrArray *row)
{
    for (guint i = 0; i < constraint_count(write->table); i++) {
        Constraint constraint = constraint_at(write->table, i);
        int place = place_of(write, constraint, CONSTRAINT_DEFAULT);
        if (place < 0 || places_have(places, (guint)place) ||
            ((Expr *)row->pdata[place])->kind != EXPR_NULL)
            continue;
        row->pdata[place] =
            (Expr *)bind_default(write, constraint, target_column(write, (guint)place));
        if (!row->pdata[place])
            return false;
    }
    return true;
}

static GPtrArray *new_fields(const Write *write)
{
    GPtrArray *fields = binder_list(write->binder);
    for (guint i = 0; i < write->table->columns->len; i++) {
        const Column *column = target_column(write, i);
        binder_field(
            write->binder, fields,
            (Field){.database = write->table->database,
                    .table = write->table->name,
                    .name = column->name,
                    .value = expr_column(&write->binder->build, column->name, column->type)});
    }
    return fields;
}

/* Adds to `cases` the condition that a row breaks the constraint, and what is said then. */
static bool add_case(Write *write, Constraint constraint, const GPtrArray *fields, GPtrArray *cases)
{
    Build *build = &write->binder->build;
    int place = place_of(write, constraint, CONSTRAINT_NOT_NULL);
    const Expr *broken = NULL;
    const char *what = NULL;
    if (place >= 0) {
        broken = expr_unary(build, "IS NULL", ((Field *)fields->pdata[place])->value);
        what = build_text(build, "has NULL in the column %s", constraint.column);
    } else if (constraint.kind == CONSTRAINT_CHECK && constraint.enabled) {
        /* A CHECK that is NULL holds. */
        broken = expr_unary(build, "NOT", bind_text(write, constraint, fields, NULL));
        what =
            build_text(build, "fails the test %s",
                       (char *)build_keep(build, text_shorten(constraint.text, SHOWN_CHARACTERS)));
    } else {
        return true;
    }
    const char *message = build_text(build, "%s constraint %s violated: a row for %s.%s %s",
                                     constraint_words[constraint.kind], constraint.name,
                                     write->table->database, write->table->name, what);
    g_ptr_array_add(cases, (Expr *)broken);
    g_ptr_array_add(cases, (Expr *)expr_literal(build, SIMPLE_TYPE(TYPE_STRING), message));
    return broken != NULL;
}

/* The query's own, which ends with those of `fields`. */
static GPtrArray *list_columns(const Write *write, const GPtrArray *fields)
{
    static const TypeKind change[CHANGE_COLUMNS] = {TYPE_STRING, TYPE_BIGINT, TYPE_BOOLEAN};
    GPtrArray *columns = binder_list(write->binder);
    for (guint i = 0; write->plan->kind == WRITE_ROWS && i < CHANGE_COLUMNS; i++)
        g_ptr_array_add(
            columns, (Expr *)expr_column(&write->binder->build, "change", SIMPLE_TYPE(change[i])));
    for (guint i = 0; i < fields->len; i++)
        g_ptr_array_add(columns, (Expr *)((Field *)fields->pdata[i])->value);
    return columns;
}

static bool adds_rows(const Write *write, const QueryNode *query)
{
    return write->plan->kind != WRITE_OPTIMIZE &&
           (query->kind != QUERY_MODIFICATION || query->modification.inserts);
}

/* In a text table of Hive's, a string that is spelled as its NULL is read back as NULL. */
static QueryNode *apply_null_text(Write *write, QueryNode *query)
{
    Build *build = &write->binder->build;
    g_autoptr(Table) files = declaration_as_files(write->table);
    const char *text = json_text_of(files->properties, NULL_TEXT_PROPERTY);
    text = text ? text : json_text_of(files->serde_properties, NULL_TEXT_PROPERTY);
    if (!text || write->table->format != FORMAT_ICEBERG || files->format != FORMAT_TEXT)
        return query;
    g_autoptr(GPtrArray) keys = write->binder->translator->find_partition_keys(
        write->binder->translator->catalog, write->table, build->error);
    if (!keys)
        return NULL;
    Source *rows = binder_subquery(write->binder, query);
    rows->columns = exprs_of(list_columns(write, new_fields(write)));
    QueryNode *result = binder_select(write->binder, rows, rows->columns);
    const Expr *spelling =
        expr_literal(build, SIMPLE_TYPE(TYPE_STRING), build_text(build, "%s", text));
    guint first = result->select.items->len - write->table->columns->len;
    for (guint i = 0; i < write->table->columns->len; i++) {
        Definition *item = result->select.items->pdata[first + i];
        DataType type = item->value->type;
        if (datatype_is_text(type) &&
            !g_ptr_array_find_with_equal_func(keys, target_column(write, i)->name, g_str_equal,
                                              NULL) &&
            !(item->value = expr_case(build, EXPRS(expr_binary(build, "=", item->value, spelling),
                                                   expr_null(build, type), item->value))))
            return NULL;
    }
    return result;
}

QueryNode *constraints_enforce(Write *write, QueryNode *query)
{
    Binder *binder = write->binder;
    Build *build = &binder->build;
    if (!adds_rows(write, query))
        return query;
    query = apply_null_text(write, query);
    if (!query || !constraint_count(write->table))
        return query;
    const GPtrArray *fields = new_fields(write);
    GPtrArray *cases = binder_list(binder);
    for (guint i = 0; i < constraint_count(write->table); i++)
        if (!add_case(write, constraint_at(write->table, i), fields, cases))
            return NULL;
    if (!cases->len)
        return query;
    GPtrArray *columns = list_columns(write, fields);
    const Expr *complaint = expr_case(build, exprs_of(cases));
    if (write->plan->kind == WRITE_ROWS)
        complaint = expr_case(build, EXPRS(columns->pdata[INSERTS_PLACE], complaint));
    if (!complaint)
        return NULL;
    Source *rows = binder_subquery(binder, query);
    rows->columns = exprs_of(columns);
    QueryNode *checked = binder_select(binder, rows, rows->columns);
    /* In a value and not in a filter, which the engine could put to rows that a later one drops. */
    Definition *first = checked->select.items->pdata[0];
    first->value =
        expr_new(build, EXPR_REQUIRED, first->value->type, EXPRS(complaint, first->value));
    return checked;
}
