/* AND, OR and CASE. */
#include "sql/query/expr/expr.h"

const Expr *expr_connect(Build *build, const char *op, Exprs conditions)
{
    if (!exprs_exist(conditions))
        return NULL;
    const Expr **parts = build_new(build, const Expr *, conditions.count);
    for (size_t i = 0; i < conditions.count; i++)
        if (!(parts[i] = expr_condition(build, conditions.at[i])))
            return NULL;
    if (conditions.count == 1)
        return parts[0];
    return expr_with_text(build, EXPR_CONNECT, op, SIMPLE_TYPE(TYPE_BOOLEAN),
                          (Exprs){parts, conditions.count});
}

static bool is_result(Exprs branches, size_t index)
{
    return index % 2 || index + 1 == branches.count;
}

const Expr *expr_case(Build *build, Exprs branches)
{
    if (!exprs_exist(branches))
        return NULL;
    const Expr **results = build_new(build, const Expr *, branches.count);
    size_t count = 0;
    for (size_t i = 0; i < branches.count; i++)
        if (is_result(branches, i))
            results[count++] = branches.at[i];
    DataType type;
    if (!expr_common_type(build, MEET_IN_RESULT, (Exprs){results, count}, &type))
        return NULL;
    const Expr **parts = build_new(build, const Expr *, branches.count);
    for (size_t i = 0; i < branches.count; i++) {
        parts[i] = is_result(branches, i) ? expr_cast(build, branches.at[i], type)
                                          : expr_condition(build, branches.at[i]);
        if (!parts[i])
            return NULL;
    }
    return expr_new(build, EXPR_CASE, type, (Exprs){parts, branches.count});
}
