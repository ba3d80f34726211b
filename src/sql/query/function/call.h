/* Calls of Hive's and Impala's functions, as typed expressions. */
#pragma once

#include "sql/query/expr/expr.h"

typedef enum {
    FUNCTION_UNKNOWN,
    FUNCTION_SCALAR,
    FUNCTION_AGGREGATE, /* may also have OVER */
    FUNCTION_WINDOW,    /* must have OVER */
    FUNCTION_GENERATOR, /* gives rows, as explode does */
} FunctionKind;

typedef struct {
    const char *name; /* folded */
    Exprs arguments;  /* none for count(*) */
    bool distinct;
    bool ignore_nulls;
    const Expr *filter;     /* the condition of FILTER (WHERE ...), or NULL */
    const Window *over;     /* may be NULL */
    Exprs within_group;     /* the keys of WITHIN GROUP (ORDER BY ...) */
    bool descending;        /* of the first of those */
    const Expr *row_number; /* given where function_reads_in_order, else NULL */
} Call;

FunctionKind function_kind(const char *name);

/* Whether the order of the rows decides this aggregate's result, so that it needs `row_number`. */
bool function_reads_in_order(const Call *call);

/*
 * Any call but a generator's; `a LIKE b` is like(a, b), and so are ilike and rlike. It refuses an
 * unknown name, and fails as expr.h says. An aggregate's or a window's result is never constant.
 */
const Expr *function_call(Build *build, const Call *call);

/* The same by Hive's rows, for one of Impala's that differs only in its arguments. */
const Expr *function_call_as_hive(Build *build, const Call *call);

/* A generator's rows as one array of structs, whose fields have Hive's default column names. */
const Expr *function_generate(Build *build, const Call *call);

/* Sorted, for SHOW FUNCTIONS. The array is new, and its strings are borrowed. */
GPtrArray *function_names(void);

/* For DESCRIBE FUNCTION: a new string, or NULL for an unknown name. */
char *function_describe(const char *name, SqlDialect dialect);
