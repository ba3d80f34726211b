/* A query for a cluster: Trino's SQL, with names and strings quoted as in Hive. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In lower case. The parts that the query leaves out are NULL. */
typedef struct {
    char *catalog;
    char *database;
    char *name;
    size_t offset;
} RemoteName;

/* With standard quotes, and no comments or final semicolon. Lines stay where they are. */
char *remote_respell(const char *query, GError **error);

/*
 * The RemoteName of each table that it reads, less its own WITH entries. They are found by the
 * words around them and not by Trino's grammar, so a check of rights may not rest on them alone.
 */
GArray *remote_find_tables(const char *query);

bool remote_calls(const char *query, const char *function);

/* Whether it is the SELECT 1 with which clients test a connection. */
bool remote_is_connection_check(const char *query);
