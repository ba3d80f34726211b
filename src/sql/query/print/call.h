/*
 * Calls of functions. A template is the engine's SQL with holes. $1 to $9 are operands and $* is
 * all of them. The call of an aggregate or a window function has braces, as in sum{$1}, where
 * DISTINCT, FILTER and OVER go. A lambda's parameters are always _e and _i.
 */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/tree/function.h"

/* What a Form gets. */
struct Site {
    Build *build;
    const Expr *call;
    const Expr *const *at; /* its operands */
    const char **texts;    /* theirs; a form may put another literal in the place of one */
    const char *sql;       /* the row's */
};

/* The result is cast to the node's type. */
const char *print_call(Printer *printer, const Expr *expr, Texts operands);
