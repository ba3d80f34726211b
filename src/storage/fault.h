/* Errors from errno, for this folder's files. Both return false. */
#pragma once

#include <errno.h>

#include "base/error.h"

static inline bool fault_cause(GError **error)
{
    return error_set(error, ERR_STORAGE, "%s", g_strerror(errno));
}

static inline bool fault_cannot(const char *verb, const char *path, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot %s %s: %s", verb, path, g_strerror(errno));
}
