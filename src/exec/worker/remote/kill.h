/* Ends queries on the cluster whose executors are gone. */
#pragma once

#include "exec/protocol.h"

JobReply *remote_kill(const RecallRequest *request, GError **error);
