/* One statement on Trino, page by page. */
#pragma once

#include "exec/worker/remote/trino.h"

typedef struct {
    Trino *trino;
    int lines_added; /* before the user's text, which positions in errors should not count */
    json_t *page;    /* the latest that was sound */
} Cursor;

/* Trino starts the statement only when the next page is asked for. */
bool cursor_open(Cursor *cursor, const char *sql, GError **error);
bool cursor_has_next(const Cursor *cursor);

/* A page that reports the statement's failure is kept, and gives the error. */
bool cursor_next(Cursor *cursor, GError **error);

/* Cancels a statement that has pages left. */
void cursor_clear(Cursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

/* Whether the text can be Trino's id of a query, and so a part of a path. */
bool cursor_is_id(const char *text);
