/* What statements and commands share: the user's choices, and the connection if there is one. */
#pragma once

#include "cli/client/session.h"
#include "cli/shell/options.h"

typedef struct {
    Options *options;         /* borrowed; commands change it */
    Session *session;         /* to the options' target, or NULL */
    const GPtrArray *history; /* what was typed at the prompt, or NULL */
    guint scripts_open;       /* by !run */
} Shell;

/*
 * Takes `target` and makes it the options' target; NULL connects to that again. A failure leaves
 * the present connection as it is.
 */
bool shell_connect(Shell *shell, Target *target, GError **error);
void shell_disconnect(Shell *shell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shell, shell_disconnect)

/* Whether the connection has failed, as opposed to being closed. */
bool shell_is_cut_off(const Shell *shell);
