#include "cli/shell/shell.h"

#include "cli/output/report.h"

bool shell_connect(Shell *shell, Target *target, GError **error)
{
    Options *options = shell->options;
    g_autoptr(Target) fresh = target;
    const Target *wanted = fresh ? fresh : options->target;
    for (guint i = 0; i < wanted->ignored->len && !options->silent; i++)
        report("Warning: the URL parameter %s has no effect", (char *)wanted->ignored->pdata[i]);
    Session *session = session_open(wanted, error);
    if (!session)
        return false;
    shell_disconnect(shell);
    shell->session = session;
    if (fresh) {
        target_free(options->target);
        options->target = g_steal_pointer(&fresh);
    }
    return true;
}

void shell_disconnect(Shell *shell)
{
    g_clear_pointer(&shell->session, session_free);
}

bool shell_is_cut_off(const Shell *shell)
{
    return shell->session && link_is_broken(shell->session->link);
}
