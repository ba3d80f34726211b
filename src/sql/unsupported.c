#include "sql/unsupported.h"

#include "base/error.h"
#include "sql/token.h"

#define MAX_WORDS 5

/* clang-format off */
static const char *const openings[] = {
    "UPSERT", "IMPORT", "EXPORT",
    "CREATE GLOBAL TEMPORARY VIEW", "CREATE OR REPLACE GLOBAL", "CREATE OR REPLACE MATERIALIZED VIEW",
    "CREATE INDEX", "DROP INDEX",
    "SHOW CREATE DATABASE", "SHOW LOCKS", "SHOW TRANSACTIONS", "SHOW COMPACTIONS",
    "SHOW PRINCIPALS", "SET ROLE", "LOCK TABLE", "UNLOCK TABLE",
    "START TRANSACTION", "BEGIN", "COMMIT", "ROLLBACK", "EXPLAIN AST",
    "EXPLAIN AUTHORIZATION", "EXPLAIN DDL", "EXPLAIN LOCKS", "EXPLAIN REOPTIMIZATION",
};
static const char *const foreign_code[] = {
    "CREATE FUNCTION", "CREATE TEMPORARY FUNCTION", "CREATE AGGREGATE FUNCTION", "DROP FUNCTION",
    "DROP TEMPORARY FUNCTION", "ADD JAR", "ADD JARS", "ADD FILE", "ADD FILES", "ADD ARCHIVE",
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

static bool check_openings(const char *text, const Token *tokens, const char *const *list,
                           size_t count, GError **error)
{
    const Token *explained = tokens + token_is(tokens[0], "EXPLAIN");
    for (size_t i = 0; i < count; i++)
        if (starts_with(tokens, list[i]) || starts_with(explained, list[i]))
            return error_set_at(error, ERR_UNSUPPORTED, text, tokens[0].offset,
                                "%s is not supported", list[i]);
    return true;
}

bool unsupported_check(const char *text, GError **error)
{
    g_autoptr(Lexer) lexer = lexer_new(text);
    Token tokens[MAX_WORDS] = {lexer_next(lexer)};
    for (size_t i = 1; i < MAX_WORDS && tokens[i - 1].kind == TOKEN_WORD; i++)
        tokens[i] = lexer_next(lexer);
    if (starts_with(tokens + token_is(tokens[0], "EXPLAIN"), "ROLLBACK RESOURCE"))
        return true;
    if (!check_openings(text, tokens, foreign_code, G_N_ELEMENTS(foreign_code), error))
        return error_hint(error,
                          "The server runs no Java and no scripts. SHOW FUNCTIONS lists what is "
                          "built in, and CREATE TEMPORARY MACRO names an expression.");
    return check_openings(text, tokens, openings, G_N_ELEMENTS(openings), error);
}
