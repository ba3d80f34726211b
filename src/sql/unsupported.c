#include "sql/unsupported.h"

#include "base/error.h"
#include "sql/token.h"

#define MAX_WORDS 5

/* clang-format off */
static const char *const openings[] = {
    "UPSERT", "IMPORT", "EXPORT", "CREATE FUNCTION", "CREATE TEMPORARY FUNCTION", "DROP FUNCTION",
    "CREATE GLOBAL TEMPORARY VIEW", "CREATE OR REPLACE GLOBAL", "CREATE OR REPLACE MATERIALIZED VIEW",
    "CREATE INDEX", "DROP INDEX",
    "SHOW CREATE DATABASE", "SHOW LOCKS", "SHOW TRANSACTIONS", "SHOW COMPACTIONS",
    "SHOW PRINCIPALS", "SET ROLE", "LOCK TABLE", "UNLOCK TABLE", "ADD JAR", "ADD FILE",
    "START TRANSACTION", "BEGIN", "COMMIT", "ROLLBACK", "EXPLAIN ANALYZE", "EXPLAIN AST",
    "EXPLAIN AUTHORIZATION", "EXPLAIN DDL", "EXPLAIN LOCKS", "EXPLAIN REOPTIMIZATION",
};
/* clang-format on */

static bool starts_with(const Token *tokens, const char *opening)
{
    g_auto(GStrv) words = g_strsplit(opening, " ", MAX_WORDS);
    for (size_t i = 0; words[i]; i++)
        if (!token_is(tokens[i], words[i]))
            return false;
    return true;
}

bool unsupported_check(const char *text, GError **error)
{
    g_autoptr(Lexer) lexer = lexer_new(text);
    Token tokens[MAX_WORDS] = {lexer_next(lexer)};
    for (size_t i = 1; i < MAX_WORDS && tokens[i - 1].kind == TOKEN_WORD; i++)
        tokens[i] = lexer_next(lexer);
    const Token *explained = tokens + token_is(tokens[0], "EXPLAIN");
    if (starts_with(explained, "ROLLBACK RESOURCE"))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (starts_with(tokens, openings[i]) || starts_with(explained, openings[i]))
            return error_set_at(error, ERR_UNSUPPORTED, text, tokens[0].offset,
                                "%s is not supported", openings[i]);
    return true;
}
