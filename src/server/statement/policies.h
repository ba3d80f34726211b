/* CREATE, DROP and SHOW for row filters and column masks. */
#pragma once

#include "server/run/stages.h"

extern const StatementType policies_create;
extern const StatementType policies_drop;
extern const StatementType policies_show;
