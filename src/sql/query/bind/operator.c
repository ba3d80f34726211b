#include "sql/query/bind/operator.h"

#include <string.h>

#include "sql/query/bind/like.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/virtual.h"
#include "sql/query/expr/impala.h"
#include "sql/query/text/chain.h"
#include "sql/query/text/word.h"
#include "table/partition.h"

static const Expr *child(Binder *binder, const Scope *scope, const json_t *node, size_t index)
{
    return term_bind(binder, scope, parsed_at(node, "children", index));
}

static const Expr *negate_if(Binder *binder, bool negated, const Expr *value)
{
    return value && negated ? expr_unary(&binder->build, "NOT", value) : value;
}

const char *operator_comparison(const char *type)
{
    static const char *const symbols[][2] = {
        {"COMPARE_EQUAL", "="},       {"COMPARE_NOTEQUAL", "<>"},
        {"COMPARE_LESSTHAN", "<"},    {"COMPARE_LESSTHANOREQUALTO", "<="},
        {"COMPARE_GREATERTHAN", ">"}, {"COMPARE_GREATERTHANOREQUALTO", ">="},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (g_strcmp0(type, symbols[i][0]) == 0)
            return symbols[i][1];
    return "<=>";
}

/* The field that gives a value, if one table is all of the scope, so that no join adds NULLs. */
static const Field *sole_tables_field(const Scope *scope, const Expr *value)
{
    const Field *found = NULL;
    for (guint i = 0; i < scope->fields->len; i++) {
        const Field *field = scope->fields->pdata[i];
        if (!field->scanned || field->scanned != ((const Field *)scope->fields->pdata[0])->scanned)
            return NULL;
        found = field->value == value ? field : found;
    }
    return found;
}

/*
 * To Hive, a text key that is NULL equals the default partition's name. `test` is whether the first
 * of the operands is among the others.
 */
static const Expr *with_default_partition(Binder *binder, const Scope *scope, Exprs operands,
                                          const Expr *test)
{
    Build *build = &binder->build;
    const Expr *key = operands.at[0];
    bool is_named = false;
    for (size_t i = 1; i < operands.count; i++)
        is_named |= g_strcmp0(operands.at[i]->literal, DEFAULT_PARTITION) == 0;
    const Field *field = test && is_named && datatype_is_text(key->type) && !impala_rules(build)
                             ? sole_tables_field(scope, key)
                             : NULL;
    if (!field)
        return test;
    const Translator *translator = binder->translator;
    g_autoptr(GPtrArray) keys = translator->find_partition_keys(
        translator->catalog, field->scanned->source->scan.table, build->error);
    if (!keys || !g_ptr_array_find_with_equal_func(keys, field->name, g_str_equal, NULL))
        return keys ? test : NULL;
    return expr_connect(build, "OR", EXPRS(test, expr_unary(build, "IS NULL", key)));
}

const Expr *operator_compare(Binder *binder, const Scope *scope, const json_t *node)
{
    const Expr *left = term_bind(binder, scope, parsed_child(node, "left"));
    const Expr *right = left ? term_bind(binder, scope, parsed_child(node, "right")) : NULL;
    if (!right)
        return NULL;
    const char *symbol = json_text_is(node, "type", CHAIN_TYPE)
                             ? chain_symbol(binder_piece(binder, node))
                             : operator_comparison(json_text_of(node, "type"));
    const Expr *test = expr_binary(&binder->build, symbol, left, right);
    if (g_str_equal(symbol, "="))
        return with_default_partition(
            binder, scope, left->literal ? EXPRS(right, left) : EXPRS(left, right), test);
    return negate_if(binder, json_text_is(node, "type", "COMPARE_DISTINCT_FROM"), test);
}

const Expr *operator_connect(Binder *binder, const Scope *scope, const json_t *node)
{
    const GPtrArray *parts = term_bind_all(binder, scope, parsed_child(node, "children"));
    const char *word = json_text_is(node, "type", "CONJUNCTION_AND") ? "AND" : "OR";
    if (parts && *word == 'O' && impala_rules(&binder->build))
        return impala_or(&binder->build, exprs_of(parts));
    return parts ? expr_connect(&binder->build, word, exprs_of(parts)) : NULL;
}

const Expr *operator_between(Binder *binder, const Scope *scope, const json_t *node)
{
    size_t terms = binder->terms;
    const Expr *value = term_bind(binder, scope, parsed_child(node, "input"));
    /* Measured: planning takes three times as long for each BETWEEN in the subject of another. */
    if (!value || !binder_charge(binder, 2 * (binder->terms - terms)))
        return NULL;
    const Expr *low = term_bind(binder, scope, parsed_child(node, "lower"));
    const Expr *high = low ? term_bind(binder, scope, parsed_child(node, "upper")) : NULL;
    return high ? expr_between(&binder->build, value, low, high) : NULL;
}

bool operator_is_row(const json_t *node)
{
    return json_text_is(node, "function_name", "row");
}

static const Expr *rows_equal(Binder *binder, const Scope *scope, const GPtrArray *row,
                              const json_t *node)
{
    if (!operator_is_row(node) || parsed_count(node, "children") != row->len)
        return binder_fail(binder, node, ERR_INVALID, "expected %u values in brackets", row->len);
    GPtrArray *parts = term_bind_all(binder, scope, parsed_child(node, "children"));
    for (guint i = 0; parts && i < parts->len; i++) {
        parts->pdata[i] = (Expr *)expr_binary(&binder->build, "=", row->pdata[i], parts->pdata[i]);
        if (!parts->pdata[i])
            return NULL;
    }
    return parts ? expr_connect(&binder->build, "AND", exprs_of(parts)) : NULL;
}

static const Expr *bind_row_in(Binder *binder, const Scope *scope, const json_t *node)
{
    const GPtrArray *row =
        term_bind_all(binder, scope, parsed_child(parsed_at(node, "children", 0), "children"));
    if (!row)
        return NULL;
    GPtrArray *held = binder_list(binder);
    for (guint i = 0; i < row->len; i++)
        g_ptr_array_add(held, (Expr *)term_hold(binder, row->pdata[i]));
    GPtrArray *choices = binder_list(binder);
    for (size_t i = 1; i < parsed_count(node, "children"); i++) {
        const Expr *equal = rows_equal(binder, scope, held, parsed_at(node, "children", i));
        if (!equal)
            return NULL;
        g_ptr_array_add(choices, (Expr *)equal);
    }
    const Expr *found = expr_connect(&binder->build, "OR", exprs_of(choices));
    for (guint i = 0; i < row->len; i++)
        found = term_release(binder, row->pdata[i], held->pdata[i], found);
    return found;
}

/* Adds a value of an IN list, and any literals after it that the parser was not shown. */
static bool add_choices(Binder *binder, const Scope *scope, const json_t *node, GPtrArray *values)
{
    const Piece *first = binder_literal(binder, node);
    const Expr *value = term_bind(binder, scope, node);
    g_ptr_array_add(values, (Expr *)value);
    for (size_t i = 1; value && first && i <= first->followers; i++) {
        g_autoptr(json_t) literal =
            parsed_literal(binder->script->text, rewritten_follower(first, i));
        value = term_bind(binder, scope, literal);
        g_ptr_array_add(values, (Expr *)value);
    }
    return value != NULL;
}

static const Expr *bind_in(Binder *binder, const Scope *scope, const json_t *node)
{
    if (operator_is_row(parsed_at(node, "children", 0)) &&
        !json_text_is(parsed_at(node, "children", 1), "function_name", NAME_MARK "struct"))
        return bind_row_in(binder, scope, node);
    GPtrArray *values = binder_list(binder);
    for (size_t i = 0; i < parsed_count(node, "children"); i++)
        if (!add_choices(binder, scope, parsed_at(node, "children", i), values))
            return NULL;
    Exprs all = exprs_of(values);
    return with_default_partition(
        binder, scope, all, expr_in(&binder->build, all.at[0], (Exprs){all.at + 1, all.count - 1}));
}

const Expr *operator_other(Binder *binder, const Scope *scope, const json_t *node)
{
    static const char *const unary[][2] = {
        {"OPERATOR_NOT", "NOT"},
        {"OPERATOR_IS_NULL", "IS NULL"},
        {"OPERATOR_IS_NOT_NULL", "IS NOT NULL"},
    };
    Build *build = &binder->build;
    bool negated = json_text_is(node, "type", "COMPARE_NOT_IN");
    if (negated || json_text_is(node, "type", "COMPARE_IN"))
        return negate_if(binder, negated, bind_in(binder, scope, node));
    const Expr *value = child(binder, scope, node, 0);
    if (!value)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(unary); i++)
        if (json_text_is(node, "type", unary[i][0]))
            return expr_unary(build, unary[i][1], value);
    if (json_text_is(node, "type", "ARRAY_EXTRACT")) {
        const Expr *index = child(binder, scope, node, 1);
        return index ? expr_subscript(build, value, index) : NULL;
    }
    const char *field =
        parsed_name_of(parsed_child(parsed_at(node, "children", 1), "value"), "value");
    return field && json_text_is(node, "type", "STRUCT_EXTRACT")
               ? expr_field(build, value, field)
               : binder_refuse(binder, node, "this operator");
}

static bool is_signed_number(const Binder *binder, const json_t *node)
{
    while (json_flag_of(node, "is_operator") && parsed_count(node, "children") == 1)
        node = parsed_at(node, "children", 0);
    const Piece *number = binder_literal(binder, node);
    return number && number->kind == PIECE_NUMBER;
}

static const Expr *bind_prefix(Binder *binder, const Scope *scope, const json_t *node,
                               const Piece *symbol)
{
    if (!word_is(symbol, "+ - ~"))
        return binder_fail(binder, node, ERR_SYNTAX,
                           "syntax error: this operator needs two operands");
    const char *name = build_text(&binder->build, "%c", *symbol->token.text);
    const Piece *number = binder_literal(binder, parsed_at(node, "children", 0));
    if (*name == '-' && number == symbol + 1 && number->kind == PIECE_NUMBER)
        return expr_number(&binder->build, build_text(&binder->build, "-%s", number->value));
    const Expr *value = child(binder, scope, node, 0);
    /* Impala gives a literal its type after all its signs. */
    if (value && value->literal && *name == '-' && impala_rules(&binder->build) &&
        is_signed_number(binder, node))
        return expr_number(&binder->build, *value->literal == '-'
                                               ? value->literal + 1
                                               : build_text(&binder->build, "-%s", value->literal));
    return value ? expr_unary(&binder->build, name, value) : NULL;
}

/* The parser has one level for the three that Hive ranks so. 0 for any other node. */
static int loose_rank(const json_t *node)
{
    static const char *const ranked[] = {"|", "&", "||"};
    for (int i = 0; i < (int)G_N_ELEMENTS(ranked); i++)
        if (json_text_is(node, "function_name", ranked[i]) && parsed_count(node, "children") == 2)
            return i + 1;
    return 0;
}

static bool binds_too_early(const Binder *binder, const json_t *node, const json_t *left)
{
    return loose_rank(left) && loose_rank(left) < loose_rank(node) &&
           binder_piece(binder, left)->enclosing == binder_piece(binder, node)->enclosing;
}

static json_t *with_operands(const json_t *node, const json_t *left, const json_t *right)
{
    json_t *copy = json_copy((json_t *)node);
    json_object_set_new(copy, "children", json_pack("[OO]", left, right));
    return copy;
}

/* Puts `right` into the tree `left`, which is in Hive's order, under the operator of `node`. */
static json_t *attach(const Binder *binder, const json_t *node, const json_t *left,
                      const json_t *right)
{
    if (!binds_too_early(binder, node, left))
        return with_operands(node, left, right);
    g_autoptr(json_t) inner = attach(binder, node, parsed_at(left, "children", 1), right);
    return with_operands(left, parsed_at(left, "children", 0), inner);
}

/* A new tree, in which a | b & c has become a | (b & c). */
static json_t *regroup(const Binder *binder, const json_t *node)
{
    if (!loose_rank(node))
        return json_incref((json_t *)node);
    g_autoptr(json_t) left = regroup(binder, parsed_at(node, "children", 0));
    return attach(binder, node, left, parsed_at(node, "children", 1));
}

static bool needs_regrouping(const Binder *binder, const json_t *node)
{
    for (; loose_rank(node); node = parsed_at(node, "children", 0))
        if (binds_too_early(binder, node, parsed_at(node, "children", 0)))
            return true;
    return false;
}

const Expr *operator_symbol(Binder *binder, const Scope *scope, const json_t *node)
{
    const Piece *symbol = binder_piece(binder, node);
    if (!symbol)
        return binder_refuse(binder, node, "this operator");
    if (parsed_count(node, "children") == 1)
        return bind_prefix(binder, scope, node, symbol);
    bool negated = word_is(symbol, "not !");
    if (word_is(symbol + negated, "like rlike regexp iregexp ilike"))
        return negate_if(binder, negated, like_bind(binder, scope, node, symbol + negated));
    if (!word_is(symbol, "+ - * / % div & | ^ ||"))
        return binder_refuse(binder, node, "this operator between two operands");
    if (needs_regrouping(binder, node)) {
        json_t *regrouped = regroup(binder, node);
        json_array_append_new(binder->documents, regrouped);
        return operator_symbol(binder, scope, regrouped);
    }
    const Expr *left = child(binder, scope, node, 0);
    const Expr *right = left ? child(binder, scope, node, 1) : NULL;
    const char *name = word_is(symbol, "div") ? "DIV"
                       : word_is(symbol, "& |")
                           ? build_text(&binder->build, "%c", *symbol->token.text)
                           : json_text_of(node, "function_name");
    return right ? expr_binary(&binder->build, name, left, right) : NULL;
}
