#include "sql/query/compile/term.h"

#include <string.h>

#include "sql/query/compile/barrier.h"
#include "sql/query/compile/group.h"
#include "sql/query/compile/invoke.h"
#include "sql/query/compile/operator.h"
#include "sql/query/compile/query.h"
#include "sql/query/expr/zoned.h"

/* The engine's time to plan an expression grows with the cube of its depth. */
#define MAX_EXPRESSION_DEPTH 400

typedef const Expr *Rule(Compiler *compiler, const Scope *scope, const json_t *node);

GPtrArray *term_compile_all(Compiler *compiler, const Scope *scope, const json_t *nodes)
{
    GPtrArray *values = compiler_list(compiler);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const Expr *value = term_compile(compiler, scope, json_array_get(nodes, i));
        if (!value)
            return NULL;
        g_ptr_array_add(values, (Expr *)value);
    }
    return values;
}

static const Expr *compile_literal(Compiler *compiler, const Scope *scope G_GNUC_UNUSED,
                                   const json_t *node)
{
    Build *build = &compiler->build;
    const Piece *piece = compiler_literal(compiler, node);
    switch (piece->kind) {
    case PIECE_NUMBER:
        return expr_number(build, piece->value);
    case PIECE_BOOLEAN:
        return expr_literal(build, SIMPLE_TYPE(TYPE_BOOLEAN), piece->value);
    case PIECE_STRING:
        return expr_string(build, piece->value, piece->value_length);
    case PIECE_DATE:
        return expr_typed_literal(build, SIMPLE_TYPE(TYPE_DATE), piece->value);
    case PIECE_TIMESTAMP:
        return expr_typed_literal(build, SIMPLE_TYPE(TYPE_TIMESTAMP), piece->value);
    default:
        return compiler_fail(compiler, node, ERR_SYNTAX, "syntax error: this cannot stand here");
    }
}

/* Besides NULL, the parser makes only the booleans of IS TRUE and IS FALSE. */
static const Expr *compile_constant(Compiler *compiler, const Scope *scope G_GNUC_UNUSED,
                                    const json_t *node)
{
    const json_t *value = tree_child(tree_child(node, "value"), "value");
    if (!value)
        return expr_null(&compiler->build, SIMPLE_TYPE(TYPE_VOID));
    if (!json_is_boolean(value))
        return compiler_refuse(compiler, node, "this form of literal");
    return expr_literal(&compiler->build, SIMPLE_TYPE(TYPE_BOOLEAN),
                        json_is_true(value) ? "true" : "false");
}

static const Expr *compile_cast(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Expr *value = term_compile(compiler, scope, tree_child(node, "child"));
    const json_t *info = tree_child(tree_child(node, "cast_type"), "type_info");
    const char *spelling = tree_name_of(info, "user_type_name");
    if (!value)
        return NULL;
    if (!spelling)
        return expr_condition(&compiler->build, value);
    DataType type;
    if (!datatype_parse(spelling, &type, compiler->build.error))
        return NULL;
    return compiler->build.in_time_travel && type.kind == TYPE_STRING
               ? zoned_moment_text(&compiler->build, value)
               : expr_cast(&compiler->build, value, type);
}

static const Expr *compile_branches(Compiler *compiler, const Scope *scope, const json_t *node,
                                    const Expr *operand)
{
    GPtrArray *branches = compiler_list(compiler);
    for (size_t i = operand != NULL; i < tree_count(node, "case_checks"); i++) {
        const json_t *check = tree_at(node, "case_checks", i);
        const Expr *when = term_compile(compiler, scope, tree_child(check, "when_expr"));
        if (when && operand)
            when = expr_binary(&compiler->build, "=", operand, when);
        const Expr *then =
            when ? term_compile(compiler, scope, tree_child(check, "then_expr")) : NULL;
        if (!then)
            return NULL;
        g_ptr_array_add(branches, (Expr *)when);
        g_ptr_array_add(branches, (Expr *)then);
    }
    const Expr *otherwise = term_compile(compiler, scope, tree_child(node, "else_expr"));
    if (!otherwise)
        return NULL;
    g_ptr_array_add(branches, (Expr *)otherwise);
    return expr_case(&compiler->build, exprs_of(branches));
}

static const Expr *compile_case(Compiler *compiler, const Scope *scope, const json_t *node)
{
    Build *build = &compiler->build;
    const json_t *first = tree_at(node, "case_checks", 0);
    const Piece *marker = compiler_literal(compiler, tree_child(first, "then_expr"));
    if (!marker || marker->kind != PIECE_CASE_OPERAND)
        return compile_branches(compiler, scope, node, NULL);
    const Expr *operand = term_compile(compiler, scope, tree_child(first, "when_expr"));
    if (!operand || !operand->is_volatile)
        return operand ? compile_branches(compiler, scope, node, operand) : NULL;
    /* Every WHEN must see the same value. */
    const Expr *held = expr_variable(build, operand->type);
    const Expr *value = compile_branches(compiler, scope, node, held);
    return value ? expr_new(build, EXPR_LET, value->type, EXPRS(operand, held, value)) : NULL;
}

static Expr *subquery_value(Compiler *compiler, ExprKind kind, QueryNode *query, Exprs operands)
{
    DataType type = kind == EXPR_SCALAR ? query->columns.at[0]->type : SIMPLE_TYPE(TYPE_BOOLEAN);
    Expr *value = expr_new(&compiler->build, kind, type, operands);
    value->query = query;
    value->is_constant = false;
    g_ptr_array_add(compiler->subqueries, query);
    return value;
}

/* IN, and a comparison with ANY. The parser has turned ALL into NOT and ANY. */
static const Expr *compile_any(Compiler *compiler, const Scope *scope, const json_t *node,
                               QueryNode *query)
{
    Build *build = &compiler->build;
    const Expr *column = query->columns.at[0];
    const Expr *left = term_compile(compiler, scope, tree_child(node, "child"));
    const Expr *right = column;
    if (!left || !expr_make_comparable(build, &left, &right))
        return NULL;
    if (expr_unlabelled(right) != column)
        query = compiler_select(compiler, compiler_subquery(compiler, query), EXPRS(right));
    Expr *value = subquery_value(compiler, EXPR_ANY, query, EXPRS(left));
    value->text = operator_comparison(json_text_of(node, "comparison_type"));
    return value;
}

static const Expr *compile_subquery(Compiler *compiler, const Scope *scope, const json_t *node)
{
    size_t terms = compiler->terms;
    const Relation *query =
        query_compile(compiler, scope, tree_child(tree_child(node, "subquery"), "node"));
    if (!query)
        return NULL;
    if (json_text_is(node, "subquery_type", "EXISTS"))
        return subquery_value(compiler, EXPR_EXISTS, query->query, NO_EXPRS);
    if (query->fields->len != 1)
        return compiler_fail(compiler, node, ERR_INVALID,
                             "this subquery must have one column, and it has %u",
                             query->fields->len);
    if (json_text_is(node, "subquery_type", "ANY"))
        return compile_any(compiler, scope, node, query->query);
    /* Measured: planning takes twice as long for each scalar subquery in another. */
    if (!compiler_charge(compiler, compiler->terms - terms))
        return NULL;
    return subquery_value(compiler, EXPR_SCALAR, query->query, NO_EXPRS);
}

static const Expr *compile_function(Compiler *compiler, const Scope *scope, const json_t *node)
{
    return json_flag_of(node, "is_operator") ? operator_symbol(compiler, scope, node)
                                             : invoke_function(compiler, scope, node);
}

static const Expr *compile_by_class(Compiler *compiler, const Scope *scope, const json_t *node)
{
    static const struct {
        const char *class;
        Rule *rule;
    } rules[] = {
        {"COLUMN_REF", scope_resolve},
        {"PARAMETER", compile_literal},
        {"FUNCTION", compile_function},
        {"COMPARISON", operator_compare},
        {"CONJUNCTION", operator_connect},
        {"OPERATOR", operator_other},
        {"BETWEEN", operator_between},
        {"CAST", compile_cast},
        {"CASE", compile_case},
        {"CONSTANT", compile_constant},
        {"SUBQUERY", compile_subquery},
        {"WINDOW", invoke_function},
    };
    const char *class = json_text_of(node, "class");
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (g_strcmp0(class, rules[i].class) == 0)
            return rules[i].rule(compiler, scope, node);
    return compiler_refuse(compiler, node,
                           g_strcmp0(class, "STAR") == 0 ? "* in this place" : "this expression");
}

/* The column of the item that is written as `node` or, without that, has this value. */
static const Expr *item_column(const Compiler *compiler, const Scope *scope, const json_t *node,
                               const Expr *value)
{
    if (scope->aliases != ALIASES_FIRST || scope_bare_name(node) ||
        compiler_literal(compiler, node))
        return NULL;
    for (guint i = 0; i < scope->items->len; i++) {
        const Item *item = scope->items->pdata[i];
        if (node ? item->node && !item->value->is_volatile && !item->value->is_constant &&
                       scope_same(compiler, scope, item->node, node)
                 : item->value == value)
            return item->column;
    }
    return NULL;
}

const Expr *term_compile(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Expr *value = item_column(compiler, scope, node, NULL);
    if (!value && scope->grouping)
        value = grouping_match(compiler, scope, node);
    if (!value) {
        if (compiler->depth == MAX_EXPRESSION_DEPTH)
            return compiler_fail(compiler, node, ERR_LIMIT, "an expression nests at most %d deep",
                                 MAX_EXPRESSION_DEPTH);
        compiler->depth++;
        value = compile_by_class(compiler, scope, node);
        compiler->depth--;
        if (value && compiler->script->view && compiler->translator->guards_views)
            compiler->fallible_steps += barrier_step_can_fail(compiler, node, value);
    }
    if (!value || !compiler_charge(compiler, 1) || !build_check(&compiler->build))
        return compiler_locate(compiler, node);
    compiler_note(compiler, value, node);
    const Expr *column = item_column(compiler, scope, NULL, value);
    return column ? column : value;
}

const Expr *term_condition(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const Expr *value = expr_condition(&compiler->build, term_compile(compiler, scope, node));
    return value ? value : compiler_locate(compiler, node);
}

static const Expr *compile_conjuncts(Compiler *compiler, const Scope *scope, const json_t *node,
                                     GPtrArray *conjuncts)
{
    if (!json_text_is(node, "type", "CONJUNCTION_AND")) {
        Conjunct conjunct = {.value = term_condition(compiler, scope, node)};
        conjunct.is_harmless = conjunct.value && barrier_admits(compiler, node);
        g_ptr_array_add(conjuncts, build_copy(&compiler->build, conjunct));
        return conjunct.value;
    }
    GPtrArray *parts = compiler_list(compiler);
    for (size_t i = 0; i < tree_count(node, "children"); i++) {
        const Expr *part =
            compile_conjuncts(compiler, scope, tree_at(node, "children", i), conjuncts);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, (Expr *)part);
    }
    return expr_connect(&compiler->build, "AND", exprs_of(parts));
}

bool term_predicate(Compiler *compiler, const Scope *scope, const json_t *node,
                    Predicate *predicate)
{
    predicate->conjuncts = compiler_list(compiler);
    predicate->value = compile_conjuncts(compiler, scope, node, predicate->conjuncts);
    return predicate->value != NULL;
}
