/* Databases in the sys database. These check no rights, so only src/catalog/ may use them. */
#pragma once

#include "store/store.h"
#include "table/database.h"

bool databases_contain(Store *store, const char *name);

/* An array of names. */
GPtrArray *databases_list(Store *store);

/* NULL if there is none. */
Database *databases_find(Store *store, const char *name);

void databases_put(Store *store, const Database *database);
void databases_drop(Store *store, const char *name);
