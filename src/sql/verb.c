#include "sql/verb.h"

Token verb_of(const char *statement)
{
    g_autoptr(Lexer) lexer = lexer_new(statement);
    Token first = lexer_next(lexer);
    if (!token_is(first, "WITH") && !token_is(first, "FROM"))
        return first;
    for (Token previous = first, token; (token = lexer_next(lexer)).kind != TOKEN_END;
         previous = token)
        if (token_is(previous, "INSERT") &&
            (token_is(token, "INTO") || token_is(token, "OVERWRITE")))
            return previous;
    return first;
}
