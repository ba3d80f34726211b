/* APPLY and ROLLBACK: a whole plan takes the place of another at once. */
#pragma once

#include "server/run/stages.h"

extern const StatementType apply_statement;
