/* The one table of functions. A test holds docs/functions.md to it. */
#pragma once

#include "sql/query/function/call.h"
#include "sql/query/tree/function.h"

/* A call that has been matched with a row. */
struct Use {
    Build *build;
    const Call *call;
    const Function *function;
    const Expr *const *at; /* the arguments, converted, and then the defaults */
    size_t count;
};

typedef struct {
    const char *title;
    FunctionKind kind;
    const Function *rows; /* up to one without names */
} FunctionGroup;

/* Up to one without a title. */
extern const FunctionGroup function_groups[], impala_function_groups[];

/* The rows that have one name, in the table's order. */
typedef struct {
    FunctionKind kind;
    GPtrArray *rows;
    SqlDialect dialect; /* whose table has them */
} Overloads;

/*
 * From each name to its Overloads. It lasts as long as the process. Each dialect also has the names
 * that only the other knows.
 */
GHashTable *function_index(SqlDialect dialect);
