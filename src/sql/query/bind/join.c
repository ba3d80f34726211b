#include "sql/query/bind/join.h"

#include <string.h>

#include "sql/query/bind/term.h"
#include "sql/query/bind/withheld.h"
#include "sql/query/text/word.h"

/* As the parser names them. */
static const char *const kinds[] = {
    [JOIN_INNER] = "INNER", [JOIN_LEFT] = "LEFT", [JOIN_RIGHT] = "RIGHT",
    [JOIN_FULL] = "FULL",   [JOIN_SEMI] = "SEMI", [JOIN_ANTI] = "ANTI",
};

typedef struct {
    Binder *binder;
    const json_t *node;
    JoinKind kind;
    const Relation *left;
    const Relation *right;
    GPtrArray *merged; /* the fields that USING makes */
} Sides;

static bool hides_right(JoinKind kind)
{
    return kind == JOIN_SEMI || kind == JOIN_ANTI;
}

static Field *find_side(const Sides *join, const Relation *side, const char *name)
{
    const Field *field = NULL;
    guint count = scope_find(side->fields, name, &field);
    if (count != 1)
        return binder_fail(
            join->binder, join->node, ERR_INVALID, "the %s side of the join has %s column \"%s\"",
            side == join->left ? "left" : "right", count ? "more than one" : "no", name);
    return withheld_check(join->binder, field, join->node) ? (Field *)field : NULL;
}

/* Gives the condition on one column of USING. */
static const Expr *merge_column(Sides *join, const char *name)
{
    Build *build = &join->binder->build;
    Field *left = find_side(join, join->left, name);
    Field *right = left ? find_side(join, join->right, name) : NULL;
    const Expr *equal = right ? expr_binary(build, "=", left->value, right->value) : NULL;
    if (!equal || hides_right(join->kind))
        return equal;
    const Field *kept = join_keeps_right(join->kind) ? right : left;
    Field merged = {.name = name, .value = kept->value};
    if (join->kind == JOIN_FULL) {
        merged.value = expr_case(
            build, EXPRS(expr_unary(build, "IS NOT NULL", left->value), left->value, right->value));
    }
    left->needs_table = right->needs_table = true;
    binder_field(join->binder, join->merged, merged);
    return merged.value ? equal : NULL;
}

static GPtrArray *shared_names(const Sides *join)
{
    GPtrArray *names = binder_list(join->binder);
    for (size_t i = 0; i < parsed_count(join->node, "using_columns"); i++) {
        const char *name = parsed_name(parsed_at(join->node, "using_columns", i));
        g_ptr_array_add(names, (char *)(name ? name : ""));
    }
    bool is_natural = json_text_is(join->node, "ref_type", "NATURAL");
    for (guint i = 0; is_natural && i < join->left->fields->len; i++) {
        const Field *field = join->left->fields->pdata[i];
        const Field *other = NULL;
        if (!field->needs_table && scope_find(join->right->fields, field->name, &other))
            g_ptr_array_add(names, (char *)field->name);
    }
    return names;
}

static bool bind_using(Sides *join, Predicate *on)
{
    GPtrArray *parts = shared_names(join);
    for (guint i = 0; i < parts->len; i++)
        if (!(parts->pdata[i] = (Expr *)merge_column(join, parts->pdata[i])))
            return false;
    return !parts->len || (on->value = expr_connect(&join->binder->build, "AND", exprs_of(parts)));
}

/* In an ON, Hive takes the first of a subquery's columns that have one name. */
static void add_unrepeated(GPtrArray *fields, const Relation *side)
{
    for (guint i = 0; i < side->fields->len; i++)
        if (!((Field *)side->fields->pdata[i])->is_repeat)
            g_ptr_array_add(fields, side->fields->pdata[i]);
}

static bool bind_condition(Sides *join, const Scope *outer, Join *made)
{
    const json_t *node = parsed_child(join->node, "condition");
    if (!node || json_is_integer(parsed_child(parsed_child(node, "value"), "value")))
        return bind_using(join, &made->on);
    GPtrArray *fields = binder_list(join->binder);
    add_unrepeated(fields, join->left);
    add_unrepeated(fields, join->right);
    Hoist hoist = hoist_new(join->binder, made, join->left->fields);
    Scope scope = {.outer = outer, .fields = fields, .clause = "ON", .hoist = &hoist};
    return term_predicate(join->binder, &scope, node, &made->on);
}

/* Impala has RIGHT SEMI and RIGHT ANTI, which the parser gets without their first word. */
static bool is_mirrored(const Sides *join)
{
    const Piece *word = binder_piece(join->binder, join->node);
    return hides_right(join->kind) && word && word_is(word - 1, "right");
}

Relation *join_bind(Binder *binder, const Scope *outer, const json_t *node, const Relation *left,
                    const Relation *right)
{
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(kinds) && !json_text_is(node, "join_type", kinds[kind]))
        kind++;
    if (kind == G_N_ELEMENTS(kinds))
        return binder_refuse(binder, node, "this kind of join");
    Sides sides = {binder, node, (JoinKind)kind, left, right, binder_list(binder)};
    if (is_mirrored(&sides)) {
        sides.left = right;
        sides.right = left;
    }
    Join join = {.kind = sides.kind, .left = sides.left->source, .right = sides.right->source};
    if (!bind_condition(&sides, outer, &join))
        return NULL;
    g_ptr_array_extend(sides.merged, sides.left->fields, NULL, NULL);
    if (!hides_right(join.kind))
        g_ptr_array_extend(sides.merged, sides.right->fields, NULL, NULL);
    return binder_source(binder, (Source){.kind = SOURCE_JOIN, .join = join}, sides.merged);
}
