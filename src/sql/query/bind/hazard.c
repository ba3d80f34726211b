#include "sql/query/bind/hazard.h"

#include <string.h>

#include "sql/query/bind/expansion.h"
#include "sql/query/text/word.h"

/* Each further one multiplies the time that a match can take. */
#define MAX_WILDCARDS 2
#define MAX_CONVERSIONS 3

/* Their result is no larger than their first argument. */
static const char *const harmless_functions[] = {
    "year",  "quarter", "month",     "day",     "dayofmonth", "dayofweek", "weekofyear",
    "hour",  "minute",  "second",    "to_date", "date_add",   "date_sub",  "datediff",
    "trunc", "substr",  "substring", "left",    "right",      "lower",     "upper",
    "lcase", "ucase",   "trim",      "ltrim",   "rtrim",      "length",    "abs",
    "floor", "ceil",    "pmod",      "isnull",  "isnotnull",  NULL,
};

/* Beside the harmless ones, these answer for any arguments. */
static const char *const infallible_functions[] = {
    "if",        "nvl",   "nullif", "greatest",     "least", "concat",
    "concat_ws", "md5",   "sha1",   "crc32",        "hash",  "mask",
    "mask_hash", "array", "struct", "named_struct", "size",  "array_contains",
    "count",     "min",   "max",    "row_number",   "rank",  "dense_rank",
    NULL,
};

static const char *const harmless_operators[] = {
    "OPERATOR_NOT", "OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL",
    "COMPARE_IN",   "COMPARE_NOT_IN",   NULL,
};

static bool reads_columns(const json_t *node)
{
    if (json_text_is(node, "class", "COLUMN_REF") || json_text_is(node, "class", "SUBQUERY"))
        return true;
    for (size_t i = 0; i < json_array_size(node); i++)
        if (reads_columns(json_array_get(node, i)))
            return true;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)node, key, member)
        if (reads_columns(member))
            return true;
    return false;
}

static bool is_plain_pattern(const Piece *pattern)
{
    size_t wildcards = 0;
    for (size_t i = 0; pattern && i < pattern->value_length; i++)
        wildcards += pattern->value[i] == '%';
    return pattern && wildcards <= MAX_WILDCARDS;
}

static bool is_listed(const char *const *list, const char *name)
{
    return name && g_strv_contains(list, name);
}

static bool is_harmless_call(const Binder *binder, const json_t *node)
{
    if (json_flag_of(node, "is_operator")) {
        const Piece *symbol = binder_piece(binder, node);
        return symbol &&
               (word_is(symbol, "+ - * / % div") ||
                (word_is(symbol + word_is(symbol, "not !"), "like") &&
                 is_plain_pattern(binder_literal(binder, parsed_at(node, "children", 1)))));
    }
    if (expansion_find(binder, parsed_name_of(node, "function_name")))
        return false;
    for (size_t i = 1; i < parsed_count(node, "children"); i++)
        if (reads_columns(parsed_at(node, "children", i)))
            return false;
    return is_listed(harmless_functions, parsed_name_of(node, "function_name"));
}

static bool is_harmless_step(const Binder *binder, const json_t *node)
{
    static const char *const classes[] = {"COMPARISON", "CONJUNCTION", "BETWEEN", "CAST", NULL};
    return json_text_is(node, "class", "FUNCTION")
               ? is_harmless_call(binder, node)
               : is_listed(classes, json_text_of(node, "class")) ||
                     is_listed(harmless_operators, json_text_of(node, "type"));
}

bool hazard_can_fail(const Binder *binder, const json_t *node, const Expr *value)
{
    if (value->may_fail)
        return true;
    if (value->is_constant || json_text_is(node, "class", "COLUMN_REF") ||
        json_text_is(node, "class", "CASE") || json_text_is(node, "type", "OPERATOR_COALESCE") ||
        json_text_is(node, "type", "STRUCT_EXTRACT"))
        return false;
    if (json_text_is(node, "class", "SUBQUERY"))
        return json_text_is(node, "subquery_type", "SCALAR");
    /* Numbers wrap around, but times overflow. */
    if (json_flag_of(node, "is_operator") && datatype_is_time(value->type))
        return true;
    const char *name = parsed_name_of(node, "function_name");
    if (is_listed((const char *const[]){"sum", "avg", NULL}, name))
        return value->type.kind == TYPE_DECIMAL && value->type.precision == DECIMAL_MAX_PRECISION;
    return !is_harmless_step(binder, node) && !is_listed(infallible_functions, name);
}

bool hazard_is_absent(const Binder *binder, const json_t *condition)
{
    static const char *const operands[] = {"left", "right", "input", "lower", "upper", "child"};
    if (!condition || json_text_is(condition, "class", "COLUMN_REF"))
        return true;
    if (!is_harmless_step(binder, condition))
        return !reads_columns(condition);
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        if (!hazard_is_absent(binder, parsed_child(condition, operands[i])))
            return false;
    for (size_t i = 0; i < parsed_count(condition, "children"); i++)
        if (!hazard_is_absent(binder, parsed_at(condition, "children", i)))
            return false;
    return true;
}

/* A step may convert its operands on the way. */
static bool holds_time(const Expr *value, int depth)
{
    if (value->type.kind == TYPE_TIMESTAMP ||
        (value->type.spelling && strstr(value->type.spelling, "timestamp")))
        return true;
    for (size_t i = 0; depth && i < value->operands.count; i++)
        if (holds_time(value->operands.at[i], depth - 1))
            return true;
    return false;
}

bool hazard_is_timed(const json_t *node, const Expr *value)
{
    const char *name = parsed_name_of(node, "function_name");
    return (name && (strstr(name, "unix") || g_str_equal(name, "date_format"))) ||
           holds_time(value, MAX_CONVERSIONS);
}
