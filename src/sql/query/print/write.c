#include "sql/query/print/write.h"

#include "sql/query/expr/expr.h"
#include "sql/query/print/expr.h"
#include "sql/query/print/query.h"
#include "sql/query/print/type.h"

const char *print_modification(Printer *printer, const Modification *modification)
{
    Build *build = printer->build;
    const char *from = print_source(printer, modification->from);
    const char *file = print_expr(printer, modification->old.file);
    const Expr *where = modification->where.value;
    const char *condition = where ? print_expr(printer, where) : "true";
    if (modification->is_joined)
        condition = build_text(build, "%s AND %s IS NOT NULL", condition, file);
    return build_text(
        build, "SELECT %s%s, %s, %s, %s FROM %s WHERE %s",
        modification->is_joined && !modification->inserts ? "DISTINCT " : "", file,
        print_expr(printer, modification->old.position), modification->inserts ? "true" : "false",
        texts_join(build, print_exprs(printer, modification->row), ", "), from, condition);
}

/* Whether a row that is on both sides can be left without an action, though there is one. */
static bool passes_matches(const Merge *merge)
{
    bool passes = false;
    for (guint i = 0; i < merge->actions->len; i++) {
        const MergeAction *action = merge->actions->pdata[i];
        if (action->side == SIDE_BOTH)
            passes = action->test != NULL;
    }
    return passes;
}

/* The number of the action that takes a row, or NULL. `in_source` is NULL where that has no row. */
static const char *print_choice(Printer *printer, const Merge *merge, const char *in_source)
{
    Build *build = printer->build;
    const char *file = print_expr(printer, merge->old.file);
    const char *sides[SIDE_COUNT] = {
        [SIDE_BOTH] = build_text(build, "%s IS NOT NULL AND %s", file, in_source),
        [SIDE_SOURCE] = build_text(build, "%s IS NULL", file),
        [SIDE_TARGET] = build_text(build, "%s IS NULL", in_source),
    };
    g_autoptr(GString) sql = g_string_new("CASE");
    /* The writer sees a row that is changed twice, but not a second match that no WHEN takes. */
    if (passes_matches(merge))
        g_string_append_printf(
            sql,
            " WHEN %s AND count(*) OVER (PARTITION BY %s, %s) > 1 THEN error('"
            "Cardinality violation: a row of the target matches more than one row of the source')",
            sides[SIDE_BOTH], file, print_expr(printer, merge->old.position));
    for (guint i = 0; i < merge->actions->len; i++) {
        const MergeAction *action = merge->actions->pdata[i];
        g_string_append_printf(sql, " WHEN %s AND %s THEN %u", sides[action->side],
                               action->test ? print_expr(printer, action->test) : "true", i);
    }
    return build_text(build, "%s END", sql->str);
}

/* The old value is NULL where the table has no row, so it also serves what an INSERT leaves out. */
static const char *print_column(Printer *printer, const Merge *merge, const char *choice,
                                size_t place)
{
    Build *build = printer->build;
    const Expr *old = merge->old.columns.at[place];
    const char *otherwise = print_as(build, "NULL", old->type);
    g_autoptr(GString) cases = g_string_new(NULL);
    for (guint i = 0; i < merge->actions->len; i++) {
        const MergeAction *action = merge->actions->pdata[i];
        const Expr *value = action->row.count ? action->row.at[place] : NULL;
        if (value == old)
            otherwise = print_expr(printer, old);
        else if (value && !(value->kind == EXPR_NULL && action->side == SIDE_SOURCE))
            g_string_append_printf(cases, "WHEN %s = %u THEN %s ", choice, i,
                                   print_expr(printer, value));
    }
    return cases->len ? build_text(build, "CASE %sELSE %s END", cases->str, otherwise) : otherwise;
}

/* Each joined row gets the number of the first action that holds for it, which picks its values. */
const char *print_merge(Printer *printer, const Merge *merge)
{
    Build *build = printer->build;
    const char *in_source =
        print_expr(printer, expr_column(build, "in_source", SIMPLE_TYPE(TYPE_BOOLEAN)));
    const char *choice = print_expr(printer, expr_column(build, "choice", SIMPLE_TYPE(TYPE_INT)));
    const char *marked = print_step(build, print_source(printer, merge->join.left),
                                    build_text(build, "true AS %s", in_source));
    const char *joined = print_join(printer, &merge->join, marked);
    const char *chosen =
        print_step(build, joined,
                   build_text(build, "%s AS %s", print_choice(printer, merge, in_source), choice));

    g_autoptr(GString) inserts = g_string_new("false");
    for (guint i = 0; i < merge->actions->len; i++)
        if (((MergeAction *)merge->actions->pdata[i])->row.count)
            g_string_append_printf(inserts, " OR %s = %u", choice, i);
    Texts columns = texts_new(build, merge->old.columns.count);
    for (size_t i = 0; i < merge->old.columns.count; i++)
        texts_add(&columns, print_column(printer, merge, choice, i));
    return build_text(build, "SELECT %s, %s, (%s), %s FROM %s WHERE %s IS NOT NULL",
                      print_expr(printer, merge->old.file),
                      print_expr(printer, merge->old.position), inserts->str,
                      texts_join(build, columns, ", "), chosen, choice);
}
