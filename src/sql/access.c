#include "sql/access.h"

#include "base/error.h"

void access_add_word(Parse *parse, Phrase word)
{
    g_ptr_array_add(parse->statement->roles, (char *)word.text);
}

bool access_take_roles(Parse *parse)
{
    const GPtrArray *words = parse->statement->roles;
    if (parse->statement->granted_columns->len)
        return error_set(&parse->error, ERR_SYNTAX,
                         "syntax error: a grant on columns needs ON TABLE");
    for (guint i = 0; i < words->len; i++)
        if (privilege_parse(words->pdata[i]))
            return error_set(&parse->error, ERR_SYNTAX,
                             "syntax error: the privilege %s needs ON TABLE or ON DATABASE",
                             (char *)words->pdata[i]);
    return true;
}

bool access_take_privileges(Parse *parse)
{
    Statement *statement = parse->statement;
    if (statement->granted_columns->len && !statement->name)
        return error_set(&parse->error, ERR_INVALID, "A grant on columns needs ON TABLE");
    for (guint i = 0; i < statement->roles->len; i++) {
        const char *word = statement->roles->pdata[i];
        Privileges named = privilege_parse(word);
        if (!named) {
            error_set(&parse->error, ERR_UNSUPPORTED, "The privilege %s is not supported", word);
            return error_hint(
                &parse->error,
                "There are SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP and ALL.");
        }
        if (statement->uri && named != PRIVILEGE_ALL)
            return error_set(&parse->error, ERR_INVALID, "The only privilege on a URI is ALL");
        if (statement->name && named == PRIVILEGE_CREATE)
            return error_set(&parse->error, ERR_INVALID,
                             "CREATE is a privilege on a database, not on a table");
        statement->privileges |= statement->name ? named & ~PRIVILEGE_CREATE : named;
    }
    g_ptr_array_set_size(statement->roles, 0);
    return true;
}

bool access_take_columns(Parse *parse, Phrase word)
{
    parse->statement->privileges |= PRIVILEGE_COLUMNS;
    return privilege_parse(word.text) == PRIVILEGE_SELECT ||
           error_set(&parse->error, ERR_UNSUPPORTED, "Only SELECT can be granted on columns");
}

void access_name_owner(Parse *parse, PrincipalKind kind, Phrase name)
{
    parse->statement->alteration = ALTER_OWNER;
    parse->statement->value = name.text;
    access_add_principal(parse, kind, name);
}

void access_add_principal(Parse *parse, PrincipalKind kind, Phrase name)
{
    Principal principal = {kind, name.text};
    g_array_append_val(parse->statement->principals, principal);
}

void access_widen_all(Parse *parse)
{
    Statement *statement = parse->statement;
    if (!statement->database && g_str_equal(statement->name, "all"))
        statement->name = NULL;
}
