/*
 * Queries and their sources in the typed tree, which keeps the shape of SQL. Each query and each
 * source stands in one place, so a pass may change it there. All of it belongs to one Build.
 */
#pragma once

#include "sql/query/tree/expr.h"
#include "table/table.h"

typedef struct Source Source;

/* A value, and the column under which later steps read it. */
typedef struct {
    const Expr *value;
    const Expr *column; /* may be NULL in a select's list, where only its position counts */
} Definition;

/* One of the parts that the user joined with AND. */
typedef struct {
    const Expr *value;
    bool is_harmless; /* no value of a column makes it fail, or take much time or memory */
} Conjunct;

/* A WHERE or an ON. All zeros if there is none. */
typedef struct {
    const Expr *value;
    GPtrArray *conjuncts;
} Predicate;

/* A function that gives rows. */
typedef struct {
    const Expr *rows; /* an array of structs */
    const Expr *row;  /* the column that has each of them */
    bool is_outer;    /* it gives a NULL in place of none */
} Generator;

/* An entry of WITH. */
typedef struct {
    QueryNode *query; /* NULL for the SHARED_ROWS of several INSERTs, which keep their own names */
    unsigned number;  /* no other name has it */
    unsigned uses;
} Entry;

typedef enum { JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL, JOIN_SEMI, JOIN_ANTI } JoinKind;

typedef struct {
    JoinKind kind;
    Source *left;
    Source *right;
    Predicate on;
} Join;

typedef enum {
    SOURCE_ONE_ROW, /* of a select that has no FROM */
    SOURCE_SCAN,
    SOURCE_VALUES,
    SOURCE_ENTRY,
    SOURCE_SUBQUERY,
    SOURCE_VIEW,
    SOURCE_JOIN,
    SOURCE_LATERAL,
} SourceKind;

struct Source {
    SourceKind kind;
    /* Of a scan, VALUES, an entry or a write's query, by position; of a view, those it shows. */
    Exprs columns;
    QueryNode *query; /* of a subquery or a view */
    union {
        struct {
            const Table *table; /* any further columns are a row's file and its position there */
            guint index;        /* among the translation's scans */
            bool is_sampled;
        } scan;
        GPtrArray *rows; /* of VALUES: each a list of Expr */
        const Entry *entry;
        struct {
            const Table *table;
            bool is_nested; /* another view names it */
            bool can_fail;  /* on some row */
        } view;
        Join join;
        struct {
            Source *input;
            Generator generator;
        } lateral;
    };
};

typedef struct {
    GPtrArray *keys;        /* of Definition */
    GPtrArray *sets;        /* each a list of keys' columns; empty for a plain GROUP BY */
    GPtrArray *aggregates;  /* of Definition */
    const Expr *row_number; /* a column that numbers the rows before they are grouped, or NULL */
} Groups;

/* Its steps come in this order, and each reads the columns of the one before. */
typedef struct {
    Source *from;
    Predicate where;
    const Groups *groups; /* this and the next five may be NULL */
    const Expr *having;
    GPtrArray *windows;       /* of Definition; not empty */
    GPtrArray *first_windows; /* likewise: those that the arguments of the others read */
    const Expr *qualify;
    const Generator *generator;
    bool keeps_input; /* all that it reads comes before its items */
    GPtrArray *items; /* of Definition */
    bool distinct;
} Select;

typedef struct {
    QueryNode *query;
    Exprs values; /* its columns, in the types of the whole */
} SetOperand;

/* A run of one operator. */
typedef struct {
    const char *word; /* UNION, EXCEPT or INTERSECT, with or without ALL */
    GPtrArray *operands;
} SetOperation;

/* Gives its input's rows. The engine may move nothing from outside it to the inside. */
typedef struct {
    QueryNode *input;
    const Source *view; /* that it guards; NULL if it follows a LIMIT */
} BarrierNode;

/* The columns of the table that a statement changes. */
typedef struct {
    Exprs columns;
    const Expr *file; /* NULL, as are the others, where a join finds no row of the table */
    const Expr *position;
} OldRow;

/* UPDATE or DELETE. This and MERGE give the rows that write.h describes. */
typedef struct {
    Source *from;
    bool is_joined; /* `from` is the user's own, so a row of the table may come twice, or be NULL */
    Predicate where;
    OldRow old;
    bool inserts;
    Exprs row;
} Modification;

/* Where the rows of a MERGE are found. */
typedef enum { SIDE_BOTH, SIDE_SOURCE, SIDE_TARGET, SIDE_COUNT } Side;

/* One WHEN. */
typedef struct {
    Side side;
    const Expr *test; /* may be NULL */
    Exprs row;        /* none for a DELETE */
} MergeAction;

typedef struct {
    Join join; /* the source is on its left */
    OldRow old;
    GPtrArray *actions;
} Merge;

typedef enum { QUERY_SELECT, QUERY_SET, QUERY_BARRIER, QUERY_MODIFICATION, QUERY_MERGE } QueryKind;

struct QueryNode {
    QueryKind kind;
    Exprs columns;         /* none where only positions count, as in a write */
    GPtrArray *entries;    /* of its WITH; this and the next three may be NULL */
    GPtrArray *subqueries; /* those in its own expressions and its sources' */
    const Expr *limit;
    const Expr *offset;
    SortKeys order;
    union {
        Select select;
        SetOperation set;
        BarrierNode barrier;
        Modification modification;
        Merge merge;
    };
};

/* Whether its rows that have no match on the other side stay. */
bool join_keeps_left(JoinKind kind);
bool join_keeps_right(JoinKind kind);

/* Whether the column is a key of any of the grouping sets. */
bool groups_have_in_a_set(const Groups *groups, const Expr *column);

bool query_is_limited(const QueryNode *query);

/* Either may be NULL. */
typedef struct {
    void (*query)(QueryNode *query, void *data);
    void (*source)(Source *source, void *data);
    void *data;
} Visitor;

/* Visits each query and each source after those inside it. */
void query_walk(QueryNode *query, const Visitor *visitor);
