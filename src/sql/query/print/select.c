#include "sql/query/print/select.h"

#include <string.h>

#include "sql/query/print/expr.h"
#include "sql/query/print/order.h"
#include "sql/query/print/query.h"
#include "sql/query/print/type.h"

typedef const char *Printing(Printer *printer, const Expr *value);

static void add_definitions(Printer *printer, Texts *texts, const GPtrArray *definitions,
                            Printing *print)
{
    for (guint i = 0; i < definitions->len; i++) {
        const Definition *one = definitions->pdata[i];
        const char *value = print(printer, one->value);
        texts_add(texts, one->column ? build_text(printer->build, "%s AS %s", value,
                                                  print_expr(printer, one->column))
                                     : value);
    }
}

static const char *print_definitions(Printer *printer, const GPtrArray *definitions,
                                     Printing *print)
{
    Texts texts = texts_new(printer->build, definitions->len);
    add_definitions(printer, &texts, definitions, print);
    return texts_join(printer->build, texts, ", ");
}

static const char *add_where(Printer *printer, const char *rows, const Expr *condition)
{
    return condition ? build_text(printer->build, "%s WHERE %s", rows,
                                  print_condition(printer, condition))
                     : rows;
}

/* An aggregate must see a key's value also where the key is rolled up, so the keys are copies. */
static const char *group_by_sets(Printer *printer, const Groups *groups, const char *rows)
{
    Build *build = printer->build;
    rows = print_step(build, rows, print_definitions(printer, groups->keys, print_key));
    Texts columns = texts_new(build, groups->keys->len + groups->aggregates->len + 1);
    for (guint i = 0; i < groups->keys->len; i++) {
        const Expr *key = ((Definition *)groups->keys->pdata[i])->column;
        const char *name = print_expr(printer, key);
        texts_add(&columns,
                  groups_have_in_a_set(groups, key)
                      ? name
                      : build_text(build, "%s AS %s", print_as(build, "NULL", key->type), name));
    }
    add_definitions(printer, &columns, groups->aggregates, print_expr);
    texts_add(&columns, build_text(build, "count(*) AS %s", print_new_name(build)));
    Texts sets = texts_new(build, groups->sets->len);
    for (guint i = 0; i < groups->sets->len; i++)
        texts_add(&sets,
                  texts_join(build, print_exprs(printer, exprs_of(groups->sets->pdata[i])), ", "));
    return build_text(build, "SELECT %s FROM %s GROUP BY GROUPING SETS ((%s))",
                      texts_join(build, columns, ", "), rows, texts_join(build, sets, "), ("));
}

static const char *group_by_keys(Printer *printer, const Groups *groups, const char *rows)
{
    Build *build = printer->build;
    Texts columns = texts_new(build, groups->keys->len + groups->aggregates->len);
    add_definitions(printer, &columns, groups->keys, print_key);
    add_definitions(printer, &columns, groups->aggregates, print_expr);
    Texts positions = texts_new(build, groups->keys->len);
    for (guint i = 0; i < groups->keys->len; i++)
        texts_add(&positions, build_text(build, "%u", i + 1));
    return build_text(build, "SELECT %s FROM %s GROUP BY %s",
                      columns.count ? texts_join(build, columns, ", ") : "count(*)", rows,
                      positions.count ? texts_join(build, positions, ", ") : "()");
}

static const char *add_groups(Printer *printer, const Groups *groups, const char *rows)
{
    Build *build = printer->build;
    if (groups->row_number)
        rows = print_step(build, rows,
                          build_text(build, "row_number() OVER () AS %s",
                                     print_expr(printer, groups->row_number)));
    return print_enclosed(
        build, (groups->sets->len ? group_by_sets : group_by_keys)(printer, groups, rows));
}

/* What follows the FROM of the select's own list, with any WHERE. */
static const char *print_steps(Printer *printer, const Select *select)
{
    Build *build = printer->build;
    const char *rows = add_where(printer, print_source(printer, select->from), select->where.value);
    if (select->groups)
        rows = add_where(printer, add_groups(printer, select->groups, rows), select->having);
    if (select->first_windows)
        rows =
            print_step(build, rows, print_definitions(printer, select->first_windows, print_expr));
    if (select->windows || select->qualify) {
        const char *windows =
            select->windows ? print_definitions(printer, select->windows, print_expr) : "";
        rows = add_where(printer, print_step(build, rows, windows), select->qualify);
    }
    return select->generator ? print_step(build, rows, print_generator(printer, select->generator))
                             : rows;
}

/* Whether some key is more than a column of the result. */
static bool has_other_keys(const QueryNode *query)
{
    for (size_t i = 0; i < query->order.count; i++) {
        const Expr *key = query->order.at[i].value;
        if (!exprs_have(query->columns, key) || datatype_is_nested(key->type))
            return true;
    }
    return false;
}

const char *print_select(Printer *printer, const QueryNode *query)
{
    Build *build = printer->build;
    const Select *select = &query->select;
    const char *rows = print_steps(printer, select);
    const char *list =
        print_definitions(printer, select->items, select->distinct ? print_key : print_expr);
    if (select->keeps_input)
        list = *list ? build_text(build, "*, %s", list) : "*";
    const char *word = select->distinct ? "SELECT DISTINCT" : "SELECT";
    const char *order = print_order_and_limit(printer, query);
    if (!has_other_keys(query))
        return strcmp(rows, ONE_ROW) == 0
                   ? build_text(build, "%s %s%s", word, list, order)
                   : build_text(build, "%s %s FROM %s%s", word, list, rows, order);
    const char *unsorted =
        select->distinct
            ? print_enclosed(build, build_text(build, "%s %s FROM %s", word, list, rows))
            : print_step(build, rows, list);
    return build_text(build, "SELECT %s FROM %s%s",
                      texts_join(build, print_exprs(printer, query->columns), ", "), unsorted,
                      order);
}
