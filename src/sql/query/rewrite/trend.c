#include "sql/query/rewrite/trend.h"

#include <string.h>

/* A statement is too short for a sum of such numbers to wrap around. */
#define MAX_MODEST_DIGITS 11

typedef enum { FALLS = -1, WANDERS, RISES } Direction;

static bool is_call_of(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && expr->text && g_ascii_strcasecmp(expr->text, name) == 0;
}

static bool is_sum(const Expr *expr)
{
    return expr->kind == EXPR_ARITHMETIC && expr->type.kind == TYPE_BIGINT &&
           (g_str_equal(expr->text, "+") || g_str_equal(expr->text, "-"));
}

static bool is_time(const Expr *expr)
{
    return expr->type.kind == TYPE_TIMESTAMP || expr->type.kind == TYPE_DATE;
}

static bool is_seconds_of_time(const Expr *expr)
{
    return (is_call_of(expr, "unix_timestamp") || is_call_of(expr, "to_unix_timestamp")) &&
           expr->operands.count && is_time(expr->operands.at[0]);
}

static bool is_modest(const Expr *number)
{
    const Expr *const *operands = number->operands.at;
    if (number->literal)
        return strlen(number->literal) <= MAX_MODEST_DIGITS;
    if (number->kind == EXPR_CAST || number->kind == EXPR_EXACT_CAST)
        return operands[0]->type.kind == TYPE_INT;
    if (number->type.kind == TYPE_INT)
        return true;
    if (is_sum(number))
        return is_modest(operands[0]) && is_modest(operands[1]);
    return is_call_of(number, "unix_timestamp");
}

static Direction direction_of(const Expr *expr);

/* Of a sum or a difference of which one side is constant. */
static Direction direction_of_pair(const Expr *expr, bool subtracts)
{
    const Expr *left = expr->operands.at[0], *right = expr->operands.at[1];
    const Expr *constant = right->is_constant ? right : left;
    if (!constant->is_constant || (is_sum(expr) && !is_modest(constant)))
        return WANDERS;
    return constant == right ? direction_of(left) : (subtracts ? -1 : 1) * direction_of(right);
}

static Direction direction_of(const Expr *expr)
{
    const Expr *const *operands = expr->operands.at;
    if (expr->kind == EXPR_COLUMN)
        return expr->type.kind == TYPE_TIMESTAMP ? RISES : WANDERS;
    if (expr->kind == EXPR_CAST || expr->kind == EXPR_EXACT_CAST)
        return is_time(operands[0]) && (is_time(expr) || (expr->type.kind == TYPE_BIGINT &&
                                                          operands[0]->type.kind == TYPE_TIMESTAMP))
                   ? direction_of(operands[0])
                   : WANDERS;
    if (is_seconds_of_time(expr) || is_call_of(expr, "to_date"))
        return direction_of(operands[0]);
    /* A month more can put a late hour of the 30th after an early one of the 31st. */
    if (is_sum(expr) ||
        (expr->kind == EXPR_SHIFT && operands[1]->type.kind == TYPE_INTERVAL_DAY_TIME))
        return direction_of_pair(expr, g_str_equal(expr->text, "-"));
    return expr->kind == EXPR_ELAPSED ? direction_of_pair(expr, true) : WANDERS;
}

static Trend bounds_of(const Expr *condition)
{
    const Expr *const *operands = condition->operands.at;
    if (condition->kind == EXPR_BETWEEN && operands[1]->is_constant && operands[2]->is_constant)
        return (Trend){operands[0], .least = operands[1], .most = operands[2]};
    if (condition->kind != EXPR_COMPARE || g_str_equal(condition->text, "<>") ||
        operands[0]->is_constant == operands[1]->is_constant)
        return (Trend){0};
    bool is_mirrored = operands[0]->is_constant;
    const Expr *bound = operands[!is_mirrored];
    char sign = condition->text[0];
    return (Trend){operands[is_mirrored], .least = sign == (is_mirrored ? '>' : '<') ? NULL : bound,
                   .most = sign == (is_mirrored ? '<' : '>') ? NULL : bound};
}

Trend trend_of(const Expr *condition)
{
    Trend trend = bounds_of(condition);
    Direction direction = trend.measure ? direction_of(trend.measure) : WANDERS;
    trend.falls = direction == FALLS;
    return direction == WANDERS ? (Trend){0} : trend;
}
