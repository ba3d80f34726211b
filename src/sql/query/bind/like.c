#include "sql/query/bind/like.h"

#include <string.h>

#include "sql/query/bind/term.h"
#include "sql/query/function/call.h"
#include "sql/query/function/use.h"
#include "sql/query/text/word.h"

static const Expr *match(Binder *binder, const char *name, const Expr *text, const Expr *pattern)
{
    if (!pattern)
        return NULL;
    return function_call(&binder->build, &(Call){.name = name, .arguments = EXPRS(text, pattern)});
}

static const Expr *match_several(Binder *binder, const Scope *scope, const json_t *form,
                                 const char *name, const Expr *text)
{
    if (!parsed_count(form, "children"))
        return binder_fail(binder, form, ERR_SYNTAX, "syntax error: expected a pattern");
    GPtrArray *parts = term_bind_all(binder, scope, parsed_child(form, "children"));
    for (guint i = 0; parts && i < parts->len; i++)
        if (!(parts->pdata[i] = (Expr *)match(binder, name, text, parts->pdata[i])))
            return NULL;
    bool is_any = json_text_is(form, "function_name", FORM_LIKE_ANY);
    return parts ? expr_connect(&binder->build, is_any ? "OR" : "AND", exprs_of(parts)) : NULL;
}

static bool ends_in_escape(const char *pattern, char escape)
{
    for (; *pattern; pattern++)
        if (*pattern == escape && !*++pattern)
            return true;
    return false;
}

static const Expr *match_escaped(Binder *binder, const Scope *scope, const json_t *node,
                                 const Piece *word, const Expr *text)
{
    Build *build = &binder->build;
    const json_t *written = parsed_at(node, "children", 2);
    const Piece *escape = binder_literal(binder, written);
    if (!word_is(word, "like ilike"))
        return binder_fail(binder, node, ERR_SYNTAX, "syntax error: only LIKE takes an ESCAPE");
    if (!escape || escape->value_length != 1 || !*escape->value)
        return binder_fail(binder, written, ERR_INVALID, "ESCAPE takes one ASCII character");
    const Expr *pattern = term_bind(binder, scope, parsed_at(node, "children", 1));
    /* The operands must suit a plain LIKE. */
    if (!match(binder, word->value, text, pattern))
        return NULL;
    if (pattern->literal && ends_in_escape(pattern->literal, *escape->value))
        return binder_fail(binder, parsed_at(node, "children", 1), ERR_INVALID,
                           "the pattern must not end in its escape character");
    DataType string = SIMPLE_TYPE(TYPE_STRING);
    return use_helper(build, word_is(word, "like") ? HELPER_LIKE_ESCAPED : HELPER_ILIKE_ESCAPED,
                      SIMPLE_TYPE(TYPE_BOOLEAN),
                      EXPRS(expr_cast(build, text, string), expr_cast(build, pattern, string),
                            expr_literal(build, string, escape->value)));
}

const Expr *like_bind(Binder *binder, const Scope *scope, const json_t *node, const Piece *word)
{
    const char *name = word_is(word, "rlike regexp") ? "rlike" : word->value;
    const json_t *right = parsed_at(node, "children", 1);
    const Expr *text = term_bind(binder, scope, parsed_at(node, "children", 0));
    if (!text)
        return NULL;
    if (parsed_count(node, "children") > 2)
        return match_escaped(binder, scope, node, word, text);
    if (json_text_is(right, "function_name", FORM_LIKE_ANY) ||
        json_text_is(right, "function_name", FORM_LIKE_ALL)) {
        const Expr *held = term_hold(binder, text);
        return term_release(binder, text, held, match_several(binder, scope, right, name, held));
    }
    return match(binder, name, text, term_bind(binder, scope, right));
}
