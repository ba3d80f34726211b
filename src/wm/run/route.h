/* Chooses a query's pool from who sent it. */
#pragma once

#include "wm/plan/plan.h"

/* Owns its strings, which are folded. */
typedef struct {
    char *user;
    char **groups;
    char *application;    /* or NULL */
    char *requested_pool; /* or NULL */
} Identity;

typedef struct {
    const char *pool; /* borrowed from the plan; NULL for unmanaged */
    bool covered;     /* a mapping or the default pool decided; global triggers see the others */
} Route;

/* JDBC passes on the quotes of applicationName="Tableau". NULL if nothing is left without them. */
char *route_unquote(const char *value);

void identity_init(Identity *identity, const char *user, char *const *groups,
                   const char *application, const char *requested_pool);
void identity_clear(Identity *identity);

/* The names of Impala's pools start with "root.", which a plan's need not. */
const char *route_requested_pool(const Plan *plan, const Identity *identity);

/*
 * `plan` may be NULL. Returns false if the query asks for a pool that it may not have; *route is
 * then where it would go without asking.
 */
bool route_query(const Plan *plan, const Identity *identity, Route *route);

typedef struct {
    Entity entity;
    const Mapping *mapping;
} Match;

/* As route_query. Returns an array of Match: the mappings that apply, the winning one first. */
GArray *route_explain(const Plan *plan, const Identity *identity, Route *route);
