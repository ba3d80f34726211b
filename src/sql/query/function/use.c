#include "sql/query/function/use.h"

#include <string.h>

const Expr *use_refuse(const Use *use, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *fault = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(use->build->error, code, "%s %s", use->call->name, fault);
    return NULL;
}

const Expr *use_refuse_random(const Use *use)
{
    return use_refuse(use, ERR_UNSUPPORTED,
                      "is not supported on this random value: select the value in a subquery");
}

static const Expr *as_written(const Use *use, size_t index)
{
    return index < use->call->arguments.count ? use->call->arguments.at[index] : use->at[index];
}

const char *use_literal(const Use *use, size_t index)
{
    return index < use->count ? as_written(use, index)->literal : NULL;
}

bool use_literal_integer(const Use *use, size_t index, int *value)
{
    return index < use->count && expr_written_integer(as_written(use, index), value);
}

const Expr *use_string(const Use *use, const char *value)
{
    return expr_literal(use->build, SIMPLE_TYPE(TYPE_STRING), value);
}

const Expr *use_integer(const Use *use, int value)
{
    g_autofree char *text = g_strdup_printf("%d", value);
    return expr_literal(use->build, SIMPLE_TYPE(TYPE_INT), text);
}

DataType use_result(const Use *use)
{
    const char *result = use->function->result;
    if (strcmp(result, "same") == 0)
        return use->at[0]->type;
    if (strcmp(result, "T") == 0)
        return use->at[use->count - 1]->type;
    if (strcmp(result, "element") == 0)
        return expr_member_type(use->build, use->at[0]->type, 0);
    DataType type;
    if (!datatype_parse(result, &type, NULL))
        g_error("the result of %s is not a type", use->call->name);
    return type;
}

static Expr *call_of(Build *build, const Function *function, const char *name, DataType type,
                     Exprs operands)
{
    Expr *call = expr_with_text(build, EXPR_CALL, name, type, operands);
    if (!call || !build_check(build))
        return NULL;
    call->function = function;
    return call;
}

static const Expr *aggregate_of(const Use *use, const Function *function, DataType type,
                                Exprs operands)
{
    const Call *call = use->call;
    Expr *result = call_of(use->build, function, call->name, type, operands);
    if (!result)
        return NULL;
    Aggregation aggregation = {call->distinct, call->ignore_nulls, call->descending, call->filter,
                               call->over};
    result->aggregation = build_copy(use->build, aggregation);
    result->is_constant = false;
    return result;
}

const Expr *use_with(const Use *use, DataType type, Exprs operands)
{
    FunctionKind kind = function_kind(use->call->name);
    return kind == FUNCTION_AGGREGATE || kind == FUNCTION_WINDOW
               ? aggregate_of(use, use->function, type, operands)
               : call_of(use->build, use->function, use->call->name, type, operands);
}

const Expr *use_as(const Use *use, DataType type)
{
    return use_with(use, type, USE_ARGUMENTS(use));
}

const Expr *use_plainly(const Use *use)
{
    return use_as(use, use_result(use));
}

const Expr *use_helper(Build *build, Helper helper, DataType type, Exprs operands)
{
    return call_of(build, helper_function(helper), NULL, type, operands);
}

const Expr *use_aggregate(const Use *use, Helper helper, DataType type, Exprs operands)
{
    return aggregate_of(use, helper_function(helper), type, operands);
}

bool use_unite(const Use *use, Meeting meeting, size_t first, size_t step, Exprs *united)
{
    const Expr **values = build_new(use->build, const Expr *, use->count + 1);
    size_t count = 0;
    for (size_t i = first; i < use->count; i += step)
        values[count++] = use->at[i];
    *united = (Exprs){values, count};
    DataType type;
    if (!expr_common_type(use->build, meeting, *united, &type))
        return false;
    if (type.kind == TYPE_VOID)
        type = SIMPLE_TYPE(TYPE_STRING);
    for (size_t i = 0; i < count; i++)
        if (!(values[i] = expr_cast(use->build, values[i], type)))
            return false;
    return true;
}
