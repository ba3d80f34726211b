/* The views of sysdb/views.sql. These check no rights, so only src/catalog/ may use them. */
#pragma once

#include "store/store.h"
#include "table/excerpt.h"
#include "table/table.h"

/* In a view that has this column, each row belongs to a user. */
#define OWNER_COLUMN "user_name"

/* An array of names. */
GPtrArray *sysviews_list(Store *store, const char *database);

/* NULL if there is none. */
Table *sysviews_find(Store *store, const char *database, const char *name);

/* Whether the sys database only declares it, and has none of its rows. */
bool sysviews_is_live(Store *store, const char *name);

/* All its rows, with the hidden columns after the others. */
Rows *sysviews_select(Store *store, const Table *view);

/* The value at a place in the present row, as one of that column of a view. */
Datum sysviews_datum(Rows *rows, int place, const Column *column);
