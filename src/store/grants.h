/* Roles, their members and grants in the sys database. Call these inside a transaction. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/privilege.h"

typedef struct {
    const char *database;
    const char *table; /* "" for the whole database */
    Principal principal;
    const char *privilege;
    const char *grantor;
    int64_t time; /* microseconds since 1970 */
} Grant;

typedef struct {
    const char *role;
    Principal principal;
    const char *grantor;
    int64_t time;
} Membership;

bool grants_has_role(Store *store, const char *role);
GPtrArray *grants_list_roles(Store *store);
void grants_add_role(Store *store, const char *role);

/* Its members, its memberships and its grants go with it. */
void grants_drop_role(Store *store, const char *role);

/* Whether `role` is `other`, or has it through any number of roles. */
bool grants_role_includes(Store *store, const char *role, const char *other);

/* Adding what is there changes nothing. Removing returns whether it was there. */
void grants_add_member(Store *store, const Membership *membership);
bool grants_remove_member(Store *store, const Membership *membership);
void grants_add(Store *store, const Grant *grant);
bool grants_remove(Store *store, const Grant *grant);

/* The roles that were granted to the principal itself. */
typedef void (*MembershipVisitor)(const Membership *membership, void *data);
void grants_scan_memberships(Store *store, Principal principal, MembershipVisitor visit,
                             void *data);

/* A NULL database or table stands for any. */
typedef void (*GrantVisitor)(const Grant *grant, void *data);
void grants_scan(Store *store, const char *database, const char *table, GrantVisitor visit,
                 void *data);

/* A viewer holds what is granted to it, to its groups, and to the roles that it has in any way. */

/* On the table, or on its whole database. */
Privileges grants_held_on(Store *store, const Viewer *viewer, const char *database,
                          const char *table);

/* A set of the names of the tables on which, by themselves, it holds any of `wanted`. */
GHashTable *grants_held_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database);

bool grants_any_held_in(Store *store, const Viewer *viewer, const char *database);

/* Whether the principal is the viewer, or one of its groups or roles. */
bool grants_act_as(Store *store, const Viewer *viewer, Principal principal);

/* Sorted. */
GPtrArray *grants_held_roles(Store *store, const Viewer *viewer);
