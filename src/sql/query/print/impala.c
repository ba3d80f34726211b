#include "sql/query/print/impala.h"

#include "sql/query/print/cast.h"
#include "sql/query/print/expr.h"
#include "sql/query/print/type.h"

#define BIGINT SIMPLE_TYPE(TYPE_BIGINT)
#define DOUBLE SIMPLE_TYPE(TYPE_DOUBLE)

static const char *strictly(Build *build, const char *operation, DataType type, const char *sql)
{
    return build_text(build, "hive_decimal_%d_%d_strict_%s(%s)", type.precision, type.scale,
                      operation, sql);
}

static const char *to_text(Build *build, const char *sql, DataType from, DataType to)
{
    if (from.kind == TYPE_BOOLEAN)
        return print_as(build, print_as(build, sql, BIGINT), to);
    /* The padding counts bytes, in any mode. */
    if (from.kind == TYPE_CHAR && to.kind == TYPE_STRING)
        return build_text(build, "impala_fill(%s, %d)", sql, from.precision);
    if (!datatype_is_text(from))
        return build_text(build, "impala_%s_text(%s)", expr_type_name(build, from), sql);
    return build_text(build, to.kind == TYPE_CHAR ? "rtrim(%s, ' ')" : "%s",
                      build_text(build, "impala_substr(%s, 1, %d, false)", sql, to.precision));
}

static const char *from_text(Build *build, const char *sql, DataType to)
{
    if (datatype_is_integer(to))
        return build_text(build, "TRY_CAST(impala_text_to_bigint(%s) AS %s)", sql,
                          print_type(build, to));
    return build_text(build, "impala_text_to_%s(%s)", expr_type_name(build, to), sql);
}

/* A number counts the seconds since 1970, on the clocks of the zone that the node names. */
static const char *to_time(Build *build, const char *sql, DataType from, DataType to,
                           const char *zone)
{
    if (from.kind == to.kind)
        return build_text(build, "impala_%s(%s)", expr_type_name(build, to), sql);
    if (from.kind != TYPE_DECIMAL)
        return build_text(build, "impala_time_of_seconds(%s, '%s')", print_as(build, sql, DOUBLE),
                          zone);
    return build_text(build, "impala_time_of_decimal(CAST(%s AS VARCHAR), '%s')", sql, zone);
}

static const char *from_time(Build *build, const char *sql, DataType to, const char *zone)
{
    if (datatype_is_real(to))
        return print_as(build, build_text(build, "epoch(hive_to_instant(%s, '%s'))", sql, zone),
                        to);
    sql = build_text(build, "impala_seconds(%s, '%s')", sql, zone);
    return to.kind == TYPE_BIGINT ? sql : print_cast(build, sql, BIGINT, to);
}

const char *print_impala_cast(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    DataType from = expr->operands.at[0]->type, to = expr->type;
    const char *sql = operands.at[0];
    if (datatype_is_text(to))
        return to_text(build, sql, from, to);
    if (to.kind == TYPE_DECIMAL && datatype_is_real(from))
        sql = build_text(build, "impala_real_digits(%s, %d)", sql, to.scale);
    if (to.kind == TYPE_DECIMAL)
        return strictly(build, "cast", to, sql);
    if (datatype_is_text(from))
        return from_text(build, sql, to);
    if (datatype_is_time(to))
        return to_time(build, sql, from, to, expr->text);
    if (from.kind == TYPE_TIMESTAMP)
        return from_time(build, sql, to, expr->text);
    /* The engine rounds a decimal as Impala does, and fails on what does not fit. */
    return print_as(build,
                    datatype_is_real(from) && datatype_is_integer(to)
                        ? build_text(build, "trunc(%s)", sql)
                        : sql,
                    to);
}

const char *print_impala_arithmetic(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    const char *both = texts_join(build, operands, ", ");
    return expr->type.kind == TYPE_DECIMAL
               ? strictly(build, print_operation_name(*expr->text), expr->type, both)
               : build_text(build, "impala_divide(%s)", both);
}

const char *print_impala_for_wire(Build *build, DataType type, const char *sql)
{
    if (type.kind == TYPE_FLOAT)
        return print_as(build, sql, DOUBLE);
    return type.kind == TYPE_TIMESTAMP || type.kind == TYPE_CHAR
               ? to_text(build, sql, type, SIMPLE_TYPE(TYPE_STRING))
               : print_for_wire(build, type, sql);
}
