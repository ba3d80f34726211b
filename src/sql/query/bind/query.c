#include "sql/query/bind/query.h"

#include <string.h>

#include "sql/query/bind/order.h"
#include "sql/query/bind/select.h"
#include "sql/query/bind/with.h"

bool query_rename(Binder *binder, const GPtrArray *fields, const json_t *names, const char *table)
{
    if (json_array_size(names) > fields->len)
        return binder_fail(binder, NULL, ERR_INVALID,
                           "%s is given %zu column names, and the number of its columns is %u",
                           table, json_array_size(names), fields->len);
    for (guint i = 0; i < json_array_size(names); i++) {
        const char *name = parsed_name(json_array_get(names, i));
        if (!name)
            return binder_refuse(binder, NULL, "a keyword as a column's name, without backticks,");
        ((Field *)fields->pdata[i])->name = name;
    }
    return true;
}

/* INTERSECT reaches the parser as UNION BY NAME. */
static const char *set_operator(const json_t *node)
{
    bool all = !json_is_false(parsed_child(node, "setop_all"));
    if (json_text_is(node, "setop_type", "UNION"))
        return all ? "UNION ALL" : "UNION";
    if (json_text_is(node, "setop_type", "EXCEPT"))
        return all ? "EXCEPT ALL" : "EXCEPT";
    return all ? "INTERSECT ALL" : "INTERSECT";
}

/* The operands of a run of one operator, last first. */
static GPtrArray *list_operands(Binder *binder, const json_t *node)
{
    const char *word = set_operator(node);
    GPtrArray *operands = binder_list(binder);
    do {
        g_ptr_array_add(operands, (json_t *)parsed_child(node, "right"));
        node = parsed_child(node, "left");
    } while (parsed_child(node, "setop_type") && strcmp(set_operator(node), word) == 0 &&
             !parsed_count(node, "modifiers") && !with_stands_before(node));
    g_ptr_array_add(operands, (json_t *)node);
    return operands;
}

static const json_t *first_item(const json_t *node)
{
    while (parsed_child(node, "left"))
        node = parsed_child(node, "left");
    return parsed_at(node, "select_list", 0);
}

/* Widens `fields` to hold the columns of one more operand. */
static bool meet_operand(Binder *binder, GPtrArray *fields, const Relation *operand,
                         const char *word)
{
    if (!fields->len)
        for (guint i = 0; i < operand->fields->len; i++) {
            const Field *field = operand->fields->pdata[i];
            binder_field(binder, fields, (Field){.name = field->name, .value = field->value});
        }
    if (operand->fields->len != fields->len)
        return binder_fail(binder, NULL, ERR_INVALID,
                           "both sides of %s must have the same number of columns, not %u and %u",
                           word, fields->len, operand->fields->len);
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        DataType type;
        if (!expr_common_type(&binder->build, MEET_IN_UNION,
                              EXPRS(field->value, ((Field *)operand->fields->pdata[i])->value),
                              &type))
            return false;
        field->value = expr_variable(&binder->build, type);
    }
    return true;
}

/* Gives the operand the types of `fields`. */
static bool add_operand(Binder *binder, SetOperation *set, const GPtrArray *fields,
                        QueryNode *query)
{
    Build *build = &binder->build;
    const Expr **values = build_new(build, const Expr *, fields->len);
    for (guint i = 0; i < fields->len; i++) {
        values[i] =
            expr_cast(build, query->columns.at[i], ((Field *)fields->pdata[i])->value->type);
        if (strcmp(set->word, "UNION ALL") != 0)
            values[i] = expr_as_key(build, values[i]);
        if (!values[i])
            return false;
    }
    SetOperand operand = {query, {values, fields->len}};
    g_ptr_array_add(set->operands, build_copy(build, operand));
    return true;
}

static Relation *order_set(Binder *binder, const Scope *outer, const json_t *node, Relation *set)
{
    Scope scope = {.outer = outer, .fields = set->fields};
    GPtrArray *items = binder_list(binder);
    for (guint i = 0; i < set->fields->len; i++) {
        const Field *field = set->fields->pdata[i];
        Item *item = build_new(&binder->build, Item, 1);
        *item = (Item){.name = field->name, .value = field->value, .column = field->value};
        g_ptr_array_add(items, item);
    }
    scope.items = items;
    return order_bind(binder, &scope, node, set->query) ? set : NULL;
}

static Relation *bind_set(Binder *binder, const Scope *outer, const json_t *node)
{
    const char *word = set_operator(node);
    const GPtrArray *nodes = list_operands(binder, node);
    GPtrArray *operands = binder_list(binder);
    GPtrArray *fields = binder_list(binder);
    for (guint i = nodes->len; i-- > 0;) {
        Relation *operand = query_bind(binder, outer, nodes->pdata[i]);
        if (!operand || !meet_operand(binder, fields, operand, word))
            return binder_locate(binder, first_item(nodes->pdata[i]));
        g_ptr_array_add(operands, operand);
    }
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        field->value = expr_column(&binder->build, field->name, field->value->type);
    }
    QueryNode query = {.kind = QUERY_SET, .set = {word, binder_list(binder)}};
    for (guint i = 0; i < operands->len; i++)
        if (!add_operand(binder, &query.set, fields, ((Relation *)operands->pdata[i])->query))
            return binder_locate(binder, first_item(node));
    Relation *set = binder_query(binder, query, fields);
    if (!set)
        return NULL;
    set->has_star = ((Relation *)operands->pdata[0])->has_star;
    return order_set(binder, outer, node, set);
}

Relation *query_bind(Binder *binder, const Scope *outer, const json_t *node)
{
    WithEntry *visible = binder->script->entries;
    GPtrArray *entries = with_bind(binder, outer, node);
    if (!entries)
        return NULL;
    GPtrArray *others = binder->subqueries;
    binder->subqueries = binder_list(binder);
    Relation *query = json_text_is(node, "type", "SELECT_NODE") ? select_bind(binder, outer, node)
                      : json_text_is(node, "type", "SET_OPERATION_NODE")
                          ? bind_set(binder, outer, node)
                          : binder_refuse(binder, NULL, "this form of query");
    binder->script->entries = visible;
    if (query) {
        query->query->entries = entries->len ? entries : NULL;
        query->query->subqueries = binder->subqueries;
    }
    binder->subqueries = others;
    return query && binder_charge(binder, 1) ? query : NULL;
}

Relation *query_bind_text(Binder *binder, const char *source, const Table *view)
{
    Rewritten *text =
        rewrite_query(source, binder->build.facts.manner.dialect, binder->build.error);
    const json_t *root = binder_parse(binder, text);
    if (!root)
        return NULL;
    if (!view)
        binder->written_bytes += strlen(source);

    Script *user = binder->script;
    Script script = {.text = text,
                     .view = view,
                     .user = user,
                     .macros = view && !view->session ? NULL : binder->translator->macros};
    binder->script = &script;
    Relation *query = query_bind(binder, NULL, root);
    binder->script = user;
    return query;
}
