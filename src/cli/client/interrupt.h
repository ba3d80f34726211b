/*
 * Ctrl-C, SIGTERM and SIGHUP only set a flag and break the system call in progress, so that the
 * shell can cancel its statement on the server before it ends.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A signal that the parent ignores, as nohup does, stays ignored. */
void interrupt_install(void);

/* How many signals have come. The first asks for an orderly stop, and the second for any. */
int interrupt_count(void);

/* Fails with ERR_CANCELLED once a signal has come. */
bool interrupt_check(GError **error);

/* Forgets Ctrl-C, as a prompt does. Returns false if another signal has asked the shell to end. */
bool interrupt_dismiss(void);

/* Ends the process by the signal that came, if one did, so that a calling script stops too. */
void interrupt_reraise(void);
