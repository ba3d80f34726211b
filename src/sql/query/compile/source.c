#include "sql/query/compile/source.h"

#include "sql/query/compile/invoke.h"
#include "sql/query/compile/join.h"
#include "sql/query/compile/named.h"
#include "sql/query/compile/query.h"
#include "sql/query/compile/term.h"

static Relation *apply_alias(Compiler *compiler, Relation *source, const json_t *node)
{
    const char *alias = tree_name_of(node, "alias");
    if (!source || !alias)
        return source;
    for (guint i = 0; i < source->fields->len; i++) {
        Field *field = source->fields->pdata[i];
        field->database = NULL;
        field->table = alias;
    }
    return query_rename(compiler, source->fields, tree_child(node, "column_name_alias"), alias)
               ? source
               : NULL;
}

static Relation *compile_subquery(Compiler *compiler, const Scope *outer, const json_t *node)
{
    const Relation *query =
        query_compile(compiler, outer, tree_child(tree_child(node, "subquery"), "node"));
    return query
               ? compiler_source(compiler, (Source){.kind = SOURCE_SUBQUERY, .query = query->query},
                                 query->fields)
               : NULL;
}

/* Gives one column of all the rows a common type, and adds its field. */
static bool add_values_column(Compiler *compiler, const GPtrArray *rows, GPtrArray *fields)
{
    Build *build = &compiler->build;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        g_ptr_array_add(values, ((GPtrArray *)rows->pdata[i])->pdata[fields->len]);
    DataType type;
    if (!expr_common_type(build, MEET_IN_RESULT, exprs_of(values), &type))
        return false;
    for (guint i = 0; i < rows->len; i++) {
        const Expr *value = expr_cast(build, values->pdata[i], type);
        if (!value)
            return false;
        ((GPtrArray *)rows->pdata[i])->pdata[fields->len] = (Expr *)value;
    }
    const char *name = build_text(build, "col%u", fields->len + 1);
    compiler_field(compiler, fields,
                   (Field){.name = name, .value = expr_column(&compiler->build, name, type)});
    return true;
}

static Relation *compile_values(Compiler *compiler, const Scope *outer, const json_t *node)
{
    Scope scope = {.outer = outer, .fields = compiler_list(compiler), .clause = "VALUES"};
    GPtrArray *rows = compiler_list(compiler);
    /* The parser has checked that the rows are of one length. */
    for (size_t i = 0; i < tree_count(node, "values"); i++) {
        GPtrArray *row = term_compile_all(compiler, &scope, tree_at(node, "values", i));
        if (!row)
            return NULL;
        g_ptr_array_add(rows, row);
    }
    const json_t *first_row = tree_at(node, "values", 0);
    GPtrArray *fields = compiler_list(compiler);
    while (fields->len < json_array_size(first_row))
        if (!add_values_column(compiler, rows, fields))
            return compiler_locate(compiler, json_array_get(first_row, fields->len));
    Source source = {
        .kind = SOURCE_VALUES, .columns = compiler_values(compiler, fields), .rows = rows};
    return compiler_source(compiler, source, fields);
}

static bool is_lateral_view(const json_t *node)
{
    const json_t *form = tree_child(node, "function");
    return json_text_is(form, "function_name", FORM_VIEW) ||
           json_text_is(form, "function_name", FORM_OUTER_VIEW);
}

static Relation *add_lateral_view(Compiler *compiler, const Scope *outer, const Relation *left,
                                  const json_t *node)
{
    const json_t *form = tree_child(node, "function");
    Scope scope = {.outer = outer, .fields = left->fields, .clause = "LATERAL VIEW"};
    GPtrArray *names = compiler_list(compiler);
    for (size_t i = 0; i < tree_count(node, "column_name_alias"); i++) {
        const char *name = tree_name(tree_at(node, "column_name_alias", i));
        g_ptr_array_add(names, (char *)(name ? name : ""));
    }
    Generator generator = {.is_outer = json_text_is(form, "function_name", FORM_OUTER_VIEW)};
    GPtrArray *added =
        invoke_generator(compiler, &scope, tree_at(form, "children", 0), names, &generator);
    if (!added)
        return NULL;
    for (guint i = 0; i < added->len; i++)
        ((Field *)added->pdata[i])->table = tree_name_of(node, "alias");
    g_ptr_array_extend(left->fields, added, NULL, NULL);
    Source source = {.kind = SOURCE_LATERAL, .lateral = {left->source, generator}};
    return compiler_source(compiler, source, left->fields);
}

static Relation *compile_join(Compiler *compiler, const Scope *outer, const json_t *node)
{
    const Relation *left = source_compile(compiler, outer, tree_child(node, "left"));
    if (left && is_lateral_view(tree_child(node, "right")))
        return add_lateral_view(compiler, outer, left, tree_child(node, "right"));
    const Relation *right =
        left ? source_compile(compiler, outer, tree_child(node, "right")) : NULL;
    return right ? join_compile(compiler, outer, node, left, right) : NULL;
}

static Relation *compile_by_type(Compiler *compiler, const Scope *outer, const json_t *node)
{
    if (json_text_is(node, "type", "BASE_TABLE"))
        return named_source(compiler, node);
    if (named_is_past(node))
        return named_past(compiler, node);
    if (json_text_is(node, "type", "JOIN"))
        return compile_join(compiler, outer, node);
    if (json_text_is(node, "type", "SUBQUERY"))
        return compile_subquery(compiler, outer, node);
    if (json_text_is(node, "type", "EXPRESSION_LIST"))
        return compile_values(compiler, outer, node);
    if (json_text_is(node, "type", "EMPTY"))
        return compiler_source(compiler, (Source){.kind = SOURCE_ONE_ROW}, compiler_list(compiler));
    return compiler_refuse(compiler, node,
                           tree_child(node, "function") ? "a table function" : "this form of FROM");
}

Relation *source_compile(Compiler *compiler, const Scope *outer, const json_t *node)
{
    Relation *source = apply_alias(compiler, compile_by_type(compiler, outer, node), node);
    return source ? source : compiler_locate(compiler, node);
}
