#include "sql/explain.h"

#include "base/error.h"

/* Each picks a view of Hive's or Spark's own plans, where there is only one here. */
static const char *const idle_options[] = {
    "EXTENDED", "LOGICAL", "CBO",      "COST",       "JOINCOST", "VECTORIZATION",
    "ONLY",     "SUMMARY", "OPERATOR", "EXPRESSION", "DETAIL",   "DEBUG",
};

static bool take_option(Statement *statement, Token token, Token next)
{
    if (token_is(token, "ANALYZE") && !token_is(next, "TABLE")) {
        statement->analyze = true;
        return true;
    }
    if (token_is(token, "DEPENDENCY")) {
        statement->explanation = EXPLAIN_INPUTS;
        return true;
    }
    if (token_is(token, "FORMATTED")) {
        statement->explanation = MAX(statement->explanation, EXPLAIN_JSON);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(idle_options); i++)
        if (token_is(token, idle_options[i]))
            return true;
    return false;
}

size_t explain_skip(Parse *parse)
{
    g_autoptr(Lexer) ahead = lexer_new(parse->source);
    if (!token_is(lexer_next(ahead), "EXPLAIN"))
        return 0;
    Token token = lexer_next(ahead);
    if (token_is(token, "ROUTE"))
        return 0;
    lexer_next(parse->lexer);
    for (Token next; take_option(parse->statement, token, next = lexer_next(ahead)); token = next)
        lexer_next(parse->lexer);
    return token.offset;
}

/* Of a CREATE TABLE ... AS, only the query is run. Any other statement is not run at all. */
static StatementKind kind_of_explain(const Statement *statement)
{
    if (!statement->analyze || statement->explanation == EXPLAIN_INPUTS || !statement->query_offset)
        return STATEMENT_EXPLAIN;
    switch (statement->kind) {
    case STATEMENT_QUERY:
    case STATEMENT_CREATE_TABLE:
    case STATEMENT_CREATE_ICEBERG:
        return STATEMENT_PROFILE_QUERY;
    case STATEMENT_WRITE:
        return STATEMENT_PROFILE_WRITE;
    default:
        return STATEMENT_EXPLAIN;
    }
}

bool explain_wrap(Parse *parse, size_t offset)
{
    Statement *statement = parse->statement;
    switch (statement->kind) {
    case STATEMENT_EMPTY:
        return error_set_at(&parse->error, ERR_SYNTAX, parse->source, offset,
                            "syntax error: expected a statement after EXPLAIN");
    case STATEMENT_PLAN:
    case STATEMENT_APPLY:
    case STATEMENT_ROLLBACK:
    case STATEMENT_CREATE_SCHEDULE:
    case STATEMENT_DROP_SCHEDULE:
        statement->explain = true;
        return true;
    case STATEMENT_QUERY:
    case STATEMENT_WRITE:
        statement->query_offset = offset;
        break;
    /* These end in an expression, which is no query. */
    case STATEMENT_CREATE_MACRO:
    case STATEMENT_SHOW_PARTITIONS:
        statement->query_offset = 0;
        G_GNUC_FALLTHROUGH;
    default:
        statement->explain = true;
        break;
    }
    statement->kind = kind_of_explain(statement);
    statement->database = statement->name = NULL;
    return true;
}
