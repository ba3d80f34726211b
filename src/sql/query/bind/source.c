#include "sql/query/bind/source.h"

#include "sql/query/bind/invoke.h"
#include "sql/query/bind/join.h"
#include "sql/query/bind/named.h"
#include "sql/query/bind/query.h"
#include "sql/query/bind/sample.h"
#include "sql/query/bind/term.h"

static Relation *apply_alias(Binder *binder, Relation *source, const json_t *node)
{
    const char *alias = parsed_name_of(node, "alias");
    if (!source || !alias)
        return source;
    for (guint i = 0; i < source->fields->len; i++) {
        Field *field = source->fields->pdata[i];
        field->database = NULL;
        field->table = alias;
    }
    return query_rename(binder, source->fields, parsed_child(node, "column_name_alias"), alias)
               ? source
               : NULL;
}

static void mark_repeats(const GPtrArray *fields)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        field->is_repeat = !g_hash_table_add(names, (char *)field->name);
    }
}

static Relation *bind_subquery(Binder *binder, const Scope *outer, const json_t *node)
{
    const Relation *query =
        query_bind(binder, outer, parsed_child(parsed_child(node, "subquery"), "node"));
    if (query && query->has_star && binder->build.facts.manner.dialect == DIALECT_HIVE)
        mark_repeats(query->fields);
    return query ? binder_source(binder, (Source){.kind = SOURCE_SUBQUERY, .query = query->query},
                                 query->fields)
                 : NULL;
}

static bool is_named(const json_t *value)
{
    return json_text_is(value, "function_name", FORM_NAMED) &&
           parsed_count(value, "children") == 2 &&
           parsed_child(parsed_at(value, "children", 1), "identifier");
}

static GPtrArray *bind_row(Binder *binder, const Scope *scope, const json_t *nodes)
{
    g_autoptr(json_t) values = json_array();
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        json_array_append(values,
                          (json_t *)(is_named(node) ? parsed_at(node, "children", 0) : node));
    }
    return term_bind_all(binder, scope, values);
}

/* Gives one column of all the rows a common type, and adds its field. */
static bool add_values_column(Binder *binder, const GPtrArray *rows, const json_t *first,
                              GPtrArray *fields)
{
    Build *build = &binder->build;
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
    const char *name = is_named(first)
                           ? binder_literal(binder, parsed_at(first, "children", 1))->value
                           : build_text(build, "col%u", fields->len + 1);
    binder_field(binder, fields,
                 (Field){.name = name, .value = expr_column(&binder->build, name, type)});
    return true;
}

static Relation *bind_values(Binder *binder, const Scope *outer, const json_t *node)
{
    Scope scope = {.outer = outer, .fields = binder_list(binder), .clause = "VALUES"};
    GPtrArray *rows = binder_list(binder);
    /* The parser has checked that the rows are of one length. */
    for (size_t i = 0; i < parsed_count(node, "values"); i++) {
        GPtrArray *row = bind_row(binder, &scope, parsed_at(node, "values", i));
        if (!row)
            return NULL;
        g_ptr_array_add(rows, row);
    }
    const json_t *first_row = parsed_at(node, "values", 0);
    GPtrArray *fields = binder_list(binder);
    while (fields->len < json_array_size(first_row))
        if (!add_values_column(binder, rows, json_array_get(first_row, fields->len), fields))
            return binder_locate(binder, json_array_get(first_row, fields->len));
    Source source = {.kind = SOURCE_VALUES, .columns = binder_values(binder, fields), .rows = rows};
    return binder_source(binder, source, fields);
}

static bool is_lateral_view(const json_t *node)
{
    const json_t *form = parsed_child(node, "function");
    return json_text_is(form, "function_name", FORM_VIEW) ||
           json_text_is(form, "function_name", FORM_OUTER_VIEW);
}

static Relation *add_lateral_view(Binder *binder, const Scope *outer, const Relation *left,
                                  const json_t *node)
{
    const json_t *form = parsed_child(node, "function");
    Scope scope = {.outer = outer, .fields = left->fields, .clause = "LATERAL VIEW"};
    GPtrArray *names = binder_list(binder);
    for (size_t i = 0; i < parsed_count(node, "column_name_alias"); i++) {
        const char *name = parsed_name(parsed_at(node, "column_name_alias", i));
        g_ptr_array_add(names, (char *)(name ? name : ""));
    }
    Generator generator = {.is_outer = json_text_is(form, "function_name", FORM_OUTER_VIEW)};
    GPtrArray *added =
        invoke_generator(binder, &scope, parsed_at(form, "children", 0), names, &generator);
    if (!added)
        return NULL;
    for (guint i = 0; i < added->len; i++)
        ((Field *)added->pdata[i])->table = parsed_name_of(node, "alias");
    g_ptr_array_extend(left->fields, added, NULL, NULL);
    Source source = {.kind = SOURCE_LATERAL, .lateral = {left->source, generator}};
    return binder_source(binder, source, left->fields);
}

/* As in t, LATERAL TABLE (VALUES (t.a), (t.b)) v. */
static bool sees_left(const json_t *join)
{
    const json_t *query =
        parsed_child(parsed_child(parsed_child(join, "right"), "subquery"), "node");
    return json_text_is(join, "join_type", "INNER") &&
           json_text_is(parsed_child(query, "from_table"), "type", "EXPRESSION_LIST");
}

static Relation *bind_join(Binder *binder, const Scope *outer, const json_t *node)
{
    const Relation *left = source_bind(binder, outer, parsed_child(node, "left"));
    if (!left)
        return NULL;
    if (is_lateral_view(parsed_child(node, "right")))
        return add_lateral_view(binder, outer, left, parsed_child(node, "right"));
    Scope beside = {.outer = outer, .fields = left->fields};
    const Relation *right =
        source_bind(binder, sees_left(node) ? &beside : outer, parsed_child(node, "right"));
    return right ? join_bind(binder, outer, node, left, right) : NULL;
}

static Relation *bind_by_type(Binder *binder, const Scope *outer, const json_t *node)
{
    if (json_text_is(node, "type", "BASE_TABLE"))
        return named_source(binder, node);
    if (named_is_past(node))
        return named_past(binder, node);
    if (sample_is_asked(node))
        return named_to_sample(binder, node);
    if (json_text_is(node, "type", "JOIN"))
        return bind_join(binder, outer, node);
    if (json_text_is(node, "type", "SUBQUERY"))
        return bind_subquery(binder, outer, node);
    if (json_text_is(node, "type", "EXPRESSION_LIST"))
        return bind_values(binder, outer, node);
    if (json_text_is(node, "type", "EMPTY"))
        return binder_source(binder, (Source){.kind = SOURCE_ONE_ROW}, binder_list(binder));
    const json_t *call = parsed_child(node, "function");
    if (json_text_is(parsed_at(call, "children", 0), "type", "COMPARE_EQUAL"))
        return binder_refuse(binder, node, "a list of properties after a table's name");
    return binder_refuse(binder, node, call ? "a table function" : "this form of FROM");
}

Relation *source_bind(Binder *binder, const Scope *outer, const json_t *node)
{
    Relation *source = apply_alias(binder, bind_by_type(binder, outer, node), node);
    if (source && sample_is_asked(node))
        source = sample_bind(binder, node, source);
    return source ? source : binder_locate(binder, node);
}
