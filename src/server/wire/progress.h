/* A query's progress, as the table that Beeline draws in place. */
#pragma once

#include "hs2/wire.h"
#include "server/core/operation.h"

void progress_describe(HsProgress *progress, const Operation *operation);
