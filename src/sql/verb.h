/* What a statement does, told from its tokens before any parser sees it. */
#pragma once

#include "sql/token.h"

/* Its first word, or the INSERT that Hive lets follow a WITH or a FROM. */
Token verb_of(const char *statement);
