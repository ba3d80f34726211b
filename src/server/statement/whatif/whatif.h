/* SIMULATE and ADVISE: recorded history, replayed under a plan. */
#pragma once

#include "server/run/stages.h"

extern const StatementType whatif_statement;
