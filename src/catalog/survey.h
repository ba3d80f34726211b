/*
 * What the server asks for itself, to clean up and to keep tables out of each other's files. No
 * rights are checked, so none of these takes the name of a table.
 */
#pragma once

#include "store/store.h"
#include "table/table.h"

/* Every Table that has files, with only its name, id, `managed`, age, and where they are. */
GPtrArray *catalog_list_places(Store *store);

/* An Iceberg table whose folder is this one, lies in it or holds it, or NULL. */
Table *catalog_find_iceberg_near(Store *store, const char *folder);

/* The temporary Tables of a session and a database. 0 and NULL stand for any. */
GPtrArray *catalog_list_temporaries(Store *store, int64_t session, const char *database);
