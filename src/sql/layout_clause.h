/* The grammar's actions for CLUSTERED, SORTED and SKEWED BY. Each that can fail sets parse->error.
 */
#pragma once

#include "sql/parse.h"
#include "table/declaration.h"

/* Starts that member of the draft's declaration, and its list of columns. */
void layout_clause_begin(Parse *parse, const char *member);

/* Adds a name or a value to parse->list. */
bool layout_clause_add(Parse *parse, Phrase item);

bool layout_clause_count(Parse *parse, Token count);

/* The column just listed is DESC. */
void layout_clause_descend(Parse *parse);

/* Around each row of skewed values. */
void layout_clause_begin_row(Parse *parse);
bool layout_clause_end_row(Parse *parse);

bool layout_clause_directories(Parse *parse, Token keyword);
void layout_clause_no_directories(Parse *parse);

/* For ALTER TABLE: the member is to go. */
void layout_clause_remove(Parse *parse, const char *member);
