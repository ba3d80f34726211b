/* The work of an executor whose engine is a Trino cluster. */
#pragma once

#include "exec/protocol.h"

/* Follows the query to its end, and passes on its columns and rows. */
JobReply *remote_run(const ForwardRequest *request, const char *time_zone, GError **error);
