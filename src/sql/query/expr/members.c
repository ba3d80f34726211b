#include "sql/query/expr/members.h"

#include "sql/query/expr/type.h"

const Expr *members_convert(Build *build, const Expr *value, DataType type, MemberRule *rule)
{
    g_autoptr(GPtrArray) sources = datatype_members(value->type);
    g_autoptr(GPtrArray) targets = datatype_members(type);
    bool is_array = type.kind == TYPE_ARRAY;
    const Expr *each =
        expr_variable(build, is_array ? ((Column *)sources->pdata[0])->type : value->type);
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_ptr_array_add(operands, (Expr *)value);
    g_ptr_array_add(operands, (Expr *)each);
    for (guint i = 0; i < sources->len; i++) {
        const Expr *member = is_array
                                 ? each
                                 : expr_with_text(build, EXPR_MEMBER, type_member_name(sources, i),
                                                  ((Column *)sources->pdata[i])->type, EXPRS(each));
        if (!(member = rule(build, member, ((Column *)targets->pdata[i])->type)))
            return NULL;
        g_ptr_array_add(operands, (Expr *)member);
    }
    return expr_new(build, EXPR_REBUILD, type, exprs_of(operands));
}
