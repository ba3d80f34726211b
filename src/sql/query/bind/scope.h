/* What the names in an expression mean, which depends on the clause that it stands in. */
#pragma once

#include "sql/query/bind/hoist.h"

typedef struct Grouping Grouping;

/* One column of a select list, with its stars expanded. */
typedef struct {
    const json_t *node;  /* NULL for one of a star's */
    const Field *source; /* only for one of a star's */
    const char *name;
    const Expr *value;
    const Expr *column; /* under which the select gives it */
} Item;

typedef enum {
    ALIASES_HIDDEN,
    ALIASES_LAST,  /* for a name that is no column, or no grouped one; it gives the item's value */
    ALIASES_FIRST, /* it gives the item's column, and so does an expression like an item's */
} Aliases;

typedef struct Scope {
    const struct Scope *outer; /* of a subquery */
    const GPtrArray *fields;
    const char *clause;       /* for messages */
    Grouping *grouping;       /* NULL where no aggregate may stand */
    GPtrArray *windows;       /* of Definition; NULL where no window may stand */
    GPtrArray *first_windows; /* likewise, for lead and lag among a window's arguments */
    const Window *over;       /* which those take for their own; NULL elsewhere */
    const GPtrArray *items;
    Aliases aliases;
    Hoist *hoist; /* NULL outside an ON */
} Scope;

/* The value of a COLUMN_REF. */
const Expr *scope_resolve(Binder *binder, const Scope *scope, const json_t *node);

/* The value of one of the scope's own fields. `node` is for an error. */
const Expr *scope_read(const Scope *scope, const Field *field, const json_t *node);

/* Counts the fields that a name, without its table, can mean, and gives the first. */
guint scope_find(const GPtrArray *fields, const char *name, const Field **found);

/* Whether an expression names any of the scope's own columns. */
bool scope_reads_own(const Scope *scope, const json_t *node);

/* Whether it is a STAR, or a pattern of names where the settings have those. */
bool scope_is_star(const Binder *binder, const json_t *node);

/* The Fields that such a node stands for, of which there is at least one. */
GPtrArray *scope_star(Binder *binder, const Scope *scope, const json_t *node);

/* The name of a COLUMN_REF that has only one part, or NULL. */
const char *scope_bare_name(const json_t *node);

/* Sets *item to the one that a number stands for in GROUP BY or ORDER BY, or else to NULL. */
bool scope_position(Binder *binder, const Scope *scope, const json_t *node, const Item **item);

/* Whether two expressions are written alike, but for case, spaces and how they name columns. */
bool scope_same(const Binder *binder, const Scope *scope, const json_t *a, const json_t *b);

/* The column of an earlier step that computes an aggregate or a window. Equal ones share it. */
const Expr *scope_lift(Binder *binder, GPtrArray *lifted, const char *hint, const Expr *value);
