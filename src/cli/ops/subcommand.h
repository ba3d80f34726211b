/* What a subcommand declares, and how it ends. */
#pragma once

#include "cli/shell/shell.h"

/* These are the exit codes, after diff's. */
typedef enum {
    OUTCOME_DONE,
    OUTCOME_NO,      /* the server refused the statement, or the plans differ */
    OUTCOME_TROUBLE, /* the command line, a file or the connection failed */
} Outcome;

typedef struct {
    const char *name;     /* one word, or a group and a word */
    const char *operands; /* as --help shows them */
    guint min_operands;
    guint max_operands;
    const char *purpose; /* one line */
    const char *details;
    const GOptionEntry *flags;

    /* The shell is not connected yet. The caller reports the error, if one is set. */
    Outcome (*run)(Shell *shell, GError **error);
} Subcommand;

/* OUTCOME_DONE for NULL. */
static inline Outcome outcome_of(const Shell *shell, const GError *error)
{
    if (!error)
        return OUTCOME_DONE;
    return shell->session && error->domain == REMOTE_ERROR ? OUTCOME_NO : OUTCOME_TROUBLE;
}
