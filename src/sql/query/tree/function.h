/* What a call in the typed tree calls: a row in function/rows/, or of function/helper.c. */
#pragma once

#include "sql/query/tree/expr.h"

typedef struct Use Use;
typedef struct Site Site;

/*
 * Checks a call whose arguments fit the row, and gives its node, or fails as expr/expr.h says. It
 * knows Hive's rules, and nothing of any engine.
 */
typedef const Expr *Typing(const Use *use);

/* Chooses the template for a call that has been typed. */
typedef const char *Form(const Site *site);

struct Function {
    const char *names;      /* separated by spaces */
    const char *parameters; /* as function/signature.h describes */
    const char *result;     /* a type; "same" as the first argument; T; or for the typing */
    const char *help;       /* NULL if the row above says it */
    Typing *typing;         /* NULL where `result` is enough */
    const char *sql;        /* a template, as print/call.h describes, or a piece for the form */
    Form *form;             /* NULL where `sql` is enough */
};
