/* The grammar's actions for constraints. Each that can fail sets parse->error. */
#pragma once

#include "sql/parse.h"
#include "table/constraint.h"

/* Adds one to the draft, whose columns are then read into parse->list. */
bool constraint_clause_begin(Parse *parse, Token first, ConstraintKind kind);

/* The rest are about the one that was added last. */

/* It is on the column that was read last. */
void constraint_clause_take_column(Parse *parse);

void constraint_clause_name(Parse *parse, Phrase name);

/* Its expression runs from one token to another. */
bool constraint_clause_text(Parse *parse, Token first, Token last);

/* The table that it references, whose columns are then read into parse->list. */
void constraint_clause_parent(Parse *parse, const char *database, Phrase table);

/* ENABLE, DISABLE, ENFORCED, VALIDATE, RELY or one of their opposites; NOT for NOT ENFORCED. */
bool constraint_clause_trait(Parse *parse, Token word);

/* Reads on to the bracket that closes `opening`, which becomes parse->last. */
bool constraint_clause_skip(Parse *parse, Token opening, bool takes_queries);
