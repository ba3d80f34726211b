/*
 * The last pass writes the typed tree in the engine's SQL. The engine's type of an expression's
 * text is always engine_type of its own, so nothing is left to the engine's conversions. Each
 * column has a name that no other has, so the engine never has to resolve one, and a step can be
 * added to any source as SELECT *, ... FROM source.
 *
 * All text belongs to the build. Once that is spent the text is worthless, and build_check says so.
 */
#pragma once

#include "sql/query/expr/build.h"
#include "sql/query/tree/expr.h"

typedef struct {
    Build *build;
    const char *marker;  /* starts the placeholder of each scan */
    GHashTable *written; /* has the expressions that the user wrote; may be NULL */
    size_t max_bytes;    /* for each: an operand that is printed twice doubles with each level */
    const Expr *refused; /* an aggregate's call that the engine's SQL cannot express */
    const Expr
        *culprit; /* the written expression that holds it or is too large, and spent the build */
    GHashTable *texts; /* of the nodes so far, so that each is printed once */
} Printer;

void printer_init(Printer *printer, Build *build);
void printer_clear(Printer *printer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printer, printer_clear)

typedef struct {
    const char **at;
    size_t count;
} Texts;

/* Room for `most`, with none in it. */
Texts texts_new(Build *build, size_t most);
void texts_add(Texts *texts, const char *text);
const char *texts_join(Build *build, Texts texts, const char *separator);

const char *print_quoted(Build *build, const char *text, char quote);

/* The name of an entry or a variable, and a new one for an alias. */
const char *print_number(Build *build, unsigned number);
const char *print_new_name(Build *build);

/* A query, made fit to follow FROM. */
const char *print_enclosed(Build *build, const char *query);
