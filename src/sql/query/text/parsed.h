/* The engine's own parser turns the rewritten text into a JSON tree. */
#pragma once

#include "base/json.h"
#include "sql/query/text/rewrite.h"

/* The engine's parser. It gives a new string, without members that are null or have their default.
 */
typedef struct {
    char *(*sql_to_json)(void *engine, const char *sql, GError **error);
    void *engine;
} EngineSyntax;

/* The whole document. A syntax error points at the user's text and says what would fit there. */
json_t *parsed_new(const EngineSyntax *syntax, const Rewritten *query, GError **error);

/* A new node, such as the parser would have made of that piece. */
json_t *parsed_literal(const Rewritten *query, const Piece *literal);

/* The top query node of a document. This and the rest give borrowed values. */
json_t *parsed_root(const json_t *document);

/* NULL if the member is missing. */
const json_t *parsed_child(const json_t *node, const char *key);

/* For a member that is a list. */
size_t parsed_count(const json_t *node, const char *key);
const json_t *parsed_at(const json_t *node, const char *key, size_t index);

/* The name that the user wrote, or NULL if the text is empty or was made up. */
const char *parsed_name(const json_t *text);
const char *parsed_name_of(const json_t *node, const char *key);
