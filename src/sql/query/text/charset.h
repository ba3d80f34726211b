/* Hive's strings in a character set, such as _UTF-8 0xC3A9 and _UTF-8 'abc'. */
#pragma once

#include "sql/token.h"

typedef struct {
    const char *name;
    size_t tokens; /* of the whole literal; 0 if none starts there */
} CharsetLiteral;

/* `rest` are the tokens after `first`, up to a TOKEN_END. */
CharsetLiteral charset_find(Token first, const Token *rest);

/* Gives the text of its last token in UTF-8, or NULL if those bytes are none in the set. */
GString *charset_decode(const char *name, Token bytes);
