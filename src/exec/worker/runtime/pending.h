/* Starts a statement of the engine straight from its text. */
#pragma once

#include <duckdb.h>
#include <glib.h>

G_BEGIN_DECLS

/* Plans one statement, whose rows will stream. The caller destroys *pending, whatever the result.
 */
bool pending_start(duckdb_connection connection, const char *sql, duckdb_pending_result *pending);

G_END_DECLS
