/* Statements whose rows a subcommand reads itself. Each call connects first, if need be. */
#pragma once

#include "cli/shell/shell.h"

bool ask_connect(Shell *shell, GError **error);

/* Returns false to stop, with the error set. */
typedef bool (*RowHandler)(void *state, const Cell *cells, GError **error);

/* Fails unless a result, if there is one, has at least `width` columns. Prints notices unless
 * --silent. */
bool ask_each(Shell *shell, const char *sql, guint width, RowHandler handler, void *state,
              GError **error);

/* An array of GStrv, each with a row's first `width` values. NULL becomes "". */
GPtrArray *ask_rows(Shell *shell, const char *sql, guint width, GError **error);

/* The first column, with a line for each row. */
GString *ask_lines(Shell *shell, const char *sql, GError **error);

/* Writes those lines to standard output, or nothing if the statement fails. */
bool ask_and_print(Shell *shell, const char *sql, GError **error);

/* Users' text as a name or a string of SQL. The caller frees it. */
char *ask_quote_name(const char *name);
char *ask_quote_string(const char *text);
