/*
 * Row filters and column masks in the sys database, inside a transaction. Each belongs to a name in
 * one catalog, so those of the metastore's tables need nothing from there.
 */
#pragma once

#include "store/store.h"
#include "table/policy.h"

/* New lists, the oldest first. NULL stands for any database, or any table. */
json_t *policies_list(Store *store, const char *database, const char *table);
json_t *policies_of(Store *store, CatalogKind catalog, const char *database, const char *table);

/* Adds it, or replaces the table's policy of that kind and name, whose age it keeps. */
void policies_put(Store *store, CatalogKind catalog, const AccessPolicy *policy);

/* `kind` is POLICY_FILTER or POLICY_MASK. Returns whether it was there. */
bool policies_remove(Store *store, CatalogKind catalog, const char *database, const char *table,
                     const char *kind, const char *name);
void policies_remove_all(Store *store, const Table *table);

/* For a native table that is about to be stored under another name. */
void policies_follow_name(Store *store, const Table *table);

bool policies_exist(Store *store);

/* One that is for the principal, as "name on db.table", or NULL. */
char *policies_name_one_for(Store *store, Principal principal);
