/* BACKUP: a consistent copy of the sys database, as rows of one BINARY column. */
#pragma once

#include "server/run/stages.h"

extern const StatementType backup_statement;
