/* A table's constraints. They are kept in its declaration, as an array of objects. */
#pragma once

#include "table/declaration.h"

#define MAX_CONSTRAINTS 8192

/* In the order in which DESCRIBE shows them. Keys are only recorded, and are never enabled. */
typedef enum {
    CONSTRAINT_PRIMARY_KEY,
    CONSTRAINT_FOREIGN_KEY,
    CONSTRAINT_UNIQUE,
    CONSTRAINT_NOT_NULL,
    CONSTRAINT_DEFAULT,
    CONSTRAINT_CHECK,
    CONSTRAINT_KINDS
} ConstraintKind;

/* As SQL spells each. */
extern const char *const constraint_words[CONSTRAINT_KINDS];

/* It borrows from the table. */
typedef struct {
    ConstraintKind kind;
    const char *name;
    const json_t *columns; /* an array of names; empty for a CHECK of the whole table */
    const char *column;    /* the first of those, or NULL */
    const char *text;      /* the expression of a DEFAULT or CHECK, as the user wrote it */
    bool enabled;
    bool rely;
    const char *parent_database; /* this and the rest: of a foreign key */
    const char *parent_table;
    const json_t *parent_columns;
} Constraint;

guint constraint_count(const Table *table);
Constraint constraint_at(const Table *table, guint index);

bool constraint_is_key(ConstraintKind kind);

/* The array itself, which is made if it is missing. */
json_t *constraint_list(Table *table);
