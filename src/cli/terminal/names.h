/*
 * The names of tables and columns, asked of the server when they are first wanted. Only names that
 * need no quotes are kept. A list is borrowed until names_forget, and empty if the server refused.
 */
#pragma once

#include "cli/shell/shell.h"

typedef struct Names Names;

Names *names_new(const Shell *shell);
void names_free(Names *names);
void names_forget(Names *names);

/* Whether the byte can be part of a name that needs no quotes. */
bool names_is_plain(char c);

/* With NULL, of the session's database. */
const GPtrArray *names_of_tables(Names *names, const char *database);
const GPtrArray *names_of_columns(Names *names, const char *table);
