#include "sql/query/compile/operator.h"

#include <string.h>

#include "sql/query/compile/term.h"
#include "sql/query/function/call.h"
#include "sql/query/text/word.h"

static const Expr *child(Compiler *compiler, const Scope *scope, const json_t *node, size_t index)
{
    return term_compile(compiler, scope, tree_at(node, "children", index));
}

static const Expr *negate_if(Compiler *compiler, bool negated, const Expr *value)
{
    return value && negated ? expr_unary(&compiler->build, "NOT", value) : value;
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

const Expr *operator_compare(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Expr *left = term_compile(compiler, scope, tree_child(node, "left"));
    const Expr *right = left ? term_compile(compiler, scope, tree_child(node, "right")) : NULL;
    if (!right)
        return NULL;
    const char *symbol = operator_comparison(json_text_of(node, "type"));
    return negate_if(compiler, json_text_is(node, "type", "COMPARE_DISTINCT_FROM"),
                     expr_binary(&compiler->build, symbol, left, right));
}

const Expr *operator_connect(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const GPtrArray *parts = term_compile_all(compiler, scope, tree_child(node, "children"));
    const char *word = json_text_is(node, "type", "CONJUNCTION_AND") ? "AND" : "OR";
    return parts ? expr_connect(&compiler->build, word, exprs_of(parts)) : NULL;
}

const Expr *operator_between(Compiler *compiler, const Scope *scope, const json_t *node)
{
    size_t terms = compiler->terms;
    const Expr *value = term_compile(compiler, scope, tree_child(node, "input"));
    /* Measured: planning takes three times as long for each BETWEEN in the subject of another. */
    if (!value || !compiler_charge(compiler, 2 * (compiler->terms - terms)))
        return NULL;
    const Expr *low = term_compile(compiler, scope, tree_child(node, "lower"));
    const Expr *high = low ? term_compile(compiler, scope, tree_child(node, "upper")) : NULL;
    return high ? expr_between(&compiler->build, value, low, high) : NULL;
}

static bool is_row(const json_t *node)
{
    return json_text_is(node, "function_name", "row");
}

static const Expr *rows_equal(Compiler *compiler, const Scope *scope, const GPtrArray *row,
                              const json_t *node)
{
    if (!is_row(node) || tree_count(node, "children") != row->len)
        return compiler_fail(compiler, node, ERR_INVALID, "expected %u values in brackets",
                             row->len);
    GPtrArray *parts = term_compile_all(compiler, scope, tree_child(node, "children"));
    for (guint i = 0; parts && i < parts->len; i++) {
        parts->pdata[i] =
            (Expr *)expr_binary(&compiler->build, "=", row->pdata[i], parts->pdata[i]);
        if (!parts->pdata[i])
            return NULL;
    }
    return parts ? expr_connect(&compiler->build, "AND", exprs_of(parts)) : NULL;
}

static const Expr *compile_row_in(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const GPtrArray *row =
        term_compile_all(compiler, scope, tree_child(tree_at(node, "children", 0), "children"));
    GPtrArray *choices = compiler_list(compiler);
    for (size_t i = 1; i < tree_count(node, "children"); i++) {
        const Expr *equal =
            row ? rows_equal(compiler, scope, row, tree_at(node, "children", i)) : NULL;
        if (!equal)
            return NULL;
        g_ptr_array_add(choices, (Expr *)equal);
    }
    return expr_connect(&compiler->build, "OR", exprs_of(choices));
}

static const Expr *compile_in(Compiler *compiler, const Scope *scope, const json_t *node)
{
    if (is_row(tree_at(node, "children", 0)))
        return compile_row_in(compiler, scope, node);
    const GPtrArray *values = term_compile_all(compiler, scope, tree_child(node, "children"));
    if (!values)
        return NULL;
    Exprs all = exprs_of(values);
    return expr_in(&compiler->build, all.at[0], (Exprs){all.at + 1, all.count - 1});
}

const Expr *operator_other(Compiler *compiler, const Scope *scope, const json_t *node)
{
    static const char *const unary[][2] = {
        {"OPERATOR_NOT", "NOT"},
        {"OPERATOR_IS_NULL", "IS NULL"},
        {"OPERATOR_IS_NOT_NULL", "IS NOT NULL"},
    };
    Build *build = &compiler->build;
    bool negated = json_text_is(node, "type", "COMPARE_NOT_IN");
    if (negated || json_text_is(node, "type", "COMPARE_IN"))
        return negate_if(compiler, negated, compile_in(compiler, scope, node));
    const Expr *value = child(compiler, scope, node, 0);
    if (!value)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(unary); i++)
        if (json_text_is(node, "type", unary[i][0]))
            return expr_unary(build, unary[i][1], value);
    if (json_text_is(node, "type", "ARRAY_EXTRACT")) {
        const Expr *index = child(compiler, scope, node, 1);
        return index ? expr_subscript(build, value, index) : NULL;
    }
    const char *field = tree_name_of(tree_child(tree_at(node, "children", 1), "value"), "value");
    return field && json_text_is(node, "type", "STRUCT_EXTRACT")
               ? expr_field(build, value, field)
               : compiler_refuse(compiler, node, "this operator");
}

static const Expr *match(Compiler *compiler, const char *name, const Expr *text,
                         const Expr *pattern)
{
    return function_call(&compiler->build,
                         &(Call){.name = name, .arguments = EXPRS(text, pattern)});
}

static const Expr *compile_like(Compiler *compiler, const Scope *scope, const json_t *node,
                                const Piece *word)
{
    const char *name = word_is(word, "rlike regexp") ? "rlike" : word->value;
    const json_t *right = tree_at(node, "children", 1);
    bool is_any = json_text_is(right, "function_name", FORM_LIKE_ANY);
    const Expr *text = child(compiler, scope, node, 0);
    if (!text)
        return NULL;
    if (!is_any && !json_text_is(right, "function_name", FORM_LIKE_ALL)) {
        const Expr *pattern = term_compile(compiler, scope, right);
        return pattern ? match(compiler, name, text, pattern) : NULL;
    }
    if (!tree_count(right, "children"))
        return compiler_fail(compiler, right, ERR_SYNTAX, "syntax error: expected a pattern");
    GPtrArray *parts = term_compile_all(compiler, scope, tree_child(right, "children"));
    for (guint i = 0; parts && i < parts->len; i++) {
        parts->pdata[i] = (Expr *)match(compiler, name, text, parts->pdata[i]);
        if (!parts->pdata[i])
            return NULL;
    }
    return parts ? expr_connect(&compiler->build, is_any ? "OR" : "AND", exprs_of(parts)) : NULL;
}

static const Expr *compile_prefix(Compiler *compiler, const Scope *scope, const json_t *node,
                                  const Piece *symbol)
{
    if (!word_is(symbol, "+ - ~"))
        return compiler_fail(compiler, node, ERR_SYNTAX,
                             "syntax error: this operator needs two operands");
    const char *name = build_text(&compiler->build, "%c", *symbol->token.text);
    const Piece *number = compiler_literal(compiler, tree_at(node, "children", 0));
    if (*name == '-' && number == symbol + 1 && number->kind == PIECE_NUMBER)
        return expr_number(&compiler->build, build_text(&compiler->build, "-%s", number->value));
    const Expr *value = child(compiler, scope, node, 0);
    return value ? expr_unary(&compiler->build, name, value) : NULL;
}

/* The parser has one level for the three that Hive ranks so. 0 for any other node. */
static int loose_rank(const json_t *node)
{
    static const char *const ranked[] = {"|", "&", "||"};
    for (int i = 0; i < (int)G_N_ELEMENTS(ranked); i++)
        if (json_text_is(node, "function_name", ranked[i]) && tree_count(node, "children") == 2)
            return i + 1;
    return 0;
}

static bool binds_too_early(const Compiler *compiler, const json_t *node, const json_t *left)
{
    return loose_rank(left) && loose_rank(left) < loose_rank(node) &&
           compiler_piece(compiler, left)->enclosing == compiler_piece(compiler, node)->enclosing;
}

static json_t *with_operands(const json_t *node, const json_t *left, const json_t *right)
{
    json_t *copy = json_copy((json_t *)node);
    json_object_set_new(copy, "children", json_pack("[OO]", left, right));
    return copy;
}

/* Puts `right` into the tree `left`, which is in Hive's order, under the operator of `node`. */
static json_t *attach(const Compiler *compiler, const json_t *node, const json_t *left,
                      const json_t *right)
{
    if (!binds_too_early(compiler, node, left))
        return with_operands(node, left, right);
    g_autoptr(json_t) inner = attach(compiler, node, tree_at(left, "children", 1), right);
    return with_operands(left, tree_at(left, "children", 0), inner);
}

/* A new tree, in which a | b & c has become a | (b & c). */
static json_t *regroup(const Compiler *compiler, const json_t *node)
{
    if (!loose_rank(node))
        return json_incref((json_t *)node);
    g_autoptr(json_t) left = regroup(compiler, tree_at(node, "children", 0));
    return attach(compiler, node, left, tree_at(node, "children", 1));
}

static bool needs_regrouping(const Compiler *compiler, const json_t *node)
{
    for (; loose_rank(node); node = tree_at(node, "children", 0))
        if (binds_too_early(compiler, node, tree_at(node, "children", 0)))
            return true;
    return false;
}

const Expr *operator_symbol(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Piece *symbol = compiler_piece(compiler, node);
    if (!symbol)
        return compiler_refuse(compiler, node, "this operator");
    if (tree_count(node, "children") == 1)
        return compile_prefix(compiler, scope, node, symbol);
    bool negated = word_is(symbol, "not !");
    if (word_is(symbol + negated, "like rlike regexp iregexp ilike"))
        return negate_if(compiler, negated, compile_like(compiler, scope, node, symbol + negated));
    if (!word_is(symbol, "+ - * / % div & | ^ ||"))
        return compiler_refuse(compiler, node, "this operator between two operands");
    if (needs_regrouping(compiler, node)) {
        json_t *regrouped = regroup(compiler, node);
        json_array_append_new(compiler->documents, regrouped);
        return operator_symbol(compiler, scope, regrouped);
    }
    const Expr *left = child(compiler, scope, node, 0);
    const Expr *right = left ? child(compiler, scope, node, 1) : NULL;
    const char *name = word_is(symbol, "div") ? "DIV" : json_text_of(node, "function_name");
    return right ? expr_binary(&compiler->build, name, left, right) : NULL;
}
