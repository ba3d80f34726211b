#include "sql/query/compile/compiler.h"

#include "base/units.h"

/* All the text that is made, where each level copies that of the levels below. */
#define MAX_BUILD_BYTES (128 * MIB)
#define FREE_TERMS 50000
#define TERMS_PER_BYTE 5

void compiler_init(Compiler *compiler, const Translator *translator, Translation *result,
                   GError **error)
{
    *compiler = (Compiler){
        .translator = translator,
        .result = result,
        .lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .texts = g_ptr_array_new_with_free_func((GDestroyNotify)rewritten_free),
        .documents = json_array(),
        .tables = g_hash_table_new(g_str_hash, g_str_equal),
        .written = g_hash_table_new(NULL, NULL),
    };
    build_init(&compiler->build, translator->facts, MAX_BUILD_BYTES, error);
    compiler->subqueries = compiler_list(compiler);
}

void compiler_clear(Compiler *compiler)
{
    g_ptr_array_unref(compiler->lists);
    g_ptr_array_unref(compiler->texts);
    json_decref(compiler->documents);
    g_hash_table_unref(compiler->tables);
    g_hash_table_unref(compiler->written);
    build_clear(&compiler->build);
}

GPtrArray *compiler_list(Compiler *compiler)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(compiler->lists, list);
    return list;
}

Field *compiler_field(Compiler *compiler, GPtrArray *fields, Field field)
{
    Field *kept = build_copy(&compiler->build, field);
    g_ptr_array_add(fields, kept);
    return kept;
}

Exprs compiler_values(Compiler *compiler, const GPtrArray *fields)
{
    const Expr **values = build_new(&compiler->build, const Expr *, fields->len);
    for (guint i = 0; i < fields->len; i++)
        values[i] = ((Field *)fields->pdata[i])->value;
    return (Exprs){values, fields->len};
}

void compiler_define(Compiler *compiler, GPtrArray *definitions, const Expr *value,
                     const Expr *column)
{
    Definition definition = {value, column};
    g_ptr_array_add(definitions, build_copy(&compiler->build, definition));
}

Relation *compiler_source(Compiler *compiler, Source source, GPtrArray *fields)
{
    Relation relation = {.source = build_copy(&compiler->build, source), .fields = fields};
    return build_check(&compiler->build) ? build_copy(&compiler->build, relation) : NULL;
}

Relation *compiler_query(Compiler *compiler, QueryNode query, GPtrArray *fields)
{
    query.columns = compiler_values(compiler, fields);
    Relation relation = {.query = build_copy(&compiler->build, query), .fields = fields};
    return build_check(&compiler->build) ? build_copy(&compiler->build, relation) : NULL;
}

Source *compiler_subquery(Compiler *compiler, QueryNode *query)
{
    Source source = {.kind = SOURCE_SUBQUERY, .query = query};
    return build_copy(&compiler->build, source);
}

QueryNode *compiler_select(Compiler *compiler, Source *from, Exprs values)
{
    QueryNode query = {.kind = QUERY_SELECT,
                       .select = {.from = from, .items = compiler_list(compiler)}};
    for (size_t i = 0; i < values.count; i++)
        compiler_define(compiler, query.select.items, values.at[i], NULL);
    return build_copy(&compiler->build, query);
}

const Piece *compiler_piece(const Compiler *compiler, const json_t *node)
{
    const Rewritten *text = compiler->script->text;
    const json_t *location = tree_child(node, "query_location");
    if (!location)
        return NULL;
    return rewritten_piece(text, rewritten_index_at(text, (size_t)json_integer_value(location)));
}

const Piece *compiler_literal(const Compiler *compiler, const json_t *node)
{
    const char *number = json_text_of(node, "identifier");
    return number ? rewritten_piece(compiler->script->text, g_ascii_strtoll(number, NULL, 10) - 1)
                  : NULL;
}

/* A subscript or a field has no place of its own. */
static const Piece *place_of(const Compiler *compiler, const json_t *node)
{
    const Piece *piece = NULL;
    for (; node && !piece; node = tree_at(node, "children", 0))
        piece = compiler_literal(compiler, node) ? compiler_literal(compiler, node)
                                                 : compiler_piece(compiler, node);
    return piece;
}

void *compiler_locate(Compiler *compiler, const json_t *node)
{
    const Piece *piece = place_of(compiler, node);
    if (piece && !compiler->located) {
        error_locate(compiler->build.error, compiler->script->text->source, piece->token.offset);
        compiler->located = true;
    }
    return NULL;
}

void *compiler_fail(Compiler *compiler, const json_t *node, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(compiler->build.error, code, "%s", message);
    return compiler_locate(compiler, node);
}

void *compiler_refuse(Compiler *compiler, const json_t *node, const char *what)
{
    return compiler_fail(compiler, node, ERR_UNSUPPORTED, "%s is not supported", what);
}

bool compiler_charge(Compiler *compiler, size_t terms)
{
    compiler->terms += terms;
    return compiler->terms <= FREE_TERMS + TERMS_PER_BYTE * compiler->written_bytes ||
           error_set(compiler->build.error, ERR_LIMIT,
                     "the query is too complex: its WITH entries, views, scalar subqueries or "
                     "BETWEENs build on each other too many times");
}

void compiler_note(Compiler *compiler, const Expr *value, const json_t *node)
{
    if (value->kind == EXPR_COLUMN || value->literal ||
        g_hash_table_contains(compiler->written, value))
        return;
    const Piece *piece = compiler->script->view ? NULL : place_of(compiler, node);
    g_hash_table_insert(compiler->written, (Expr *)value,
                        GSIZE_TO_POINTER(piece ? piece->token.offset + 1 : 0));
}
