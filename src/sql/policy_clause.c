#include "sql/policy_clause.h"

#include "base/error.h"
#include "sql/constraint_clause.h"

bool policy_clause_read(Parse *parse, Token opening)
{
    if (!constraint_clause_skip(parse, opening, true))
        return false;
    size_t length = parse->last.offset - opening.offset - 1;
    if (length > MAX_POLICY_BYTES)
        return error_set_at(&parse->error, ERR_LIMIT, parse->source, opening.offset,
                            "a policy's expression has at most %d bytes", MAX_POLICY_BYTES);
    g_autofree char *text = g_strndup(opening.text + 1, length);
    parse->statement->value = g_string_chunk_insert(parse->statement->arena, g_strstrip(text));
    return true;
}
