/*
 * An expression of the typed tree. Its names are resolved, and each conversion that Hive makes is a
 * node of its own. A node never changes once it is made, and may be the operand of many others.
 */
#pragma once

#include "base/column.h"

typedef struct Expr Expr;
typedef struct Function Function;
typedef struct QueryNode QueryNode;

typedef struct {
    const Expr *const *at;
    size_t count;
} Exprs;

#define EXPRS(...)                                                                                 \
    ((Exprs){(const Expr *const[]){__VA_ARGS__},                                                   \
             sizeof((const Expr *const[]){__VA_ARGS__}) / sizeof(const Expr *)})
#define NO_EXPRS ((Exprs){NULL, 0})

#define SIMPLE_TYPE(type_kind) ((DataType){.kind = (type_kind)})

/* The operands are in brackets. */
typedef enum {
    EXPR_COLUMN,   /* of a source or a query; each is one node, whose `text` is only a hint */
    EXPR_VARIABLE, /* a value that a node above names, and likewise one node */
    EXPR_NULL,
    EXPR_LITERAL,
    EXPR_BYTES,    /* a STRING that holds NULs: `length` bytes of `text` */
    EXPR_DIGITS,   /* `text` is a whole number of no particular type */
    EXPR_VERBATIM, /* `text` is in the engine's SQL, and never comes from a user */

    EXPR_RELABEL,     /* (text): a cast that changes nothing but the type */
    EXPR_CAST,        /* (primitive) */
    EXPR_EXACT_CAST,  /* (number or date): a cast that keeps each value, or else fails */
    EXPR_PAD,         /* (CHAR): with the spaces that it is held without */
    EXPR_WRAP,        /* (whole number): its low bits */
    EXPR_REBUILD,     /* (nested, variable for each element, entry or the struct, new member...) */
    EXPR_MEMBER,      /* (such a variable): its field, key or value, which `text` names */
    EXPR_EXACT_KEY,   /* (number or text): a BINARY that compares as its digits do */
    EXPR_SORTED_MAP,  /* (map) */
    EXPR_LOCAL_TIME,  /* (instant): on the session's clocks */
    EXPR_STATED_TIME, /* (text): the same, of a time that may state its offset */
    EXPR_TIME_NEAR,   /* (text, seconds): a local time, with the offset nearer to that instant */

    EXPR_NOT,        /* (condition) */
    EXPR_CONNECT,    /* (condition...): `text` is AND or OR */
    EXPR_COMPARE,    /* (left, right): `text` is = <> < <= > or >= */
    EXPR_SAME,       /* (left, right): as =, but NULL is a value */
    EXPR_NULL_TEST,  /* (value): `text` is IS NULL or IS NOT NULL */
    EXPR_IN,         /* (value, choice...) */
    EXPR_BETWEEN,    /* (value, low, high) */
    EXPR_CASE,       /* (condition, result, ... and any ELSE) */
    EXPR_LET,        /* (value, variable, result): the value is evaluated once */
    EXPR_ARITHMETIC, /* (left, right): `text` is + - * / % DIV & | or ^ */
    EXPR_PREFIX,     /* (value): `text` is - or ~ */
    EXPR_CONCAT,     /* (text or binary...) */
    EXPR_INTERVAL,   /* (count, months or microseconds in each) */
    EXPR_SHIFT,      /* (time or interval, amount): `text` is + or - */
    EXPR_ELAPSED,    /* (end, start) */
    EXPR_ELEMENT,    /* (array, index from 0) */
    EXPR_MAP_VALUE,  /* (map, key) */
    EXPR_FIELD,      /* (struct, literal name) */
    EXPR_MAP_PART,   /* (map): `text` is keys or values */

    EXPR_CALL,      /* (argument...): of `function`, which was called by the name `text` */
    EXPR_EACH,      /* each element of the array that the nearest call goes through */
    EXPR_RANDOM,    /* a DOUBLE from 0 up to 1 */
    EXPR_UUID,      /* a new one, as text */
    EXPR_WHOLE_ROW, /* (value...): a struct of them, or NULL if any is */
    EXPR_GROUPING,  /* (key, or NULL if it is in no set...): a bit for each that is rolled up */

    EXPR_SCALAR, /* the one value of `query` */
    EXPR_EXISTS, /* whether `query` has a row */
    EXPR_ANY,    /* (value): whether it compares as `text` says with a row of `query` */

    EXPR_IS_LOST,     /* (value, its cast): whether that has lost it */
    EXPR_ANY_ELEMENT, /* (array, variable, condition) */
    EXPR_CHECKED,     /* (value, loss, complaint, result): an error shows `text` characters */
    EXPR_REQUIRED,    /* (complaint, result): an error, unless the complaint is NULL */

    EXPR_IMPALA_CAST,       /* (primitive): by Impala's rules; to its own type, a check of range */
    EXPR_IMPALA_ARITHMETIC, /* (left, right): decimals fail for NULL, and / of doubles is IEEE's */

    EXPR_KIND_COUNT
} ExprKind;

typedef struct {
    const Expr *value;
    bool descends;
    bool low_nulls; /* NULL sorts as the smallest value, and not as the largest */
} SortKey;

typedef struct {
    const SortKey *at;
    size_t count;
} SortKeys;

typedef enum { BOUND_UNBOUNDED, BOUND_OFFSET, BOUND_CURRENT_ROW } BoundKind;

typedef struct {
    BoundKind kind;
    bool follows;
    unsigned offset; /* with RANGE, days on a date and seconds on a timestamp */
} Bound;

/* What stands in the brackets of OVER. */
typedef struct {
    Exprs partitions;
    SortKeys order;
    bool by_range;
    Bound start;
    Bound end;
} Window;

/* Which rows an aggregate or a window function reads. */
typedef struct {
    bool distinct;
    bool ignore_nulls;
    bool descending;    /* by WITHIN GROUP */
    const Expr *filter; /* this and the next may be NULL */
    const Window *over;
} Aggregation;

struct Expr {
    ExprKind kind;
    DataType type; /* a nested one has its spelling */
    Exprs operands;
    const char *text;
    const char *literal; /* a literal's value, as a cast to STRING gives it; else NULL */
    bool is_constant;    /* reads no column, and is not volatile */
    bool is_volatile;    /* each evaluation may differ, so it must not be repeated */
    bool may_fail;       /* on some row, by a rule of Impala's */
    unsigned hash;       /* of the columns and literals in it, so equal nodes have the same */
    union {
        unsigned number; /* of a column or a variable; no other has it */
        size_t length;
        const QueryNode *query;
        struct {
            const Function *function;
            const Aggregation *aggregation; /* NULL for a scalar function */
        };
    };
};

/* The same value, without the casts that change nothing. */
const Expr *expr_unlabelled(const Expr *expr);

/* The value of an argument that was written as a literal, or left to its default; else NULL. */
const char *expr_written_literal(const Expr *expr);
bool expr_written_integer(const Expr *expr, int *value);

/* Whether both compute the same in the same way. Two subqueries never do. */
bool expr_equal(const Expr *a, const Expr *b);

/* The columns that a scalar expression reads, as a new array; NULL if it holds a subquery. */
GPtrArray *expr_columns(const Expr *expr);

/* Borrows from an array of Expr. */
Exprs exprs_of(const GPtrArray *list);

bool exprs_have(Exprs list, const Expr *expr);

/* Whether the frame has a bound that is so far from the row's key. */
bool window_has_range_offset(const Window *window);

/* Whether each is a literal integer or text, which the engine writes as its `literal` has it. */
bool exprs_are_plain(Exprs exprs);
