#include "sql/constraint_clause.h"

#include "base/error.h"

#define MAX_EXPRESSION_BYTES 4096

static void set_flag(Parse *parse, const char *name, bool value)
{
    json_object_set_new(parse->constraint, name, json_boolean(value));
}

static void begin_list(Parse *parse, const char *name)
{
    parse->list = json_array();
    json_object_set_new(parse->constraint, name, parse->list);
}

bool constraint_clause_begin(Parse *parse, Token first, ConstraintKind kind)
{
    Table *draft = parse->statement->draft;
    parse->constraint = json_pack("{ss sb sb}", "kind", constraint_words[kind], "enabled",
                                  !constraint_is_key(kind), "rely", true);
    json_array_append_new(constraint_list(draft), parse->constraint);
    begin_list(parse, "columns");
    return constraint_count(draft) <= MAX_CONSTRAINTS ||
           error_set_at(&parse->error, ERR_LIMIT, parse->source, first.offset,
                        "a table has at most %d constraints", MAX_CONSTRAINTS);
}

void constraint_clause_take_column(Parse *parse)
{
    const GPtrArray *columns = parse->statement->draft->columns;
    const Column *column = columns->pdata[columns->len - 1];
    json_array_append_new(json_object_get(parse->constraint, "columns"), json_string(column->name));
}

void constraint_clause_name(Parse *parse, Phrase name)
{
    if (name.text)
        json_object_set_new(parse->constraint, "name", json_string(name.text));
}

bool constraint_clause_text(Parse *parse, Token first, Token last)
{
    size_t length = last.offset + last.length - first.offset;
    if (length > MAX_EXPRESSION_BYTES)
        return error_set_at(&parse->error, ERR_LIMIT, parse->source, first.offset,
                            "a DEFAULT or CHECK has at most %d bytes", MAX_EXPRESSION_BYTES);
    json_object_set_new(parse->constraint, "text", json_stringn(first.text, length));
    return true;
}

void constraint_clause_parent(Parse *parse, const char *database, Phrase table)
{
    if (database)
        json_object_set_new(parse->constraint, "parent_database", json_string(database));
    json_object_set_new(parse->constraint, "parent_table", json_string(table.text));
    begin_list(parse, "parent_columns");
}

static bool refuse_trait(Parse *parse, Token word, const char *message, const char *hint)
{
    error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, word.offset, "%s", message);
    return error_hint(&parse->error, "%s", hint);
}

bool constraint_clause_trait(Parse *parse, Token word)
{
    const Table *draft = parse->statement->draft;
    if (!parse->constraint)
        return error_set_at(&parse->error, ERR_SYNTAX, parse->source, word.offset,
                            "syntax error: %.*s must follow a constraint", (int)word.length,
                            word.text);
    if (token_is(word, "VALIDATE"))
        return refuse_trait(parse, word, "constraints with VALIDATE are not supported",
                            "As in Hive, the rows that a table already has are not checked.");
    if (token_is(word, "ENABLE") || token_is(word, "ENFORCED")) {
        if (constraint_is_key(constraint_at(draft, constraint_count(draft) - 1).kind))
            return refuse_trait(parse, word, "enforced keys are not supported",
                                "As in Hive, a key is only recorded: mark it DISABLE.");
        set_flag(parse, "enabled", true);
    } else if (token_is(word, "DISABLE") || token_is(word, "NOT")) {
        set_flag(parse, "enabled", false);
        set_flag(parse, "rely", false);
    } else if (!token_is(word, "NOVALIDATE")) {
        set_flag(parse, "rely", token_is(word, "RELY"));
    }
    return true;
}

bool constraint_clause_skip(Parse *parse, Token opening, bool takes_queries)
{
    for (int depth = 1; depth;) {
        Token token = parse->last = lexer_next(parse->lexer);
        if (!token_check(token, parse->source, &parse->error))
            return false;
        if (token.kind == TOKEN_END || token_is(token, ";"))
            return error_set_at(&parse->error, ERR_SYNTAX, parse->source, opening.offset,
                                "syntax error: this bracket is never closed");
        if (!takes_queries && token_is(token, "SELECT"))
            return parse_unsupported(parse, token, "subqueries in a constraint");
        depth += token_is(token, "(") - token_is(token, ")");
    }
    return true;
}
