#include "sql/query/print/call.h"

#include <string.h>

#include "sql/query/print/expr.h"
#include "sql/query/print/order.h"
#include "sql/query/print/type.h"

static bool repeats_volatile(const char *template, Exprs operands)
{
    unsigned seen = 0;
    for (const char *hole = template; (hole = strchr(hole, '$')); hole++) {
        if (!g_ascii_isdigit(hole[1]))
            continue;
        unsigned index = hole[1] - '1';
        if (operands.at[index]->is_volatile && (seen & (1U << index)))
            return true;
        seen |= 1U << index;
    }
    return false;
}

/* The engine refuses a subquery, an aggregate or a window in a lambda's body. */
static bool captures_operand(const char *template, Exprs operands)
{
    for (const char *hole = strstr(template, "lambda"); hole && (hole = strchr(hole, '$')); hole++)
        if (g_ascii_isdigit(hole[1]) && !operands.at[hole[1] - '1']->literal)
            return true;
    return false;
}

/* What takes the place of a closing brace. */
static const char *end_of_call(Printer *printer, const Aggregation *aggregation)
{
    Build *build = printer->build;
    const char *sql = aggregation->ignore_nulls ? " IGNORE NULLS)" : ")";
    if (aggregation->filter)
        sql = build_text(build, "%s FILTER (WHERE %s)", sql,
                         print_expr(printer, aggregation->filter));
    if (aggregation->over)
        sql = build_text(build, "%s OVER (%s)", sql, print_window(printer, aggregation->over));
    return sql;
}

static const char *expand(Printer *printer, const char *template, const Aggregation *aggregation,
                          Texts operands)
{
    const char *end = aggregation ? end_of_call(printer, aggregation) : NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const char *at = template; *at; at++) {
        if (at[0] == '$' && at[1] == '*') {
            g_string_append(sql, texts_join(printer->build, operands, ", "));
            at++;
        } else if (at[0] == '$' && g_ascii_isdigit(at[1])) {
            g_string_append(sql, operands.at[*++at - '1']);
        } else if (aggregation && *at == '{') {
            g_string_append(sql, aggregation->distinct ? "(DISTINCT " : "(");
        } else if (aggregation && *at == '}') {
            g_string_append(sql, end);
        } else {
            g_string_append_c(sql, *at);
        }
    }
    return build_text(printer->build, "%s", sql->str);
}

/* The engine has no LET, but a lambda over a list of one struct does as well. */
static const char *expand_named(Printer *printer, const char *template, const Expr *expr,
                                Texts operands)
{
    Build *build = printer->build;
    Texts fields = texts_new(build, operands.count);
    Texts uses = texts_new(build, operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        texts_add(&fields, build_text(build, "a%zu := %s", i, operands.at[i]));
        texts_add(&uses, expr->operands.at[i]->literal
                             ? operands.at[i]
                             : build_text(build, "struct_extract(_o, 'a%zu')", i));
    }
    return build_text(build, "list_transform([struct_pack(%s)], lambda _o: %s)[1]",
                      texts_join(build, fields, ", "), expand(printer, template, NULL, uses));
}

const char *print_call(Printer *printer, const Expr *expr, Texts operands)
{
    const Function *function = expr->function;
    Site site = {printer->build, expr, expr->operands.at, operands.at, function->sql};
    const char *template = function->form ? function->form(&site) : function->sql;
    const char *sql = "";
    if (!repeats_volatile(template, expr->operands) && !captures_operand(template, expr->operands))
        sql = expand(printer, template, expr->aggregation, operands);
    else if (!expr->aggregation)
        sql = expand_named(printer, template, expr, operands);
    else if (!printer->refused)
        printer->refused = expr;
    return print_as(printer->build, sql, expr->type);
}
