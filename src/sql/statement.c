#include "sql/statement.h"

#include "base/error.h"
#include "gen/grammar.h"
#include "sql/explain.h"
#include "sql/table_properties.h"
#include "sql/unsupported.h"

#define ARENA_BLOCK 256
#define LONGEST_KEYWORD 32
#define LOOKAHEAD_BYTES 2048

static int grammar_token(Token token)
{
    switch (token.kind) {
    case TOKEN_END:
        return END;
    case TOKEN_QUOTED_NAME:
        return QUOTED_NAME;
    case TOKEN_STRING:
        return STRING;
    case TOKEN_NUMBER:
        return NUMBER;
    default:
        break;
    }
    g_autofree char *upper = g_ascii_strup(token.text, (gssize)MIN(token.length, LONGEST_KEYWORD));
    int keyword = grammar_find_token(upper);
    if (keyword)
        return keyword;
    if (token.kind == TOKEN_SYMBOL)
        return SQL_GRAMMAR_UNDEF;
    return g_ascii_isdigit(*token.text) ? QUANTITY : WORD;
}

static bool opens_constraint(Token before, Token word)
{
    static const char *const kinds[] = {"PRIMARY", "FOREIGN", "UNIQUE",    "CHECK",
                                        "NOT",     "DEFAULT", "REFERENCES"};
    g_autofree char *rest = g_strndup(word.text + word.length, LOOKAHEAD_BYTES);
    g_autoptr(Lexer) ahead = lexer_new(rest);
    Token name = lexer_next(ahead);
    Token kind = lexer_next(ahead);
    bool opens = token_is(before, "DROP");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        opens |= token_is(kind, kinds[i]);
    return opens && name.kind != TOKEN_END && name.kind != TOKEN_SYMBOL;
}

int sql_grammar_lex(SQL_GRAMMAR_STYPE *value, Parse *parse)
{
    Token before = parse->last;
    value->token = parse->last = lexer_next(parse->lexer);
    if (!token_check(parse->last, parse->source, &parse->error))
        return SQL_GRAMMAR_error;
    int token = grammar_token(parse->last);
    return token == K_CONSTRAINT && !opens_constraint(before, parse->last) ? WORD : token;
}

/* The grammar takes SET ROLE x for a question about the variable "role x". */
static bool may_set_role(const Statement *statement)
{
    return statement->kind == STATEMENT_SET && statement->name && !statement->value &&
           !g_str_equal(statement->name, "role");
}

Statement *statement_parse(const char *text, GError **error)
{
    return statement_parse_in(DIALECT_HIVE, text, error);
}

Statement *statement_parse_in(SqlDialect dialect, const char *text, GError **error)
{
    g_autoptr(Statement) statement = g_new0(Statement, 1);
    statement->arena = g_string_chunk_new(ARENA_BLOCK);
    statement->draft = table_new(NULL, NULL);
    statement->partitions = g_ptr_array_new_with_free_func((GDestroyNotify)spec_free);
    statement->partition_fields = g_array_new(FALSE, FALSE, sizeof(PartitionClause));
    statement->query_ids = g_ptr_array_new();
    statement->values = g_ptr_array_new();
    statement->roles = g_ptr_array_new();
    statement->granted_columns = g_ptr_array_new();
    statement->principals = g_array_new(FALSE, FALSE, sizeof(Principal));
    statement->command.condition = condition_new();

    g_autoptr(Lexer) lexer = lexer_new(text);
    Parse parse = {.source = text, .lexer = lexer, .statement = statement, .dialect = dialect};
    size_t explained = explain_skip(&parse);
    if (sql_grammar_parse(&parse) == 0 && (!explained || explain_wrap(&parse, explained)))
        return (!may_set_role(statement) || unsupported_check(text, error)) &&
                       table_properties_check(statement, error)
                   ? g_steal_pointer(&statement)
                   : NULL;
    if (error_code(parse.error) != ERR_SYNTAX || unsupported_check(text, error))
        g_propagate_error(error, parse.error);
    else
        g_error_free(parse.error);
    return NULL;
}

void statement_free(Statement *statement)
{
    g_string_chunk_free(statement->arena);
    table_free(statement->draft);
    g_ptr_array_unref(statement->partitions);
    g_ptr_array_unref(statement->query_ids);
    g_ptr_array_unref(statement->values);
    g_ptr_array_unref(statement->roles);
    g_ptr_array_unref(statement->granted_columns);
    g_array_unref(statement->partition_fields);
    g_array_unref(statement->principals);
    g_array_unref(statement->command.condition);
    g_free(statement);
}
