/* A session as the store's checks of rights see it. */
#pragma once

#include "base/viewer.h"
#include "server/core/session.h"

/* By the settings of this moment, so a reload applies to each session's next statement. */
Viewer *access_viewer(const Session *session, const Settings *settings);
