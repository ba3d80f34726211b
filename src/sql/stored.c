#include "sql/stored.h"

#include "base/text.h"
#include "sql/token.h"

void stored_gather_names(const char *text, json_t *names)
{
    g_autoptr(Lexer) lexer = lexer_new(text);
    for (Token token; (token = lexer_next(lexer)).kind != TOKEN_END;) {
        if (token.kind != TOKEN_WORD && token.kind != TOKEN_QUOTED_NAME)
            continue;
        g_autofree char *name = token_name(token);
        g_autofree char *folded = text_fold(name);
        json_object_set_new(names, folded, json_true());
    }
}

bool stored_suits(DataType value, DataType column)
{
    if (value.kind == TYPE_VOID || value.kind == column.kind)
        return true;
    if (datatype_is_time(column))
        return datatype_is_time(value) || datatype_is_text(value);
    if (datatype_is_text(column))
        return !datatype_is_nested(value);
    return datatype_is_number(value) && datatype_is_number(column);
}
