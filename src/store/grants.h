/* Roles, their members and grants in the sys database. Call these inside a transaction. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/privilege.h"

/* Two more values of `privilege`: that of a database's owner, and the only one on a location. */
#define OWNERSHIP "OWNER"
#define LOCATION_PRIVILEGE "ALL"

typedef struct {
    const char *database; /* "" for a location */
    const char *table;    /* "" for the whole database; of a location, its real path */
    Principal principal;
    const char *privilege;
    const char *grantor;
    int64_t time;       /* microseconds since 1970 */
    const char *column; /* "" for the whole table */
    bool has_option;    /* its holder may pass it on */
    bool is_delegated;  /* it lasts only while its grantor has the option */
    bool is_dormant;    /* kept, but not in force */
} Grant;

typedef struct {
    const char *role;
    Principal principal;
    const char *grantor;
    int64_t time;
    bool has_option; /* the member may grant and revoke the role */
} Membership;

bool grant_is_on_location(const Grant *grant);

bool grants_has_role(Store *store, const char *role);
GPtrArray *grants_list_roles(Store *store);
void grants_add_role(Store *store, const char *role);

/* Its members, its memberships and its grants go with it. */
void grants_drop_role(Store *store, const char *role);

/* Whether `role` is `other`, or has it through any number of roles. */
bool grants_role_includes(Store *store, const char *role, const char *other);

/*
 * Adding what is there can only add the option. Taking away with `has_option` takes only that, and
 * returns whether it was there.
 */
void grants_add_member(Store *store, const Membership *membership);
bool grants_remove_member(Store *store, const Membership *membership);
void grants_add(Store *store, const Grant *grant);

/* A delegate's revokes only their own, and any other everyone's. A table's covers its columns. */
bool grants_revoke(Store *store, const Grant *grant);

/* One that grants_scan gave. */
void grants_remove_exactly(Store *store, const Grant *grant);
void grants_set_dormant(Store *store, const Grant *grant, bool is_dormant);

/* Ends the present owner's rights, and gives them to `owner` unless that is NULL. */
void grants_set_owner(Store *store, const char *database, const Principal *owner,
                      const char *grantor);

/* The roles that were granted to the principal itself. */
typedef void (*MembershipVisitor)(const Membership *membership, void *data);
void grants_scan_memberships(Store *store, Principal principal, MembershipVisitor visit,
                             void *data);

/* A NULL database or table stands for any. */
typedef void (*GrantVisitor)(const Grant *grant, void *data);
void grants_scan(Store *store, const char *database, const char *table, GrantVisitor visit,
                 void *data);

/* The same as an array of Grant, whose texts are in the arena. */
GArray *grants_list(Store *store, const char *database, const char *table, GStringChunk *arena);

/* A viewer holds what is granted to it, to its groups, and to the roles that it has in any way. */

typedef enum { HELD, HELD_WITH_OPTION } Tenure;

/* On the table, or on its whole database, of which an owner holds everything. */
Privileges grants_held_on(Store *store, const Viewer *viewer, Tenure tenure, const char *database,
                          const char *table);

/* The columns that have grants of their own, as the keys of a new object. */
json_t *grants_held_columns(Store *store, const Viewer *viewer, Tenure tenure, const char *database,
                            const char *table);

/* Real paths. */
GPtrArray *grants_held_locations(Store *store, const Viewer *viewer, Tenure tenure);

bool grants_own(Store *store, const Viewer *viewer, const char *database);

/* Whether it has the role WITH ADMIN OPTION. */
bool grants_administer_role(Store *store, const Viewer *viewer, const char *role);

/* All that it acts as, each in the form "ROLE public". */
GPtrArray *grants_held_principals(Store *store, const Viewer *viewer);

/* A set of the names of the tables on which, by themselves, it holds any of `wanted`. */
GHashTable *grants_held_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database);

bool grants_any_held_in(Store *store, const Viewer *viewer, const char *database);

/* Whether the principal is the viewer, or one of its groups or roles. */
bool grants_act_as(Store *store, const Viewer *viewer, Principal principal);

/* Sorted. */
GPtrArray *grants_held_roles(Store *store, const Viewer *viewer);

/* Those who passed on to the viewer any of `wanted` that no administrator or owner gave them. */
GPtrArray *grants_held_delegators(Store *store, const Viewer *viewer, Tenure tenure,
                                  Privileges wanted, const char *database, const char *table);
