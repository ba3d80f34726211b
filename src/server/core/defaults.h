/* The variables with which sessions start, from the server's session_defaults. */
#pragma once

#include "server/core/server.h"
#include "server/core/variables.h"

Defaults *defaults_load(const Settings *settings, GError **error);
void defaults_free(Defaults *defaults);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Defaults, defaults_free)

/* For a new session, which keeps them through a reload. */
Variables *defaults_variables(const Defaults *defaults, bool on_impala_port);
