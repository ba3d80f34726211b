/* Runs one statement and shows what comes of it: notices, rows and a count. */
#pragma once

#include "cli/client/session.h"
#include "cli/shell/options.h"

/* The caller reports the error. */
bool run_statement(Session *session, const Options *options, const char *sql, GError **error);
