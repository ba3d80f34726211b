/* What may be granted on databases and tables, and to whom. */
#pragma once

#include <glib.h>

#define PUBLIC_ROLE "public"

enum {
    PRIVILEGE_SELECT = 1 << 0,
    PRIVILEGE_INSERT = 1 << 1,
    PRIVILEGE_UPDATE = 1 << 2,
    PRIVILEGE_DELETE = 1 << 3,
    PRIVILEGE_CREATE = 1 << 4,
    PRIVILEGE_DROP = 1 << 5,
    PRIVILEGE_ALTER = 1 << 6,
    PRIVILEGE_ALL = (1 << 7) - 1,
    /* SELECT on some columns only. It is for callers that keep to a table's `granted_columns`. */
    PRIVILEGE_COLUMNS = 1 << 7,
    PRIVILEGE_READ = PRIVILEGE_SELECT | PRIVILEGE_COLUMNS,
    PRIVILEGE_ANY = PRIVILEGE_ALL | PRIVILEGE_COLUMNS,
};

/* A set of the above. */
typedef unsigned Privileges;

/* The last is only in a statement, and stands for the role of that name, or else the user. */
typedef enum { PRINCIPAL_USER, PRINCIPAL_GROUP, PRINCIPAL_ROLE, PRINCIPAL_UNSAID } PrincipalKind;

typedef struct {
    PrincipalKind kind;
    const char *name; /* folded */
} Principal;

/* One privilege or ALL, in any case. 0 for any other word. */
Privileges privilege_parse(const char *word);

/* The name of the first in a set that is not empty. */
const char *privilege_name(Privileges privileges);

const char *principal_kind_name(PrincipalKind kind);
PrincipalKind principal_kind_named(const char *name);
