/* What top shows: panels of rows from the SYS views, and each pool's CPU over time. */
#pragma once

#include "cli/shell/shell.h"

typedef enum { AS_TEXT, AS_COUNT, AS_SHARE, AS_DURATION, AS_BYTES, AS_TIME, AS_TREE } Form;

typedef struct {
    const char *heading;
    const char *sql;
    Form form;
    guint max_width;  /* 0 for no limit */
    guint min_screen; /* it is left out of a narrower screen */
} Field;

typedef enum {
    PANEL_POOLS,
    PANEL_RUNNING,
    PANEL_WAITING,
    PANEL_HISTORY,
    PANEL_FIRINGS,
    PANEL_COUNT
} PanelKind;

typedef struct {
    const char *title;
    const Field *fields; /* ends with one that has no heading */
    GPtrArray *rows;     /* of GStrv, with the server's value for each field */
    guint total;         /* the rows that there are; more than were read, if that was limited */
    gint64 due;          /* it is not read again before this time */
} Panel;

typedef struct {
    Panel panels[PANEL_COUNT];
    char *plan;         /* the active one, or NULL */
    GHashTable *trails; /* a pool's path to a GArray of its measured shares, the newest last */
} Board;

void board_init(Board *board);
void board_clear(Board *board);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Board, board_clear)

/* Reads at most `max_queries` running and waiting, and `max_past` rows of each kind of history. */
bool board_refresh(Board *board, Shell *shell, guint max_queries, guint max_past, GError **error);
