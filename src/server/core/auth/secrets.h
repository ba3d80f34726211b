/* Puts the settings for authentication and TLS into effect, at the start and on each reload. */
#pragma once

#include "server/core/server.h"
#include "storage/storage.h"

/* Reads the files that they name, and sets the gate, tokens and TLS. All changes, or nothing. */
bool secrets_load(Server *server, const Settings *settings, const Storage *data_dirs,
                  GError **error);
