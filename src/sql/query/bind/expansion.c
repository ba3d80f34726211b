#include "sql/query/bind/expansion.h"

#include <string.h>

#include "sql/macro.h"
#include "sql/query/bind/term.h"

typedef struct {
    Script script;
    const json_t *expression;
} Body;

const json_t *expansion_find(const Binder *binder, const char *name)
{
    return name ? json_object_get(binder->script->macros, name) : NULL;
}

/* The parser is shown SELECT (body). */
static Rewritten *rewrite_body(const char *source, SqlDialect dialect, GError **error)
{
    g_autoptr(GArray) tokens = tokens_read(source);
    const Token before[] = {{TOKEN_WORD, "SELECT", strlen("SELECT"), 0}, {TOKEN_SYMBOL, "(", 1, 0}};
    Token after = {TOKEN_SYMBOL, ")", 1, strlen(source)};
    g_array_insert_val(tokens, tokens->len - 1, after);
    g_array_prepend_vals(tokens, before, G_N_ELEMENTS(before));
    g_autoptr(Rewritten) text = rewrite_tokens(source, tokens, dialect, error);
    gssize closing = text ? rewritten_piece(text, 1)->partner : -1;
    if (closing >= 0 && closing != (gssize)text->pieces->len - 2) {
        rewritten_expect(text, closing, "the end of the statement", error);
        return NULL;
    }
    return g_steal_pointer(&text);
}

const json_t *expansion_parse(Binder *binder, const char *source, Script *script)
{
    Rewritten *text = rewrite_body(source, binder->build.facts.manner.dialect, binder->build.error);
    const json_t *root = binder_parse(binder, text);
    if (!root)
        return NULL;
    binder->written_bytes += strlen(source);
    script->text = text;
    return parsed_at(root, "select_list", 0);
}

static Body *read_body(Binder *binder, const json_t *macro)
{
    Body *body = g_hash_table_lookup(binder->bodies, macro);
    if (body)
        return body;
    body = build_new(&binder->build, Body, 1);
    body->script = (Script){.macros = json_object_get(macro, MACRO_CALLS), .is_macro = true};
    body->expression = expansion_parse(binder, json_text_of(macro, MACRO_BODY), &body->script);
    if (!body->expression)
        return NULL;
    g_hash_table_insert(binder->bodies, (json_t *)macro, body);
    return body;
}

static const Expr *bind_body(Binder *binder, const json_t *macro, const GPtrArray *fields)
{
    Body *body = read_body(binder, macro);
    if (!body)
        return NULL;
    Script *caller = binder->script;
    guint subqueries = binder->subqueries->len;
    binder->script = &body->script;
    const Expr *value =
        term_bind(binder, &(Scope){.fields = fields, .clause = "a macro"}, body->expression);
    if (value && binder->subqueries->len > subqueries)
        value = binder_refuse(binder, NULL, "a subquery in a macro");
    binder->script = caller;
    return value;
}

const Expr *expansion_bind(Binder *binder, const char *name, Exprs arguments)
{
    Build *build = &binder->build;
    const json_t *macro = expansion_find(binder, name);
    g_autoptr(GPtrArray) parameters = macro_parameters(macro);
    if (parameters->len != arguments.count)
        return binder_fail(binder, NULL, ERR_INVALID, "the macro %s takes %u arguments, not %zu",
                           name, parameters->len, arguments.count);
    GPtrArray *fields = binder_list(binder);
    const Expr **given = build_new(build, const Expr *, arguments.count);
    for (guint i = 0; i < parameters->len; i++) {
        const Column *parameter = parameters->pdata[i];
        if (!(given[i] = expr_cast(build, arguments.at[i], expr_keep_type(build, parameter->type))))
            return NULL;
        const Expr *value = term_hold(binder, given[i]);
        binder_field(binder, fields,
                     (Field){.name = build_intern(build, parameter->name), .value = value});
    }
    binder->result->used_macros = true;
    const Expr *value = bind_body(binder, macro, fields);
    if (!value) {
        g_prefix_error(build->error, "in the macro %s: ", name);
        binder->located = false;
        return NULL;
    }
    for (guint i = 0; i < fields->len; i++)
        value = term_release(binder, given[i], ((Field *)fields->pdata[i])->value, value);
    return value;
}
