/*
 * Binding turns the parser's tree into the typed one, from the bottom up: it resolves names, checks
 * rights, and applies Hive's types. This is what its parts share. All that they make lives as long
 * as the compiler, and NULL or false comes with an error.
 */
#pragma once

#include "base/error.h"
#include "sql/query/expr/expr.h"
#include "sql/query/translate.h"
#include "sql/query/tree/query.h"

/* A column, as the query's names find it. */
typedef struct {
    const char *database; /* this and the next may be NULL */
    const char *table;
    const char *name;
    const Expr *value;
    bool needs_table; /* USING has merged it with another */
    bool is_stored;   /* it comes straight from a table */
} Field;

/* A whole query, whose columns are its fields' values, or else a source. */
typedef struct {
    QueryNode *query;
    Source *source;
    GPtrArray *fields;
    bool has_star; /* so its columns change with those of a table */
} Relation;

typedef struct WithEntry WithEntry;

/* The user's query, or a view's. */
typedef struct Script {
    const Rewritten *text;
    const Table *view; /* NULL for the user's */
    WithEntry *entries;
    const struct Script *user; /* the one that names the view */
} Script;

/* The scan of a table whose rows a statement changes. */
typedef struct {
    const json_t *node; /* that names the table in a FROM, or NULL */
    OldRow row;
    const Field *first; /* of its fields */
} ChangedRows;

typedef struct {
    Build build;
    const Translator *translator;
    Translation *result;
    Script *script;
    ChangedRows *changed; /* to be filled in when its node is met; may be NULL */
    GPtrArray *lists;
    GPtrArray *texts;   /* of Rewritten */
    json_t *documents;  /* their trees */
    GHashTable *tables; /* those found so far */
    GHashTable
        *written; /* from each Expr that a text has to its offset plus 1, or to 0 in a view */
    GPtrArray *subqueries; /* of the query that is being bound */
    size_t written_bytes;  /* of the query and its views */
    size_t terms;          /* as the engine will meet them when it plans */
    size_t fallible_steps; /* of views so far: those that some row may make fail */
    unsigned depth;
    bool located; /* the error has its position */
} Compiler;

void compiler_init(Compiler *compiler, const Translator *translator, Translation *result,
                   GError **error);
void compiler_clear(Compiler *compiler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiler, compiler_clear)

GPtrArray *compiler_list(Compiler *compiler);

Field *compiler_field(Compiler *compiler, GPtrArray *fields, Field field);

/* The values of a list of Field. */
Exprs compiler_values(Compiler *compiler, const GPtrArray *fields);

void compiler_define(Compiler *compiler, GPtrArray *definitions, const Expr *value,
                     const Expr *column);

/* Each keeps a copy of the node. */
Relation *compiler_source(Compiler *compiler, Source source, GPtrArray *fields);
Relation *compiler_query(Compiler *compiler, QueryNode query, GPtrArray *fields);

/* A query as a source. */
Source *compiler_subquery(Compiler *compiler, QueryNode *query);

/* A select of `values`, which have no names. */
QueryNode *compiler_select(Compiler *compiler, Source *from, Exprs values);

/* Where the node starts, or its operator stands. NULL if the parser did not say. */
const Piece *compiler_piece(const Compiler *compiler, const json_t *node);

/* What a parameter stands for, or NULL for any other node. */
const Piece *compiler_literal(const Compiler *compiler, const json_t *node);

/* These three return NULL. The first gives the error the node's position, unless it has one. */
void *compiler_locate(Compiler *compiler, const json_t *node);
void *compiler_fail(Compiler *compiler, const json_t *node, ErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void *compiler_refuse(Compiler *compiler, const json_t *node, const char *what);

/* Counts terms, and fails once the engine would need too long to plan them. */
bool compiler_charge(Compiler *compiler, size_t terms);

/* Notes that the user wrote `value` as `node`, so that its size is held against the text's. */
void compiler_note(Compiler *compiler, const Expr *value, const json_t *node);
