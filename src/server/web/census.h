/*
 * Lists the live queries that meet some criteria. The loop takes a slice of them at a time, and a
 * thread sifts and sorts them, all as the work of the request's user.
 */
#pragma once

#include "server/web/request.h"
#include "store/criteria.h"

typedef enum { LIST_RUNNING, LIST_WAITING, LIST_BOTH, LIST_COUNT } LiveList;

extern const char *const live_list_names[LIST_COUNT];

/* It takes over `pages`, an object with a page for each list, by its name. */
typedef void (*CensusDone)(Request *request, json_t *pages);

/* Takes over the criteria. `lists` has a bit for each LiveList that is wanted. */
void census_take(Request *request, Criteria *criteria, unsigned lists, CensusDone done);
