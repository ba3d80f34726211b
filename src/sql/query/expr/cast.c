/* CAST and Hive's unasked conversions. */
#include "base/error.h"
#include "sql/query/expr/impala.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/members.h"
#include "sql/query/expr/type.h"

/* A CHAR is held without its padding. */
static const Expr *pad(Build *build, const Expr *value, DataType type)
{
    if (type.kind == TYPE_CHAR)
        return expr_new(build, EXPR_PAD, type, EXPRS(value));
    return type_holds(type, TYPE_CHAR) ? members_convert(build, value, type, pad) : value;
}

const Expr *expr_pad(Build *build, const Expr *value)
{
    return pad(build, value, value->type);
}

/* Whether text needs neither cutting nor trimming. */
static bool is_relabelling(DataType from, DataType to)
{
    return datatype_is_text(from) && datatype_is_text(to) &&
           (!to.precision || type_fits_length(from, to)) &&
           (to.kind != TYPE_CHAR || from.kind == TYPE_CHAR);
}

static const Expr *cast_primitive(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    if (is_relabelling(from, type))
        return expr_new(build, EXPR_RELABEL, type, EXPRS(value));
    if (datatype_is_text(from) && type.kind == TYPE_TIMESTAMP && build->in_time_travel)
        return expr_new(build, EXPR_STATED_TIME, type, EXPRS(value));
    /* A decimal always counts seconds. */
    if (from.kind <= TYPE_BIGINT && type.kind == TYPE_TIMESTAMP &&
        build->facts.manner.integer_seconds)
        value = expr_cast(build, value, type_as_decimal(from));
    return expr_new(build, EXPR_CAST, type,
                    EXPRS(type.kind == TYPE_BINARY ? expr_pad(build, value) : value));
}

static bool mixes_time_and_number(DataType from, DataType to)
{
    return (datatype_is_time(from) && datatype_is_number(to)) ||
           (datatype_is_number(from) && to.kind == TYPE_TIMESTAMP);
}

static bool has_cast(const Build *build, DataType from, DataType to)
{
    if (datatype_is_nested(from) || datatype_is_nested(to) || to.kind == TYPE_VOID ||
        (mixes_time_and_number(from, to) && build->facts.manner.strict_timestamps))
        return false;
    if (datatype_is_text(from) || datatype_is_text(to))
        return true;
    if (from.kind == TYPE_DATE && type_is_numeric(to))
        return build->facts.manner.dialect == DIALECT_HIVE;
    return to.kind == TYPE_DATE ? datatype_is_time(from)
                                : (type_is_numeric(from) || datatype_is_time(from)) &&
                                      (type_is_numeric(to) || to.kind == TYPE_TIMESTAMP);
}

static const Expr *refuse(Build *build, DataType from, DataType to)
{
    error_set(build->error, ERR_INVALID, "%s cannot be cast to %s", expr_type_name(build, from),
              expr_type_name(build, to));
    if (mixes_time_and_number(from, to) && build->facts.manner.strict_timestamps)
        error_hint(build->error, "SET hive.strict.timestamp.conversion=false allows it.");
    else if (datatype_is_number(from) && to.kind == TYPE_DATE)
        error_hint(build->error, "Use from_unixtime.");
    return NULL;
}

static bool have_one_shape(DataType from, DataType to)
{
    if (!datatype_is_nested(to) || from.kind != to.kind)
        return false;
    g_autoptr(GPtrArray) sources = datatype_members(from);
    g_autoptr(GPtrArray) targets = datatype_members(to);
    return sources->len == targets->len;
}

const Expr *expr_cast(Build *build, const Expr *value, DataType type)
{
    if (!value || datatype_equal(value->type, type))
        return value;
    DataType from = value->type;
    if (impala_rules(build) && impala_casts(from, type))
        return impala_cast(build, value, type);
    bool is_nested = have_one_shape(from, type);
    if (from.kind != TYPE_VOID && !is_nested && !has_cast(build, from, type))
        return refuse(build, from, type);
    if (value->kind == EXPR_NULL)
        return expr_null(build, type);
    /* The operand stays, as it may be the aggregate that makes the query give one row. */
    if (from.kind == TYPE_VOID)
        return expr_new(build, EXPR_CAST, type, EXPRS(value));
    const Expr *literal = literal_cast(build, value, type);
    if (literal)
        return literal;
    return is_nested ? members_convert(build, value, type, expr_cast)
                     : cast_primitive(build, value, type);
}

/* A decimal stands between BIGINT and FLOAT. */
static int number_rank(DataType type)
{
    return type.kind == TYPE_DECIMAL ? 2 * TYPE_BIGINT + 1 : 2 * (int)type.kind;
}

static bool all_members_convert(DataType from, DataType to)
{
    g_autoptr(GPtrArray) sources = datatype_members(from);
    g_autoptr(GPtrArray) targets = datatype_members(to);
    bool all = from.kind == to.kind && sources->len == targets->len;
    for (guint i = 0; all && i < sources->len; i++)
        all =
            expr_converts(((Column *)sources->pdata[i])->type, ((Column *)targets->pdata[i])->type);
    return all;
}

bool expr_converts(DataType from, DataType to)
{
    if (from.kind == TYPE_VOID)
        return true;
    if (datatype_is_nested(from))
        return all_members_convert(from, to);
    if (datatype_is_text(to))
        return datatype_is_text(from) || datatype_is_number(from) || datatype_is_time(from);
    if (datatype_is_number(from) && datatype_is_number(to))
        return number_rank(from) <= number_rank(to);
    return from.kind == to.kind || (datatype_is_text(from) && to.kind == TYPE_DOUBLE) ||
           (from.kind == TYPE_DATE && to.kind == TYPE_TIMESTAMP);
}

const Expr *expr_condition(Build *build, const Expr *value)
{
    if (!value || value->type.kind == TYPE_BOOLEAN || value->type.kind == TYPE_VOID)
        return expr_cast(build, value, SIMPLE_TYPE(TYPE_BOOLEAN));
    error_set(build->error, ERR_INVALID, "a condition must be boolean, not %s",
              expr_type_name(build, value->type));
    return NULL;
}
