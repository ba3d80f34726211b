#include "sql/query/text/parsed.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

/*
 * Tried in place of the token that the parser refused. What it then accepts is what it expected.
 * JOIN has a name after it because the engine also takes it for the name of a function.
 */
static const struct {
    const char *sql;
    const char *description;
} probes[] = {
    {"1", "an expression"}, {"\"x\"", "a name"}, {"SELECT", "SELECT"}, {",", "','"},
    {")", "')'"},           {"FROM", "FROM"},    {"AS", "AS"},         {"ON", "ON"},
    {"JOIN x", "JOIN"},     {"WHERE", "WHERE"},  {"BY x", "BY"},       {"WHEN", "WHEN"},
    {"THEN", "THEN"},       {"END", "END"},      {"NULL", "NULL"},     {"=", "an operator"},
    {"(", "'('"},
};

static json_t *parse(const EngineSyntax *syntax, const char *sql, GError **error)
{
    g_autofree char *text = syntax->sql_to_json(syntax->engine, sql, error);
    if (!text)
        return NULL;
    json_error_t fault;
    json_t *document = json_loads(text, 0, &fault);
    if (!document)
        error_set(error, ERR_LIMIT, "The query is too complex: %s", fault.text);
    return document;
}

/* The byte offset of a syntax error, which the engine gives in characters. */
static size_t error_offset(const json_t *document, const char *sql)
{
    const char *position = json_text_of(document, "position");
    glong characters = position ? (glong)g_ascii_strtoll(position, NULL, 10) : G_MAXLONG;
    characters = CLAMP(characters, 0, g_utf8_strlen(sql, -1));
    return (size_t)(g_utf8_offset_to_pointer(sql, characters) - sql);
}

static bool is_syntax_error(const json_t *document)
{
    return json_text_is(document, "error_subtype", "SYNTAX_ERROR") &&
           g_str_has_prefix(json_text_of(document, "error_message"), "syntax error");
}

static bool accepts(const EngineSyntax *syntax, const char *prefix, const char *next)
{
    g_autofree char *sql = g_strconcat(prefix, next, NULL);
    g_autoptr(json_t) document = parse(syntax, sql, NULL);
    if (!document || !is_syntax_error(document))
        return document != NULL;
    return *next && error_offset(document, sql) >= strlen(sql);
}

static void report_syntax_error(const EngineSyntax *syntax, const Rewritten *query, size_t offset,
                                GError **error)
{
    const Piece *piece = rewritten_piece(query, rewritten_index_at(query, offset));
    g_autofree char *prefix = g_strndup(query->sql->str, piece->start);
    g_autoptr(GPtrArray) expected = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        /* Any name could start a call, so a bracket is worth naming only if nothing else fits. */
        if ((*probes[i].sql == '(' && expected->len) || !accepts(syntax, prefix, probes[i].sql))
            continue;
        g_ptr_array_add(expected, (char *)probes[i].description);
        /* Names, brackets and NULL all start expressions. */
        if (i == 0)
            break;
    }
    if (accepts(syntax, prefix, ""))
        g_ptr_array_add(expected, "the end of the statement");
    token_syntax_error(piece->token, query->source, expected, error);
}

static void report_other_error(const char *message, GError **error)
{
    g_autoptr(GString) text = g_string_new(message);
    g_string_replace(text, "\"" NAME_MARK, "\"", 0);
    error_set(error, ERR_SYNTAX, "%s", text->str);
}

json_t *parsed_new(const EngineSyntax *syntax, const Rewritten *query, GError **error)
{
    g_autoptr(json_t) document = parse(syntax, query->sql->str, error);
    if (!document || !json_flag_of(document, "error"))
        return g_steal_pointer(&document);
    const char *message = json_text_of(document, "error_message");
    if (is_syntax_error(document))
        report_syntax_error(syntax, query, error_offset(document, query->sql->str), error);
    else if (strstr(message, "Max expression depth") || strstr(message, "memory exhausted"))
        error_set(error, ERR_LIMIT, "The query is too complex: it nests more than 1000 deep");
    else if (strstr(message, "Only SELECT statements"))
        error_set(error, ERR_UNSUPPORTED, "Only SELECT is supported after WITH or FROM");
    else
        report_other_error(message, error);
    return NULL;
}

json_t *parsed_literal(const Rewritten *query, const Piece *literal)
{
    return json_pack("{ssso}", "class", "PARAMETER", "identifier",
                     json_sprintf("%td", literal - rewritten_piece(query, 0) + 1));
}

json_t *parsed_root(const json_t *document)
{
    return json_object_get(json_array_get(json_object_get(document, "statements"), 0), "node");
}

const json_t *parsed_child(const json_t *node, const char *key)
{
    return json_object_get(node, key);
}

size_t parsed_count(const json_t *node, const char *key)
{
    return json_array_size(json_object_get(node, key));
}

const json_t *parsed_at(const json_t *node, const char *key, size_t index)
{
    return json_array_get(json_object_get(node, key), index);
}

const char *parsed_name(const json_t *text)
{
    const char *name = json_string_value(text);
    return name && *name == *NAME_MARK ? name + 1 : NULL;
}

const char *parsed_name_of(const json_t *node, const char *key)
{
    return parsed_name(json_object_get(node, key));
}
