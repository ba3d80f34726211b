/* The catalog of sys and information_schema, and who sees which rows of its views. */
#pragma once

#include "base/json.h"
#include "base/viewer.h"
#include "store/store.h"
#include "table/table.h"

/* Whether its rows come from the server's memory and not from the sys database. */
bool system_view_is_live(Store *store, const Table *view);

/* Whether each of its rows belongs to a user. Only administrators see those of others. */
bool system_view_is_private(const Table *view);

/* `owner` is a folded name, or NULL for anyone. */
bool system_row_belongs_to(const json_t *row, const char *owner);

/* Visits the rows that the viewer may see, as objects keyed by column name. */
typedef void (*RowVisitor)(json_t *row, void *data);
void system_view_scan(Store *store, const Table *view, const Viewer *viewer, RowVisitor visit,
                      void *data);
