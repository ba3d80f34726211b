#include "sql/query/bind/binder.h"

#include "base/units.h"

/* All the text that is made, where each level copies that of the levels below. */
#define MAX_BUILD_BYTES (128 * MIB)
#define FREE_TERMS 50000
#define TERMS_PER_BYTE 5

void binder_init(Binder *binder, const Translator *translator, Translation *result, GError **error)
{
    *binder = (Binder){
        .translator = translator,
        .result = result,
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .texts = g_ptr_array_new_with_free_func((GDestroyNotify)rewritten_free),
        .documents = json_array(),
        .tables = g_hash_table_new(g_str_hash, g_str_equal),
        .bodies = g_hash_table_new(NULL, NULL),
        .written = g_hash_table_new(NULL, NULL),
    };
    build_init(&binder->build, translator->facts, MAX_BUILD_BYTES, error);
    binder->subqueries = binder_list(binder);
}

void binder_clear(Binder *binder)
{
    g_ptr_array_unref(binder->lists);
    g_ptr_array_unref(binder->texts);
    json_decref(binder->documents);
    g_hash_table_unref(binder->tables);
    g_hash_table_unref(binder->bodies);
    g_hash_table_unref(binder->written);
    build_clear(&binder->build);
}

GPtrArray *binder_list(Binder *binder)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(binder->lists, list);
    return list;
}

const json_t *binder_parse(Binder *binder, Rewritten *text)
{
    if (!text)
        return NULL;
    g_ptr_array_add(binder->texts, text);
    json_t *document = parsed_new(binder->translator->syntax, text, binder->build.error);
    if (!document)
        return NULL;
    json_array_append_new(binder->documents, document);
    return parsed_root(document);
}

Field *binder_field(Binder *binder, GPtrArray *fields, Field field)
{
    Field *kept = build_copy(&binder->build, field);
    g_ptr_array_add(fields, kept);
    return kept;
}

Exprs binder_values(Binder *binder, const GPtrArray *fields)
{
    const Expr **values = build_new(&binder->build, const Expr *, fields->len);
    for (guint i = 0; i < fields->len; i++)
        values[i] = ((Field *)fields->pdata[i])->value;
    return (Exprs){values, fields->len};
}

void binder_define(Binder *binder, GPtrArray *definitions, const Expr *value, const Expr *column)
{
    Definition definition = {value, column};
    g_ptr_array_add(definitions, build_copy(&binder->build, definition));
}

Relation *binder_source(Binder *binder, Source source, GPtrArray *fields)
{
    Relation relation = {.source = build_copy(&binder->build, source), .fields = fields};
    return build_check(&binder->build) ? build_copy(&binder->build, relation) : NULL;
}

Relation *binder_query(Binder *binder, QueryNode query, GPtrArray *fields)
{
    query.columns = binder_values(binder, fields);
    Relation relation = {.query = build_copy(&binder->build, query), .fields = fields};
    return build_check(&binder->build) ? build_copy(&binder->build, relation) : NULL;
}

Source *binder_subquery(Binder *binder, QueryNode *query)
{
    Source source = {.kind = SOURCE_SUBQUERY, .query = query};
    return build_copy(&binder->build, source);
}

QueryNode *binder_select(Binder *binder, Source *from, Exprs values)
{
    QueryNode query = {.kind = QUERY_SELECT,
                       .select = {.from = from, .items = binder_list(binder)}};
    for (size_t i = 0; i < values.count; i++)
        binder_define(binder, query.select.items, values.at[i], NULL);
    return build_copy(&binder->build, query);
}

const Piece *binder_piece(const Binder *binder, const json_t *node)
{
    const Rewritten *text = binder->script->text;
    const json_t *location = parsed_child(node, "query_location");
    if (!location)
        return NULL;
    return rewritten_piece(text, rewritten_index_at(text, (size_t)json_integer_value(location)));
}

const Piece *binder_literal(const Binder *binder, const json_t *node)
{
    const char *number = json_text_of(node, "identifier");
    return number ? rewritten_piece(binder->script->text, g_ascii_strtoll(number, NULL, 10) - 1)
                  : NULL;
}

/* A subscript or a field has no place of its own. */
static const Piece *place_of(const Binder *binder, const json_t *node)
{
    const Piece *piece = NULL;
    for (; node && !piece; node = parsed_at(node, "children", 0))
        piece = binder_literal(binder, node) ? binder_literal(binder, node)
                                             : binder_piece(binder, node);
    return piece;
}

const Place *binder_place(Binder *binder, const json_t *node)
{
    const Script *script = binder->script;
    Place place = {place_of(binder, node), script->text->source, script->view, binder->view_use};
    return build_copy(&binder->build, place);
}

void *binder_locate(Binder *binder, const json_t *node)
{
    const Piece *piece = place_of(binder, node);
    if (piece && !binder->located) {
        error_locate(binder->build.error, binder->script->text->source, piece->token.offset);
        binder->located = true;
    }
    return NULL;
}

void *binder_fail(Binder *binder, const json_t *node, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(binder->build.error, code, "%s", message);
    return binder_locate(binder, node);
}

void *binder_refuse(Binder *binder, const json_t *node, const char *what)
{
    return binder_fail(binder, node, ERR_UNSUPPORTED, "%s is not supported", what);
}

void binder_blame_view(Binder *binder, const Table *view)
{
    g_prefix_error(binder->build.error, "the view %s.%s cannot be read: ", view->database,
                   view->name);
}

bool binder_charge(Binder *binder, size_t terms)
{
    binder->terms += terms;
    return binder->terms <= FREE_TERMS + TERMS_PER_BYTE * binder->written_bytes ||
           error_set(binder->build.error, ERR_LIMIT,
                     "the query is too complex: its WITH entries, views, scalar subqueries or "
                     "BETWEENs build on each other too many times");
}

void binder_note(Binder *binder, const Expr *value, const json_t *node)
{
    if (value->kind == EXPR_COLUMN || value->literal || binder->script->is_macro ||
        g_hash_table_contains(binder->written, value))
        return;
    g_hash_table_insert(binder->written, (Expr *)value, (Place *)binder_place(binder, node));
}
