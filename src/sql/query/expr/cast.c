/* CAST and Hive's unasked conversions. The hive_* functions are in exec/worker/udf/. */
#include <string.h>

#include "base/error.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/members.h"
#include "sql/query/expr/type.h"

/* Up to here a decimal's units are exact in a double, so the engine's division rounds once. */
#define EXACT_DOUBLE_DIGITS 15
/* Below this Java writes a float with the fewest digits, as the engine does more quickly. */
#define SHORTEST_FLOATS_END (1 << 24)

static const char *native(Build *build, const char *sql, DataType type)
{
    return build_text(build, "CAST(%s AS %s)", sql, expr_engine_type(build, type));
}

static const char *simple_name(Build *build, DataType type)
{
    return type.kind == TYPE_DECIMAL ? "decimal" : expr_type_name(build, type);
}

static const char *text_of(Build *build, DataType from, const char *sql)
{
    if (datatype_is_text(from))
        return sql;
    if (datatype_is_integer(from))
        return native(build, sql, SIMPLE_TYPE(TYPE_STRING));
    return build_text(build, "hive_%s_text(%s)", simple_name(build, from), sql);
}

static const char *to_text(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    const char *sql = text_of(build, from, value->sql);
    bool fits = datatype_is_text(from) && from.precision && from.precision <= type.precision;
    if (type.precision && !fits)
        sql = build_text(build, "\"left\"(%s, %d)", sql, type.precision);
    if (type.kind == TYPE_CHAR && !(fits && from.kind == TYPE_CHAR))
        sql = build_text(build, "rtrim(%s, ' ')", sql);
    return sql;
}

/* Java keeps the low bits of a BIGINT. */
static const char *narrow(Build *build, const char *sql, DataType type)
{
    return type.kind == TYPE_BIGINT
               ? sql
               : build_text(build, "hive_wrap_%s(%s)", simple_name(build, type), sql);
}

static const char *to_integer(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    if (from.kind <= TYPE_BIGINT)
        return from.kind < type.kind ? native(build, value->sql, type)
                                     : narrow(build, value->sql, type);
    if (datatype_is_real(from) && type.kind >= TYPE_INT)
        return build_text(build, "hive_double_to_%s(%s)", simple_name(build, type), value->sql);
    if (datatype_is_real(from))
        return narrow(build, build_text(build, "hive_double_to_int(%s)", value->sql), type);
    return build_text(build, "TRY_CAST(hive_%s_to_bigint(%s) AS %s)",
                      from.kind == TYPE_DECIMAL ? "decimal" : "text", value->sql,
                      expr_engine_type(build, type));
}

static const char *to_real(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    const char *source = NULL;
    if (datatype_is_text(from))
        source = "text";
    else if (from.kind == TYPE_DOUBLE ||
             (from.kind == TYPE_DECIMAL &&
              (type.kind == TYPE_FLOAT || from.precision > EXACT_DOUBLE_DIGITS)))
        source = simple_name(build, from);
    return source ? build_text(build, "hive_%s_to_%s(%s)", source, simple_name(build, type),
                               value->sql)
                  : native(build, value->sql, type);
}

static const char *to_decimal(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    DataType held = type_as_decimal(from);
    if (type_is_exact(from) && held.scale <= type.scale &&
        held.precision - held.scale <= type.precision - type.scale)
        return native(build, value->sql, type);
    const char *sql = from.kind == TYPE_BOOLEAN ? native(build, value->sql, SIMPLE_TYPE(TYPE_INT))
                      : datatype_is_real(from)  ? text_of(build, from, value->sql)
                                                : value->sql;
    return build_text(build, "hive_decimal_%d_%d_cast(%s)", type.precision, type.scale, sql);
}

/* A CHAR is held without its padding. */
static const Expr *pad(Build *build, const Expr *value, DataType type)
{
    if (type.kind == TYPE_CHAR)
        return expr_new(build, type,
                        build_text(build, "rpad(%s, %d, ' ')", value->sql, type.precision),
                        EXPRS(value));
    return type_holds(type, TYPE_CHAR) ? members_convert(build, value, type, pad) : value;
}

static const char *primitive_sql(Build *build, const Expr *value, DataType type)
{
    if (datatype_is_text(type))
        return to_text(build, value, type);
    if (datatype_is_integer(type))
        return to_integer(build, value, type);
    if (datatype_is_real(type))
        return to_real(build, value, type);
    if (type.kind == TYPE_DECIMAL)
        return to_decimal(build, value, type);
    if (type.kind == TYPE_BINARY)
        return build_text(build, "encode(%s)", pad(build, value, value->type)->sql);
    if (datatype_is_text(value->type) && type.kind == TYPE_TIMESTAMP && build->in_time_travel)
        return build_text(build, "hive_text_to_local(%s)", value->sql);
    if (datatype_is_text(value->type))
        return build_text(build, "hive_text_to_%s(%s)", simple_name(build, type), value->sql);
    return native(build, value->sql, type);
}

static bool has_cast(DataType from, DataType to)
{
    bool from_number = datatype_is_number(from) || from.kind == TYPE_BOOLEAN;
    bool to_number = datatype_is_number(to) || to.kind == TYPE_BOOLEAN;
    if (datatype_is_nested(from) || datatype_is_nested(to) || to.kind == TYPE_VOID)
        return false;
    return datatype_is_text(from) || datatype_is_text(to) || (from_number && to_number) ||
           (datatype_is_time(from) && datatype_is_time(to));
}

static const Expr *refuse(Build *build, DataType from, DataType to)
{
    error_set(build->error, ERR_INVALID, "%s cannot be cast to %s", expr_type_name(build, from),
              expr_type_name(build, to));
    if (datatype_is_time(from) && datatype_is_number(to))
        error_hint(build->error, "Use unix_timestamp.");
    if (datatype_is_number(from) && datatype_is_time(to))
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
    bool is_nested = have_one_shape(from, type);
    if (from.kind != TYPE_VOID && !is_nested && !has_cast(from, type))
        return refuse(build, from, type);
    if (value->is_null)
        return expr_null(build, type);
    /* The operand stays, as it may be the aggregate that makes the query give one row. */
    if (from.kind == TYPE_VOID)
        return expr_new(build, type,
                        build_text(build, "(CASE WHEN %s IS NULL THEN %s END)", value->sql,
                                   expr_null(build, type)->sql),
                        EXPRS(value));
    const Expr *literal = literal_cast(build, value, type);
    if (literal)
        return literal;
    return is_nested ? members_convert(build, value, type, expr_cast)
                     : expr_new(build, type, primitive_sql(build, value, type), EXPRS(value));
}

const Expr *expr_wrap(Build *build, const char *sql, DataType type, Exprs operands)
{
    return expr_new(build, type,
                    narrow(build, build_text(build, "hive_wrap_bigint(%s)", sql), type), operands);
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

const char *expr_wire_sql(Build *build, DataType type, const char *sql)
{
    /* The wire has only doubles, and Hive sends the one nearest to the float's digits. */
    if (type.kind == TYPE_FLOAT)
        return build_text(build,
                          "CASE WHEN abs(%s) < %d THEN CAST(CAST(%s AS VARCHAR) AS DOUBLE) "
                          "ELSE hive_text_to_double(hive_float_text(%s)) END",
                          sql, SHORTEST_FLOATS_END, sql, sql);
    if (type_holds(type, TYPE_CHAR))
        return pad(build, expr_column(build, type, sql), type)->sql;
    if (type.kind == TYPE_VOID)
        return native(build, sql, SIMPLE_TYPE(TYPE_STRING));
    bool goes_as_text =
        type.kind == TYPE_DECIMAL || datatype_is_time(type) || datatype_is_interval(type);
    return goes_as_text ? text_of(build, type, sql) : sql;
}

const Expr *expr_condition(Build *build, const Expr *value)
{
    if (!value || value->type.kind == TYPE_BOOLEAN || value->type.kind == TYPE_VOID)
        return expr_cast(build, value, SIMPLE_TYPE(TYPE_BOOLEAN));
    error_set(build->error, ERR_INVALID, "a condition must be boolean, not %s",
              expr_type_name(build, value->type));
    return NULL;
}
