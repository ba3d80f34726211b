#include "sql/query/function/impala.h"

#include <string.h>

#include "sql/query/expr/impala.h"
#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"
#include "sql/query/impala/time_pattern.h"
#include "sql/query/impala/units.h"

#define STRING SIMPLE_TYPE(TYPE_STRING)

const Expr *impala_with_operand(const Use *use, const Expr *last)
{
    const Expr **all = build_new(use->build, const Expr *, use->count + 1);
    memcpy(all, use->at, use->count * sizeof *all);
    all[use->count] = last;
    return use_with(use, use_result(use), (Exprs){all, use->count + 1});
}

static const Expr *truth(const Use *use, bool value)
{
    return expr_literal(use->build, SIMPLE_TYPE(TYPE_BOOLEAN), value ? "true" : "false");
}

const Expr *impala_type_name(const Use *use)
{
    DataType type = use->at[0]->type;
    g_autofree char *name =
        g_ascii_strup(type.kind == TYPE_VOID ? "boolean" : expr_type_name(use->build, type), -1);
    return use_string(use, name);
}

const Expr *impala_type_size(const Use *use)
{
    DataType type = type_as_decimal(use->at[0]->type);
    return use_integer(use, g_str_equal(use->call->name, "scale") ? type.scale : type.precision);
}

/* The arguments from `first` on, in their common type, which is VOID if they all are. */
static bool unite(const Use *use, size_t first, Exprs *united)
{
    *united = (Exprs){use->at + first, use->count - first};
    for (size_t i = 0; i < united->count; i++)
        if (united->at[i]->type.kind != TYPE_VOID)
            return use_unite(use, MEET_IN_COMPARISON, first, 1, united);
    return true;
}

const Expr *impala_if(const Use *use)
{
    Exprs results;
    return unite(use, 1, &results)
               ? expr_case(use->build, EXPRS(use->at[0], results.at[0], results.at[1]))
               : NULL;
}

const Expr *impala_coalesce(const Use *use)
{
    Exprs values;
    return unite(use, 0, &values) ? use_with(use, values.at[0]->type, values) : NULL;
}

const Expr *impala_extreme(const Use *use)
{
    Exprs values;
    if (use->count == 1)
        return use->at[0];
    if (!use_unite(use, MEET_IN_COMPARISON, 0, 1, &values))
        return NULL;
    return datatype_is_real(values.at[0]->type) ? use_with(use, values.at[0]->type, values)
                                                : function_call_as_hive(use->build, use->call);
}

const Expr *impala_min(const Use *use)
{
    DataType type = use->at[0]->type;
    return datatype_is_real(type) ? use_as(use, type)
                                  : function_call_as_hive(use->build, use->call);
}

const Expr *impala_mask(const Use *use)
{
    Build *build = use->build;
    const Expr **given = build_keep(build, g_memdup2(use->at, use->count * sizeof *given));
    bool is_text = datatype_is_text(given[0]->type);
    if (is_text || datatype_is_integer(given[0]->type))
        given[0] = expr_cast(build, given[0], is_text ? STRING : SIMPLE_TYPE(TYPE_BIGINT));
    if (is_text && !build->facts.manner.utf8_mode && use->function->sql)
        given[0] = use_with(use, STRING, EXPRS(given[0]));
    return function_call_as_hive(
        build, &(Call){.name = use->call->name, .arguments = {given, use->count}});
}

const Expr *impala_concat(const Use *use)
{
    return expr_new(use->build, EXPR_CONCAT, use_result(use), USE_ARGUMENTS(use));
}

/* Of a CHAR it leaves out the padding, which char_length counts. */
const Expr *impala_length(const Use *use)
{
    const Expr *given = use->call->arguments.at[0];
    bool is_bare = given->type.kind == TYPE_CHAR && g_str_equal(use->call->name, "length");
    return use_with(
        use, use_result(use),
        EXPRS(is_bare ? given : use->at[0], truth(use, use->build->facts.manner.utf8_mode)));
}

const Expr *impala_with_mode(const Use *use)
{
    return impala_with_operand(use, truth(use, use->build->facts.manner.utf8_mode));
}

const Expr *impala_with_zone(const Use *use)
{
    return impala_with_operand(use, use_string(use, impala_unix_zone(use->build)));
}

const Expr *impala_unix_now(const Use *use)
{
    const Expr *now = function_call(use->build, &(Call){.name = "now"});
    return use_with(use, use_result(use),
                    EXPRS(now, use_string(use, impala_unix_zone(use->build))));
}

const Expr *impala_with_pattern(const Use *use)
{
    const char *text = use_literal(use, 1);
    bool reads = use->at[0]->type.kind == TYPE_STRING;
    if (text && !impala_pattern_is_valid((Reader){text, text + strlen(text)}, reads))
        return use_refuse(
            use, ERR_INVALID,
            "cannot use the pattern '%.100s': Impala's has %sthe letters y, M, d, H, m, "
            "s and S",
            text, reads ? "a date, and only " : "only ");
    return impala_with_zone(use);
}

/* The unit is the first argument or the second, and the time is the other. */
static const Expr *with_unit(const Use *use, UnitList list)
{
    size_t place = use->at[1]->type.kind == TYPE_STRING;
    const Expr *time = use->at[!place];
    const char *name = use_literal(use, place);
    bool has_clock = time->type.kind == TYPE_TIMESTAMP;
    if (name && !impala_unit(list, name, strlen(name), has_clock))
        return use_refuse(use, ERR_INVALID, "is not supported with the unit '%.100s' on a %s", name,
                          expr_type_name(use->build, time->type));
    return use_with(use, use_result(use),
                    EXPRS(time, use->at[place], use_integer(use, list), truth(use, has_clock)));
}

const Expr *impala_trunc_time(const Use *use)
{
    return with_unit(use, UNITS_OF_TRUNC);
}

const Expr *impala_date_trunc(const Use *use)
{
    return with_unit(use, UNITS_OF_DATE_TRUNC);
}

const Expr *impala_extract(const Use *use)
{
    return with_unit(use, UNITS_OF_EXTRACT);
}

const Expr *impala_to_date(const Use *use)
{
    return expr_cast(use->build, expr_cast(use->build, use->at[0], SIMPLE_TYPE(TYPE_DATE)), STRING);
}

const Expr *impala_date_add(const Use *use)
{
    return expr_binary(use->build, strstr(use->call->name, "add") ? "+" : "-", use->at[0],
                       use->at[1]);
}
