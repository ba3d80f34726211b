#include "sql/query/compile/query.h"

#include <string.h>

#include "sql/query/compile/order.h"
#include "sql/query/compile/select.h"

bool query_rename(Compiler *compiler, const GPtrArray *fields, const json_t *names,
                  const char *table)
{
    if (json_array_size(names) > fields->len)
        return compiler_fail(compiler, NULL, ERR_INVALID,
                             "%s is given %zu column names, and the number of its columns is %u",
                             table, json_array_size(names), fields->len);
    for (guint i = 0; i < json_array_size(names); i++) {
        const char *name = tree_name(json_array_get(names, i));
        if (!name)
            return compiler_refuse(compiler, NULL,
                                   "a keyword as a column's name, without backticks,");
        ((Field *)fields->pdata[i])->name = name;
    }
    return true;
}

static const json_t *entries_of(const json_t *node)
{
    return tree_child(tree_child(node, "cte_map"), "map");
}

/* INTERSECT reaches the parser as UNION BY NAME. */
static const char *set_operator(const json_t *node)
{
    bool all = !json_is_false(tree_child(node, "setop_all"));
    if (json_text_is(node, "setop_type", "UNION"))
        return all ? "UNION ALL" : "UNION";
    if (json_text_is(node, "setop_type", "EXCEPT"))
        return all ? "EXCEPT ALL" : "EXCEPT";
    return all ? "INTERSECT ALL" : "INTERSECT";
}

/* The operands of a run of one operator, last first. */
static GPtrArray *list_operands(Compiler *compiler, const json_t *node)
{
    const char *word = set_operator(node);
    GPtrArray *operands = compiler_list(compiler);
    do {
        g_ptr_array_add(operands, (json_t *)tree_child(node, "right"));
        node = tree_child(node, "left");
    } while (tree_child(node, "setop_type") && strcmp(set_operator(node), word) == 0 &&
             !tree_count(node, "modifiers") && !json_array_size(entries_of(node)));
    g_ptr_array_add(operands, (json_t *)node);
    return operands;
}

static const json_t *first_item(const json_t *node)
{
    while (tree_child(node, "left"))
        node = tree_child(node, "left");
    return tree_at(node, "select_list", 0);
}

/* Widens `fields` to hold the columns of one more operand. */
static bool meet_operand(Compiler *compiler, GPtrArray *fields, const Relation *operand,
                         const char *word)
{
    if (!fields->len)
        for (guint i = 0; i < operand->fields->len; i++) {
            const Field *field = operand->fields->pdata[i];
            compiler_field(compiler, fields, (Field){.name = field->name, .value = field->value});
        }
    if (operand->fields->len != fields->len)
        return compiler_fail(compiler, NULL, ERR_INVALID,
                             "both sides of %s must have the same number of columns, not %u and %u",
                             word, fields->len, operand->fields->len);
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        DataType type;
        if (!expr_common_type(&compiler->build, MEET_IN_UNION,
                              EXPRS(field->value, ((Field *)operand->fields->pdata[i])->value),
                              &type))
            return false;
        field->value = expr_variable(&compiler->build, type);
    }
    return true;
}

/* Gives the operand the types of `fields`. */
static bool add_operand(Compiler *compiler, SetOperation *set, const GPtrArray *fields,
                        QueryNode *query)
{
    Build *build = &compiler->build;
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

static Relation *order_set(Compiler *compiler, const Scope *outer, const json_t *node,
                           Relation *set)
{
    Scope scope = {.outer = outer, .fields = set->fields};
    GPtrArray *items = compiler_list(compiler);
    for (guint i = 0; i < set->fields->len; i++) {
        const Field *field = set->fields->pdata[i];
        Item *item = build_new(&compiler->build, Item, 1);
        *item = (Item){.name = field->name, .value = field->value, .column = field->value};
        g_ptr_array_add(items, item);
    }
    scope.items = items;
    return order_compile(compiler, &scope, node, set->query) ? set : NULL;
}

static Relation *compile_set(Compiler *compiler, const Scope *outer, const json_t *node)
{
    const char *word = set_operator(node);
    const GPtrArray *nodes = list_operands(compiler, node);
    GPtrArray *operands = compiler_list(compiler);
    GPtrArray *fields = compiler_list(compiler);
    for (guint i = nodes->len; i-- > 0;) {
        Relation *operand = query_compile(compiler, outer, nodes->pdata[i]);
        if (!operand || !meet_operand(compiler, fields, operand, word))
            return compiler_locate(compiler, first_item(nodes->pdata[i]));
        g_ptr_array_add(operands, operand);
    }
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        field->value = expr_column(&compiler->build, field->name, field->value->type);
    }
    QueryNode query = {.kind = QUERY_SET, .set = {word, compiler_list(compiler)}};
    for (guint i = 0; i < operands->len; i++)
        if (!add_operand(compiler, &query.set, fields, ((Relation *)operands->pdata[i])->query))
            return compiler_locate(compiler, first_item(node));
    Relation *set = compiler_query(compiler, query, fields);
    if (!set)
        return NULL;
    set->has_star = ((Relation *)operands->pdata[0])->has_star;
    return order_set(compiler, outer, node, set);
}

/* It comes into scope after its own text. */
static Entry *compile_entry(Compiler *compiler, const Scope *outer, const json_t *node)
{
    const json_t *value = tree_child(node, "value");
    WithEntry *entry = build_new(&compiler->build, WithEntry, 1);
    size_t terms = compiler->terms;
    entry->name = tree_name_of(node, "key");
    if (!entry->name)
        return compiler_refuse(compiler, NULL, "a keyword as a name, without backticks,");
    const Relation *query =
        query_compile(compiler, outer, tree_child(tree_child(value, "query"), "node"));
    if (!query || !query_rename(compiler, query->fields, tree_child(value, "aliases"), entry->name))
        return NULL;
    entry->fields = query->fields;
    entry->node = (Entry){.query = query->query, .number = compiler->build.names++};
    /* It counts at each use instead. */
    entry->terms = compiler->terms - terms;
    compiler->terms = terms;
    entry->previous = compiler->script->entries;
    compiler->script->entries = entry;
    return &entry->node;
}

Relation *query_compile(Compiler *compiler, const Scope *outer, const json_t *node)
{
    WithEntry *visible = compiler->script->entries;
    GPtrArray *entries = compiler_list(compiler);
    for (size_t i = 0; i < json_array_size(entries_of(node)); i++) {
        Entry *entry = compile_entry(compiler, outer, json_array_get(entries_of(node), i));
        if (!entry)
            return NULL;
        g_ptr_array_add(entries, entry);
    }
    GPtrArray *others = compiler->subqueries;
    compiler->subqueries = compiler_list(compiler);
    Relation *query = json_text_is(node, "type", "SELECT_NODE")
                          ? select_compile(compiler, outer, node)
                      : json_text_is(node, "type", "SET_OPERATION_NODE")
                          ? compile_set(compiler, outer, node)
                          : compiler_refuse(compiler, NULL, "this form of query");
    compiler->script->entries = visible;
    if (query) {
        query->query->entries = entries->len ? entries : NULL;
        query->query->subqueries = compiler->subqueries;
    }
    compiler->subqueries = others;
    return query && compiler_charge(compiler, 1) ? query : NULL;
}

Relation *query_compile_text(Compiler *compiler, const char *source, const Table *view)
{
    Rewritten *text = rewrite_query(source, compiler->build.error);
    if (!text)
        return NULL;
    g_ptr_array_add(compiler->texts, text);
    json_t *document = tree_parse(compiler->translator->syntax, text, compiler->build.error);
    if (!document)
        return NULL;
    json_array_append_new(compiler->documents, document);
    if (!view)
        compiler->written_bytes += strlen(source);

    Script *user = compiler->script;
    Script script = {.text = text, .view = view, .user = user};
    compiler->script = &script;
    Relation *query = query_compile(compiler, NULL, tree_root(document));
    compiler->script = user;
    return query;
}
