/* Comparisons. Where it can be, the literal is converted and not the column, so scans can skip. */
#include <string.h>

#include "sql/query/expr/impala.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/members.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"

/* `other` in the type of `value`, if it is a literal that compares the same so. */
static const Expr *adapt(Build *build, const Expr *value, const Expr *other)
{
    DataType type = value->type;
    if (!other->literal || (value->literal && type.kind != TYPE_CHAR))
        return other;
    /* As in Hive, 0.1 matches the FLOAT that prints so, and 'a ' matches the CHAR 'a'. */
    if (type.kind == TYPE_FLOAT && (value->kind == EXPR_COLUMN || value->kind == EXPR_VARIABLE) &&
        (datatype_is_number(other->type) || datatype_is_text(other->type)))
        return expr_cast(build, other, type);
    if (type.kind == TYPE_CHAR && other->type.kind == TYPE_STRING && !impala_rules(build)) {
        type.precision = MAX(type.precision, (int)strlen(other->literal));
        return expr_cast(build, other, type);
    }
    const Expr *fitted = literal_fit(build, other, type);
    return fitted ? fitted : other;
}

/* A DOUBLE does not tell all values of these apart. */
static bool is_wide(DataType type)
{
    return type.kind == TYPE_BIGINT || type.kind == TYPE_DECIMAL;
}

/* Whether the values are exact numbers or text, and `common` would round some. */
static bool rounds(DataType common, Exprs values)
{
    bool loses = false;
    for (size_t i = 0; i < values.count; i++) {
        DataType type = values.at[i]->type;
        if (!type_is_exact(type) && !datatype_is_text(type) && type.kind != TYPE_VOID)
            return false;
        loses |= common.kind == TYPE_DOUBLE ? is_wide(type) : type.scale > common.scale;
    }
    return loses;
}

/* `common`, with BINARY wherever it would round: there numbers are compared by their digits. */
static DataType without_rounding(Build *build, DataType common, Exprs values)
{
    if (!datatype_is_nested(common))
        return rounds(common, values) ? SIMPLE_TYPE(TYPE_BINARY) : common;
    if (!type_holds(common, TYPE_DOUBLE) && !type_holds(common, TYPE_DECIMAL))
        return common;
    g_autoptr(GPtrArray) members = datatype_members(common);
    g_autoptr(GPtrArray) exact = columns_new();
    const Expr **parts = build_new(build, const Expr *, values.count);
    for (guint i = 0; i < members->len; i++) {
        const Column *member = members->pdata[i];
        for (size_t j = 0; j < values.count; j++)
            parts[j] = expr_variable(build, expr_member_type(build, values.at[j]->type, i));
        columns_add(exact, member->name,
                    without_rounding(build, member->type, (Exprs){parts, values.count}), NULL);
    }
    return type_of_members(build, common.kind, exact);
}

static const Expr *convert(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    /* All kinds of text are one type to the engine, and compare alike. */
    if (datatype_is_text(from) && datatype_is_text(type))
        return impala_rules(build) ? impala_as_text(build, value, type) : value;
    if (type.kind == TYPE_BINARY && (datatype_is_text(from) || type_is_exact(from)))
        return expr_new(build, EXPR_EXACT_KEY, type, EXPRS(value));
    if (!datatype_is_nested(from) || value->kind == EXPR_NULL ||
        (datatype_equal(from, type) && !type_holds(type, TYPE_MAP)))
        return expr_cast(build, value, type);
    value = members_convert(build, value, type, convert);
    if (!value || type.kind != TYPE_MAP)
        return value;
    /* To the engine, the order of the entries counts. */
    return expr_new(build, EXPR_SORTED_MAP, type, EXPRS(value));
}

const Expr *expr_as_key(Build *build, const Expr *value)
{
    return value && type_holds(value->type, TYPE_MAP) ? convert(build, value, value->type) : value;
}

/* Puts `values` in the one type in which they compare with the first. */
static bool unify(Build *build, const Expr **values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        values[i] = adapt(build, values[0], values[i]);
    DataType type;
    if (!expr_common_type(build, MEET_IN_COMPARISON, (Exprs){values, count}, &type))
        return false;
    type = without_rounding(build, type, (Exprs){values, count});
    for (size_t i = 0; i < count; i++)
        values[i] = convert(build, values[i], type);
    return exprs_exist((Exprs){values, count});
}

bool expr_make_comparable(Build *build, const Expr **left, const Expr **right)
{
    if (!*left || !*right)
        return false;
    const Expr *pair[] = {adapt(build, *right, *left), *right};
    if (!unify(build, pair, G_N_ELEMENTS(pair)))
        return false;
    *left = pair[0];
    *right = pair[1];
    return true;
}

const Expr *compare_binary(Build *build, const char *op, const Expr *left, const Expr *right)
{
    if (!expr_make_comparable(build, &left, &right))
        return NULL;
    return expr_with_text(build, strcmp(op, "<=>") == 0 ? EXPR_SAME : EXPR_COMPARE, op,
                          SIMPLE_TYPE(TYPE_BOOLEAN), EXPRS(left, right));
}

/*
 * Whether one type for all gives what comparing `value` with each of the others does. A volatile
 * value cannot be repeated, so it has to.
 */
static bool meet_as_one(Build *build, const Expr *value, Exprs others)
{
    DataType first = SIMPLE_TYPE(TYPE_VOID);
    bool is_wide_list = datatype_is_text(value->type) && rounds(SIMPLE_TYPE(TYPE_DOUBLE), others);
    for (size_t i = 0; i < others.count && !value->is_volatile; i++) {
        DataType type;
        if (others.at[i]->type.kind == TYPE_VOID)
            continue;
        const Expr *other = adapt(build, value, others.at[i]);
        if (impala_rules(build) && impala_is_number(build, other))
            return false;
        if (!type_meet(build, MEET_IN_COMPARISON, value->type, other->type, &type))
            return false;
        /* A list of numbers counts as one of its widest. */
        if (type.kind == TYPE_DOUBLE && (is_wide_list || rounds(type, EXPRS(value, other))))
            type = SIMPLE_TYPE(TYPE_BINARY);
        if (first.kind == TYPE_VOID)
            first = type;
        if (type.kind != first.kind && !(type_is_exact(type) && type_is_exact(first)) &&
            !(datatype_is_text(type) && datatype_is_text(first)))
            return false;
    }
    return true;
}

/* `kind` is EXPR_IN or EXPR_BETWEEN. */
static const Expr *compare_with_all(Build *build, ExprKind kind, const Expr *value, Exprs others)
{
    const Expr **all = build_new(build, const Expr *, others.count + 1);
    all[0] = value;
    memcpy(all + 1, others.at, others.count * sizeof *all);
    if (!unify(build, all, others.count + 1))
        return NULL;
    return expr_new(build, kind, SIMPLE_TYPE(TYPE_BOOLEAN), (Exprs){all, others.count + 1});
}

const Expr *expr_in(Build *build, const Expr *value, Exprs choices)
{
    if (!value || !exprs_exist(choices))
        return NULL;
    if (meet_as_one(build, value, choices))
        return compare_with_all(build, EXPR_IN, value, choices);
    const Expr **matches = build_new(build, const Expr *, choices.count);
    for (size_t i = 0; i < choices.count; i++)
        if (!(matches[i] = expr_binary(build, "=", value, choices.at[i])))
            return NULL;
    return expr_connect(build, "OR", (Exprs){matches, choices.count});
}

static bool reads_as_double(const Expr *value)
{
    return value->type.kind == TYPE_DOUBLE || datatype_is_text(value->type);
}

const Expr *expr_between(Build *build, const Expr *value, const Expr *low, const Expr *high)
{
    if (!exprs_exist(EXPRS(value, low, high)))
        return NULL;
    /* Here Hive does not give literals the type of a FLOAT column. */
    if (value->type.kind == TYPE_FLOAT && reads_as_double(low) && reads_as_double(high))
        value = expr_cast(build, value, SIMPLE_TYPE(TYPE_DOUBLE));
    if (meet_as_one(build, value, EXPRS(low, high)))
        return compare_with_all(build, EXPR_BETWEEN, value, EXPRS(low, high));
    const Expr *above = expr_binary(build, ">=", value, low);
    return above ? expr_connect(build, "AND", EXPRS(above, expr_binary(build, "<=", value, high)))
                 : NULL;
}
