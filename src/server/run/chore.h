/*
 * Work on a thread that is no stage of a statement: a sweep, the freeing of a large task, or the
 * answer to an HTTP request. The governor has it as a query of its sponsor's that is never listed.
 */
#pragma once

#include "base/sponsor.h"
#include "server/core/server.h"
#include "wm/run/query.h"

/* It copies the identity. */
Sponsor *chore_sponsor(const Server *server, const Identity *identity, Allowance allowance);
