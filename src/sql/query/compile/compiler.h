/*
 * The third pass turns the tree into the engine's SQL, from the bottom up. This is what its parts
 * share. All that they make lives as long as the compiler, and NULL or false comes with an error.
 *
 * Each column gets a name that no other has, so the engine never has to resolve one, and a step can
 * be added to any source as SELECT *, ... FROM source.
 */
#pragma once

#include "base/error.h"
#include "sql/query/expr/expr.h"
#include "sql/query/translate.h"

/* A column, as the query's names find it. */
typedef struct {
    const char *database; /* this and the next may be NULL */
    const char *table;
    const char *name;
    const Expr *value;
    bool needs_table;   /* USING has merged it with another */
    bool is_stored;     /* it comes straight from a table */
    GPtrArray *origins; /* see filter.h; may be NULL */
} Field;

/* A whole query, whose columns are its fields' values, or else what may follow FROM. */
typedef struct {
    const char *sql;
    GPtrArray *fields;
    bool is_join;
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
    GPtrArray *fields;  /* the table's come first */
    const Expr *file;   /* this and the next are columns that no name finds */
    const Expr *position;
} ChangedRows;

typedef struct {
    Build build;
    const Translator *translator;
    Translation *result;
    Script *script;
    ChangedRows *changed; /* to be filled in when its node is met; may be NULL */
    GPtrArray *lists;
    GPtrArray *texts;      /* of Rewritten */
    json_t *documents;     /* their trees */
    GHashTable *tables;    /* those found so far */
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
Exprs compiler_exprs(const GPtrArray *list);

/* Joins an array of strings with commas. */
const char *compiler_join(Compiler *compiler, const GPtrArray *parts);
void compiler_append(Compiler *compiler, GPtrArray *parts, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A new column. `hint` makes its name readable in the engine's plans and messages. */
const Expr *compiler_column(Compiler *compiler, const char *hint, DataType type);
Field *compiler_field(Compiler *compiler, GPtrArray *fields, Field field);
Relation *compiler_relation(Compiler *compiler, const char *sql, GPtrArray *fields);

/* A query, made fit to follow FROM. */
const char *compiler_enclose(Compiler *compiler, const char *query);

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

/* Fails if the text is far larger than what was written. */
bool compiler_check_size(Compiler *compiler, const char *sql);
