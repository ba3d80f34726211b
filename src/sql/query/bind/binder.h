/*
 * Binding turns the parser's tree into the typed one, from the bottom up: it resolves names, checks
 * rights, and applies Hive's types. This is what its parts share. All that they make lives as long
 * as the binder, and NULL or false comes with an error.
 */
#pragma once

#include "base/error.h"
#include "sql/query/bind/translation.h"
#include "sql/query/expr/expr.h"
#include "sql/query/tree/query.h"

typedef struct Scanned Scanned;

/* A column that the reader has no grant on. */
typedef struct {
    const Table *table;
    const char *column;
} Withheld;

/* A column, as the query's names find it. */
typedef struct {
    const char *database; /* this and the next may be NULL */
    const char *table;
    const char *name;
    const Expr *value;
    bool needs_table;         /* USING has merged it with another */
    bool is_repeat;           /* a subquery's star gave an earlier column of the same name */
    const Scanned *scanned;   /* NULL unless it comes straight from a table */
    const Withheld *withheld; /* NULL if it may be read */
} Field;

/* A whole query, whose columns are its fields' values, or else a source. */
typedef struct {
    QueryNode *query;
    Source *source;
    GPtrArray *fields;
    bool has_star; /* so its columns change with those of a table */
} Relation;

typedef struct WithEntry WithEntry;

/* The user's query, a view's, or the body of a macro. */
typedef struct Script {
    const Rewritten *text;
    const Table *view; /* NULL for the user's */
    WithEntry *entries;
    const struct Script *user; /* the one that names the view */
    const json_t *macros;      /* that it may call, or NULL */
    bool is_macro;             /* or a policy: an expression that is no part of the query's text */
} Script;

/* Where something was written, for an error that is found after binding. */
typedef struct Place {
    const Piece *piece; /* NULL if the parser did not say */
    const char *source;
    const Table *view;       /* NULL in the user's text */
    const struct Place *use; /* where that view is named */
} Place;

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
    const Place *view_use; /* where the script's view is named */
    ChangedRows *changed;  /* to be filled in when its node is met; may be NULL */
    GPtrArray *lists;
    GPtrArray *texts;      /* of Rewritten */
    json_t *documents;     /* their trees */
    GHashTable *tables;    /* those found so far */
    GHashTable *bodies;    /* of the macros that were parsed so far */
    GHashTable *written;   /* from an Expr to its Place */
    GPtrArray *subqueries; /* of the query that is being bound */
    size_t written_bytes;  /* of the query and its views */
    size_t terms;          /* as the engine will meet them when it plans */
    size_t fallible_steps; /* of views so far: those that some row may make fail */
    size_t timed_steps;    /* so far: those that the session's time zone may bear on */
    unsigned depth;
    bool located; /* the error has its position */
} Binder;

void binder_init(Binder *binder, const Translator *translator, Translation *result, GError **error);
void binder_clear(Binder *binder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Binder, binder_clear)

GPtrArray *binder_list(Binder *binder);

/* Takes over the text, which is NULL after an error, and gives the root of its tree. */
const json_t *binder_parse(Binder *binder, Rewritten *text);

Field *binder_field(Binder *binder, GPtrArray *fields, Field field);

/* The values of a list of Field. */
Exprs binder_values(Binder *binder, const GPtrArray *fields);

void binder_define(Binder *binder, GPtrArray *definitions, const Expr *value, const Expr *column);

/* Each keeps a copy of the node. */
Relation *binder_source(Binder *binder, Source source, GPtrArray *fields);
Relation *binder_query(Binder *binder, QueryNode query, GPtrArray *fields);

/* A query as a source. */
Source *binder_subquery(Binder *binder, QueryNode *query);

/* A select of `values`, which have no names. */
QueryNode *binder_select(Binder *binder, Source *from, Exprs values);

/* Where the node starts, or its operator stands. NULL if the parser did not say. */
const Piece *binder_piece(const Binder *binder, const json_t *node);

/* What a parameter stands for, or NULL for any other node. */
const Piece *binder_literal(const Binder *binder, const json_t *node);

const Place *binder_place(Binder *binder, const json_t *node);

/* These three return NULL. The first gives the error the node's position, unless it has one. */
void *binder_locate(Binder *binder, const json_t *node);
void *binder_fail(Binder *binder, const json_t *node, ErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void *binder_refuse(Binder *binder, const json_t *node, const char *what);

void binder_blame_view(Binder *binder, const Table *view);

/* Counts terms, and fails once the engine would need too long to plan them. */
bool binder_charge(Binder *binder, size_t terms);

/* Notes that the user wrote `value` as `node`, so that its size is held against the text's. */
void binder_note(Binder *binder, const Expr *value, const json_t *node);
