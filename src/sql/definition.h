/* The grammar's actions for tables and partitions. Each that can fail sets parse->error. */
#pragma once

#include "sql/parse.h"

/* The clauses that a statement may have only once. */
typedef enum {
    CLAUSE_COMMENT = 1 << 0,
    CLAUSE_KEYS = 1 << 1,
    CLAUSE_ROW_FORMAT = 1 << 2,
    CLAUSE_STORAGE = 1 << 3,
    CLAUSE_LOCATION = 1 << 4,
    CLAUSE_HANDLER = 1 << 5,
    CLAUSE_BUCKETS = 1 << 6,
    CLAUSE_SKEW = 1 << 7,
    CLAUSE_USING = 1 << 8,
    CLAUSE_OPTIONS = 1 << 9,
} Clause;

bool definition_take_clause(Parse *parse, Token first, Clause clause);

void definition_column_comment(Parse *parse, Phrase comment);
bool definition_like_file(Parse *parse, Phrase format, Phrase path);
bool definition_stored_as(Parse *parse, Phrase name);
bool definition_input_format(Parse *parse, Phrase class_name);
bool definition_serde(Parse *parse, Phrase class_name);
void definition_set_serde(Parse *parse, const char *property, Phrase value);

/* A NULL value stands for a property to unset. */
bool definition_property(Parse *parse, Phrase name, const char *value);

/*
 * Sets the draft's format and its declaration from the storage and the SerDe that were named. The
 * format is FORMAT_OTHER if such files cannot be read.
 */
bool definition_choose_format(Parse *parse);

/* The same, and checks that CREATE TABLE has the clauses that it needs. */
bool definition_finish(Parse *parse);

/* That the draft's format is one that a table of plain files can have. */
bool definition_check_readable(const Table *draft, GError **error);

/* That a table made AS SELECT has no columns from elsewhere. */
bool definition_check_query(Parse *parse);

bool definition_compaction(Parse *parse, Phrase kind);

bool definition_begin_partition(Parse *parse, Token keyword);
void definition_partition_term(Parse *parse, Phrase column, unsigned test, const char *value);
void definition_locate_partition(Parse *parse, Phrase location);

/* Values in a partition's specification: a number, TRUE or FALSE, or a DATE or TIMESTAMP. */
Phrase definition_number(Parse *parse, const char *sign, Token digits);
Phrase definition_word_value(Parse *parse, Token word, const Phrase *text);
