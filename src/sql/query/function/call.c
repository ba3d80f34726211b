#include "sql/query/function/call.h"

#include <string.h>

#include "sql/query/function/absent.h"
#include "sql/query/function/signature.h"
#include "sql/query/function/use.h"

#define MAX_ARGUMENTS 1000
#define MAX_TYPES_SHOWN 8

FunctionKind function_kind(const char *name)
{
    const Overloads *overloads = g_hash_table_lookup(function_index(DIALECT_HIVE), name);
    return overloads ? overloads->kind : FUNCTION_UNKNOWN;
}

static const Expr *refuse_arguments(const Use *use, const GPtrArray *rows)
{
    Exprs given = use->call->arguments;
    g_autoptr(GString) types = g_string_new(NULL);
    for (size_t i = 0; i < MIN(given.count, MAX_TYPES_SHOWN); i++) {
        g_autofree char *type = datatype_format(given.at[i]->type);
        g_string_append_printf(types, "%s%s", i ? ", " : "", type);
    }
    g_autoptr(GString) forms = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *form = signature_format(((const Function *)rows->pdata[i])->parameters);
        g_string_append_printf(forms, "%s(%s)", i ? " or " : "", form);
    }
    return use_refuse(use, ERR_INVALID, "is not supported with the arguments (%s%s): it takes %s",
                      types->str, given.count > MAX_TYPES_SHOWN ? ", ..." : "", forms->str);
}

static const Function *nearest_row(const GPtrArray *rows, Exprs arguments)
{
    const Function *nearest = NULL;
    int least = SIGNATURE_MISFIT;
    for (guint i = 0; i < rows->len && least; i++) {
        const Function *row = rows->pdata[i];
        int distance = signature_distance(row->parameters, arguments);
        if (distance < least) {
            nearest = row;
            least = distance;
        }
    }
    return nearest;
}

/* The clause of the call that its function cannot have, or NULL. */
static const char *stray_clause(const Call *call, FunctionKind kind)
{
    static const char *const ordered[] = {"percentile_cont", "percentile_disc", NULL};
    static const char *const skipping[] = {"first_value", "last_value", "lead", "lag", NULL};
    if (call->distinct && kind != FUNCTION_AGGREGATE)
        return "DISTINCT";
    if (call->filter && kind != FUNCTION_AGGREGATE)
        return "FILTER";
    if (call->over && kind != FUNCTION_AGGREGATE && kind != FUNCTION_WINDOW)
        return "OVER";
    if (call->within_group.count && !g_strv_contains(ordered, call->name))
        return "WITHIN GROUP";
    if (call->ignore_nulls && !g_strv_contains(skipping, call->name))
        return "IGNORE NULLS";
    return NULL;
}

/* A name that is harmless in Hive need not be so in Impala. */
static const Expr *as_fallible(Build *build, const Expr *call)
{
    if (!call || call->kind != EXPR_CALL || call->is_constant || !call->function->sql ||
        !strstr(call->function->sql, "impala_"))
        return call;
    Expr *marked = build_copy(build, *call);
    marked->may_fail = true;
    return marked;
}

static const Expr *bind_call(Build *build, const Call *call, SqlDialect dialect, bool wants_rows)
{
    if (!exprs_exist(call->arguments) || !exprs_exist(call->within_group))
        return NULL;
    const Overloads *overloads = g_hash_table_lookup(function_index(dialect), call->name);
    if (!overloads) {
        absent_refuse(call->name, build->error);
        return NULL;
    }
    Use use = {.build = build, .call = call};
    if (wants_rows != (overloads->kind == FUNCTION_GENERATOR))
        return use_refuse(&use, ERR_INVALID, "%s",
                          wants_rows ? "does not give rows"
                                     : "gives rows, so it must stand alone in SELECT, or in "
                                       "LATERAL VIEW");
    const char *clause = stray_clause(call, overloads->kind);
    if (clause)
        return use_refuse(&use, ERR_UNSUPPORTED, "is not supported with %s", clause);
    if (overloads->kind == FUNCTION_WINDOW && !call->over)
        return use_refuse(&use, ERR_INVALID, "needs OVER");
    if (call->arguments.count > MAX_ARGUMENTS)
        return use_refuse(&use, ERR_LIMIT, "takes at most %d arguments", MAX_ARGUMENTS);

    use.function = nearest_row(overloads->rows, call->arguments);
    if (!use.function)
        return refuse_arguments(&use, overloads->rows);
    if (!signature_bind(&use))
        return NULL;
    const Expr *result = use.function->typing ? use.function->typing(&use) : use_plainly(&use);
    return overloads->dialect == DIALECT_IMPALA ? as_fallible(build, result) : result;
}

const Expr *function_call(Build *build, const Call *call)
{
    return bind_call(build, call, build->facts.manner.dialect, false);
}

const Expr *function_call_as_hive(Build *build, const Call *call)
{
    return bind_call(build, call, DIALECT_HIVE, false);
}

const Expr *function_generate(Build *build, const Call *call)
{
    return bind_call(build, call, DIALECT_HIVE, true);
}
