/* Intervals, and arithmetic on them and on dates and timestamps. */
#include <string.h>

#include "base/error.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"

#define SECOND_DIGITS 18
#define SECOND_SCALE 6

static const struct {
    const char *name;
    TypeKind kind;
    int64_t size; /* in months or microseconds; 0 if the amount is text with several fields */
} units[] = {
    {"YEAR", TYPE_INTERVAL_YEAR_MONTH, 12},
    {"MONTH", TYPE_INTERVAL_YEAR_MONTH, 1},
    {"WEEK", TYPE_INTERVAL_DAY_TIME, 7 * G_TIME_SPAN_DAY},
    {"DAY", TYPE_INTERVAL_DAY_TIME, G_TIME_SPAN_DAY},
    {"HOUR", TYPE_INTERVAL_DAY_TIME, G_TIME_SPAN_HOUR},
    {"MINUTE", TYPE_INTERVAL_DAY_TIME, G_TIME_SPAN_MINUTE},
    {"SECOND", TYPE_INTERVAL_DAY_TIME, G_TIME_SPAN_SECOND},
    {"MILLISECOND", TYPE_INTERVAL_DAY_TIME, G_TIME_SPAN_MILLISECOND},
    {"MICROSECOND", TYPE_INTERVAL_DAY_TIME, 1},
    {"YEAR TO MONTH", TYPE_INTERVAL_YEAR_MONTH, 0},
    {"DAY TO SECOND", TYPE_INTERVAL_DAY_TIME, 0},
};

static const Expr *count_units(Build *build, const Expr *amount, size_t unit)
{
    bool is_seconds = units[unit].size == G_TIME_SPAN_SECOND;
    DataType count_type =
        is_seconds ? type_decimal(SECOND_DIGITS, SECOND_SCALE) : SIMPLE_TYPE(TYPE_BIGINT);
    bool is_countable = datatype_is_integer(amount->type) || datatype_is_text(amount->type) ||
                        amount->type.kind == TYPE_VOID ||
                        (is_seconds && amount->type.kind == TYPE_DECIMAL);
    const Expr *count = is_countable ? expr_cast(build, amount, count_type) : NULL;
    if (amount->literal && count)
        count = is_seconds ? (count->kind == EXPR_NULL ? NULL : count)
                           : literal_fit(build, amount, count_type);
    if (!count) {
        error_set(build->error, ERR_INVALID, "INTERVAL ... %s takes a %snumber", units[unit].name,
                  is_seconds ? "" : "whole ");
        return NULL;
    }
    return expr_new(build, EXPR_INTERVAL, SIMPLE_TYPE(units[unit].kind),
                    EXPRS(count, expr_digits(build, units[unit].size)));
}

const Expr *expr_interval(Build *build, const Expr *amount, const char *unit)
{
    if (!amount)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit, units[i].name) != 0)
            continue;
        if (units[i].size)
            return count_units(build, amount, i);
        DataType type = SIMPLE_TYPE(units[i].kind);
        return amount->literal ? expr_typed_literal(build, type, amount->literal)
                               : expr_cast(build, amount, type);
    }
    error_set(build->error, ERR_UNSUPPORTED, "an interval of %s is not supported", unit);
    return NULL;
}

static const Expr *apply(Build *build, const char *op, const Expr *left, const Expr *right,
                         DataType type)
{
    return expr_with_text(build, EXPR_SHIFT, op, type, EXPRS(left, right));
}

/* Impala reads a string as a timestamp here. */
static bool is_moment(DataType type)
{
    return datatype_is_time(type) || datatype_is_text(type) || type.kind == TYPE_VOID;
}

const Expr *temporal_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    DataType timestamp = SIMPLE_TYPE(TYPE_TIMESTAMP);
    DataType a = left->type;
    DataType b = right->type;
    if (datatype_is_interval(a) && (b.kind == a.kind || b.kind == TYPE_VOID))
        return apply(build, op, left, expr_cast(build, right, a), a);
    if (*op == '+' && datatype_is_interval(a) && is_moment(b))
        return temporal_binary(build, op, right, left);
    if (a.kind == TYPE_DATE && (b.kind == TYPE_INTERVAL_YEAR_MONTH || b.kind == TYPE_INT))
        return apply(build, op, left, right, a);
    if (is_moment(a) && datatype_is_interval(b))
        return apply(build, op, expr_cast(build, left, timestamp), right, timestamp);
    if (*op == '-' && is_moment(a) && is_moment(b))
        return expr_new(
            build, EXPR_ELAPSED, SIMPLE_TYPE(TYPE_INTERVAL_DAY_TIME),
            EXPRS(expr_cast(build, left, timestamp), expr_cast(build, right, timestamp)));
    operator_refuse(build, op, left, right);
    if (datatype_is_number(a) || datatype_is_number(b))
        error_hint(build->error, "Use an INTERVAL, or date_add.");
    return NULL;
}
