#include "sql/query/function/template.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/print/template.h"

/* An operand that has no hole is not evaluated, so the tree must not say that it is read. */
static Exprs only_used(Build *build, const char *template, Exprs operands)
{
    if (strstr(template, "$*") || template_names_operands(template, operands))
        return operands;
    const Expr **used = build_new(build, const Expr *, operands.count);
    for (size_t i = 0; i < operands.count; i++)
        used[i] = strstr(template, (char[]){'$', (char)('1' + i), '\0'})
                      ? operands.at[i]
                      : expr_null(build, SIMPLE_TYPE(TYPE_VOID));
    return (Exprs){used, operands.count};
}

static Expr *fill(Build *build, DataType type, const char *template, Exprs operands)
{
    Expr *result = expr_with_text(build, EXPR_TEMPLATE, template, type, operands);
    if (!result || !build_check(build))
        return NULL;
    result->operands = only_used(build, template, result->operands);
    return result;
}

const Expr *template_fill(Build *build, DataType type, const char *template, Exprs operands)
{
    return fill(build, type, template, operands);
}

const Expr *template_aggregate(const Use *use, DataType type, const char *template, Exprs operands)
{
    const Call *call = use->call;
    if (exprs_exist(operands) && template_names_operands(template, operands)) {
        error_set(use->build->error, ERR_UNSUPPORTED,
                  "%s is not supported on a random value of this type: select it in a subquery",
                  call->name);
        return NULL;
    }
    Expr *result = fill(use->build, type, template, operands);
    if (!result)
        return NULL;
    Aggregation aggregation = {call->distinct, call->ignore_nulls, call->filter, call->over};
    result->aggregation = build_copy(use->build, aggregation);
    result->is_constant = false;
    return result;
}

const Expr *template_apply(const Use *use, DataType type, const char *template)
{
    FunctionKind kind = function_kind(use->call->name);
    if (kind == FUNCTION_AGGREGATE || kind == FUNCTION_WINDOW)
        return template_aggregate(use, type, template, USE_ARGUMENTS(use));
    return template_fill(use->build, type, template, USE_ARGUMENTS(use));
}
