/* A statement that writes rows in, the query that gives those rows out. */
#pragma once

#include "sql/query/translate.h"
#include "table/privilege.h"

/* The calls get the translator's catalog. */
typedef struct {
    const Translator *translator;
    /* Gives a new Table, or NULL with an error, as when the user lacks one of `needed`. */
    Table *(*find_target)(void *catalog, const char *database, const char *name, Privileges needed,
                          GError **error);
    /* The text that a constant in the engine's SQL gives, which is not NULL. */
    char *(*evaluate)(void *catalog, const char *sql, GError **error);
} WriteTranslator;

/* Whether the text starts as INSERT, UPDATE, DELETE, MERGE, OPTIMIZE or LOAD DATA does. */
bool write_is_statement(const char *text);

/* The translation has `writes`, and no result columns. */
Translation *write_translate(const WriteTranslator *translator, const char *text, GError **error);

/* The same for a query whose table the server has chosen. */
Translation *write_translate_query(const WriteTranslator *translator, const char *query,
                                   const WriteTarget *into, GError **error);
