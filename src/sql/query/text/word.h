/* Tells keywords from names. Most of Hive's keywords are names too, so their neighbours decide. */
#pragma once

#include "sql/query/text/rewrite.h"

#define CLAUSE_WORDS                                                                               \
    "select from where group having window qualify order sort distribute cluster limit offset "    \
    "union intersect except minus values"

/* Whether it is one of the words or symbols that `list` has between spaces. */
bool word_is(const Piece *piece, const char *list);

/* The same for a keyword or a symbol that no phrase has replaced. */
bool word_is_syntax(const Piece *piece, const char *list);

bool word_ends_operand(const Piece *piece);

/* Every word is a name until this runs. */
void words_classify(Rewritten *query);
