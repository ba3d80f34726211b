#include "sql/query/bind/term.h"

#include <string.h>

#include "sql/query/bind/group.h"
#include "sql/query/bind/hazard.h"
#include "sql/query/bind/invoke.h"
#include "sql/query/bind/operator.h"
#include "sql/query/bind/subquery.h"
#include "sql/query/expr/impala.h"
#include "sql/query/expr/zoned.h"
#include "sql/query/function/temporal.h"
#include "sql/query/impala/type_names.h"
#include "sql/query/text/word.h"

/* The engine's time to plan an expression grows with the cube of its depth. */
#define MAX_EXPRESSION_DEPTH 400

typedef const Expr *Rule(Binder *binder, const Scope *scope, const json_t *node);

GPtrArray *term_bind_all(Binder *binder, const Scope *scope, const json_t *nodes)
{
    GPtrArray *values = binder_list(binder);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const Expr *value = term_bind(binder, scope, json_array_get(nodes, i));
        if (!value)
            return NULL;
        g_ptr_array_add(values, (Expr *)value);
    }
    return values;
}

const Expr *term_hold(Binder *binder, const Expr *value)
{
    return value->is_volatile ? expr_variable(&binder->build, value->type) : value;
}

const Expr *term_release(Binder *binder, const Expr *value, const Expr *held, const Expr *result)
{
    return result && held != value
               ? expr_new(&binder->build, EXPR_LET, result->type, EXPRS(value, held, result))
               : result;
}

static const Expr *bind_literal(Binder *binder, const Scope *scope G_GNUC_UNUSED,
                                const json_t *node)
{
    Build *build = &binder->build;
    const Piece *piece = binder_literal(binder, node);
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
        return binder_fail(binder, node, ERR_SYNTAX, "syntax error: this cannot stand here");
    }
}

/* Besides NULL, the parser makes only the booleans of IS TRUE and IS FALSE. */
static const Expr *bind_constant(Binder *binder, const Scope *scope G_GNUC_UNUSED,
                                 const json_t *node)
{
    const json_t *value = parsed_child(parsed_child(node, "value"), "value");
    if (!value)
        return expr_null(&binder->build, SIMPLE_TYPE(TYPE_VOID));
    if (!json_is_boolean(value))
        return binder_refuse(binder, node, "this form of literal");
    return expr_literal(&binder->build, SIMPLE_TYPE(TYPE_BOOLEAN),
                        json_is_true(value) ? "true" : "false");
}

static const Expr *bind_cast(Binder *binder, const Scope *scope, const json_t *node)
{
    const Expr *value = term_bind(binder, scope, parsed_child(node, "child"));
    const json_t *info = parsed_child(parsed_child(node, "cast_type"), "type_info");
    const char *spelling = parsed_name_of(info, "user_type_name");
    if (!value)
        return NULL;
    if (!spelling)
        return expr_condition(&binder->build, value);
    const char *format = strchr(spelling, *FORMAT_MARK);
    if (format)
        spelling = build_text(&binder->build, "%.*s", (int)(format - spelling), spelling);
    if (impala_rules(&binder->build))
        spelling = build_keep(&binder->build, impala_respell_type(spelling));
    DataType type;
    if (!datatype_parse(spelling, &type, binder->build.error))
        return NULL;
    if (format && type.kind == TYPE_DATE && impala_rules(&binder->build))
        return impala_read_date(&binder->build, value,
                                temporal_cast_format(&binder->build, value, type, format + 1));
    if (format)
        return temporal_cast_format(&binder->build, value, type, format + 1);
    return binder->build.in_time_travel && type.kind == TYPE_STRING
               ? zoned_moment_text(&binder->build, value)
               : expr_cast(&binder->build, value, type);
}

static const Expr *bind_branches(Binder *binder, const Scope *scope, const json_t *node,
                                 const Expr *operand)
{
    GPtrArray *branches = binder_list(binder);
    for (size_t i = operand != NULL; i < parsed_count(node, "case_checks"); i++) {
        const json_t *check = parsed_at(node, "case_checks", i);
        const Expr *when = term_bind(binder, scope, parsed_child(check, "when_expr"));
        if (when && operand)
            when = expr_binary(&binder->build, "=", operand, when);
        const Expr *then = when ? term_bind(binder, scope, parsed_child(check, "then_expr")) : NULL;
        if (!then)
            return NULL;
        g_ptr_array_add(branches, (Expr *)when);
        g_ptr_array_add(branches, (Expr *)then);
    }
    const Expr *otherwise = term_bind(binder, scope, parsed_child(node, "else_expr"));
    if (!otherwise)
        return NULL;
    g_ptr_array_add(branches, (Expr *)otherwise);
    return expr_case(&binder->build, exprs_of(branches));
}

static const Expr *bind_case(Binder *binder, const Scope *scope, const json_t *node)
{
    const json_t *first = parsed_at(node, "case_checks", 0);
    const Piece *marker = binder_literal(binder, parsed_child(first, "then_expr"));
    if (!marker || marker->kind != PIECE_CASE_OPERAND)
        return bind_branches(binder, scope, node, NULL);
    const Expr *operand = term_bind(binder, scope, parsed_child(first, "when_expr"));
    if (!operand)
        return NULL;
    const Expr *held = term_hold(binder, operand);
    return term_release(binder, operand, held, bind_branches(binder, scope, node, held));
}

static const Expr *bind_function(Binder *binder, const Scope *scope, const json_t *node)
{
    /* The parser makes a plain call of LIKE with ESCAPE. */
    bool is_escaped = !parsed_name_of(node, "function_name") &&
                      g_str_has_suffix(json_text_of(node, "function_name"), "like_escape");
    if (json_flag_of(node, "is_operator") || is_escaped)
        return operator_symbol(binder, scope, node);
    const Expr *value = invoke_function(binder, scope, node);
    /* EXTRACT(year FROM x) has become year(x), which is an INT. */
    const Piece *name = binder_piece(binder, node);
    return impala_rules(&binder->build) && name && word_is(name, "extract")
               ? expr_cast(&binder->build, value, SIMPLE_TYPE(TYPE_BIGINT))
               : value;
}

static const Expr *bind_by_class(Binder *binder, const Scope *scope, const json_t *node)
{
    static const struct {
        const char *class;
        Rule *rule;
    } rules[] = {
        {"COLUMN_REF", scope_resolve},
        {"PARAMETER", bind_literal},
        {"FUNCTION", bind_function},
        {"COMPARISON", operator_compare},
        {"CONJUNCTION", operator_connect},
        {"OPERATOR", operator_other},
        {"BETWEEN", operator_between},
        {"CAST", bind_cast},
        {"CASE", bind_case},
        {"CONSTANT", bind_constant},
        {"SUBQUERY", subquery_bind},
        {"WINDOW", invoke_function},
    };
    const char *class = json_text_of(node, "class");
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (g_strcmp0(class, rules[i].class) == 0)
            return rules[i].rule(binder, scope, node);
    return binder_refuse(binder, node,
                         g_strcmp0(class, "STAR") == 0 ? "* in this place" : "this expression");
}

/* The column of the item that is written as `node` or, without that, has this value. */
static const Expr *item_column(const Binder *binder, const Scope *scope, const json_t *node,
                               const Expr *value)
{
    if (scope->aliases != ALIASES_FIRST || scope_bare_name(node) || binder_literal(binder, node))
        return NULL;
    for (guint i = 0; i < scope->items->len; i++) {
        const Item *item = scope->items->pdata[i];
        if (node ? item->node && !item->value->is_volatile && !item->value->is_constant &&
                       scope_same(binder, scope, item->node, node)
                 : item->value == value)
            return item->column;
    }
    return NULL;
}

const Expr *term_bind(Binder *binder, const Scope *scope, const json_t *node)
{
    const Expr *value = item_column(binder, scope, node, NULL);
    if (!value && scope->grouping)
        value = grouping_match(binder, scope, node);
    if (!value) {
        if (binder->depth == MAX_EXPRESSION_DEPTH)
            return binder_fail(binder, node, ERR_LIMIT, "an expression nests at most %d deep",
                               MAX_EXPRESSION_DEPTH);
        binder->depth++;
        value = bind_by_class(binder, scope, node);
        binder->depth--;
        if (value && binder->script->view && binder->translator->guards_views)
            binder->fallible_steps += hazard_can_fail(binder, node, value);
    }
    if (!value || !binder_charge(binder, 1) || !build_check(&binder->build))
        return binder_locate(binder, node);
    if (binder->script->view && binder->script->view->reader)
        binder->timed_steps += hazard_is_timed(node, value);
    binder_note(binder, value, node);
    const Expr *column = item_column(binder, scope, NULL, value);
    return column ? column : value;
}

const Expr *term_condition(Binder *binder, const Scope *scope, const json_t *node)
{
    const Expr *value = expr_condition(&binder->build, term_bind(binder, scope, node));
    return value ? value : binder_locate(binder, node);
}

/* Hive casts the whole WHERE of a select if it is not boolean, but no operand of AND. */
static const Expr *bind_filter(Binder *binder, const Scope *scope, const json_t *node,
                               bool is_whole)
{
    Build *build = &binder->build;
    bool is_row_in =
        json_text_is(node, "class", "SUBQUERY") && operator_is_row(parsed_child(node, "child"));
    const Expr *value = (is_row_in ? subquery_bind_filter : term_bind)(binder, scope, node);
    value = is_whole && build->facts.manner.dialect == DIALECT_HIVE && scope->items
                ? expr_cast(build, value, SIMPLE_TYPE(TYPE_BOOLEAN))
                : expr_condition(build, value);
    return value ? value : binder_locate(binder, node);
}

static const Expr *bind_conjuncts(Binder *binder, const Scope *scope, const json_t *node,
                                  bool is_whole, GPtrArray *conjuncts)
{
    if (!json_text_is(node, "type", "CONJUNCTION_AND")) {
        Conjunct conjunct = {.value = bind_filter(binder, scope, node, is_whole)};
        if (scope->hoist)
            conjunct.value = hoist_part(binder, scope->hoist, conjunct.value);
        conjunct.is_harmless =
            conjunct.value && !conjunct.value->may_fail && hazard_is_absent(binder, node);
        g_ptr_array_add(conjuncts, build_copy(&binder->build, conjunct));
        return conjunct.value;
    }
    GPtrArray *parts = binder_list(binder);
    for (size_t i = 0; i < parsed_count(node, "children"); i++) {
        const Expr *part =
            bind_conjuncts(binder, scope, parsed_at(node, "children", i), false, conjuncts);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, (Expr *)part);
    }
    return expr_connect(&binder->build, "AND", exprs_of(parts));
}

bool term_predicate(Binder *binder, const Scope *scope, const json_t *node, Predicate *predicate)
{
    predicate->conjuncts = binder_list(binder);
    predicate->value = bind_conjuncts(binder, scope, node, true, predicate->conjuncts);
    return predicate->value != NULL;
}
