/* Answers to metadata calls, with the columns that java.sql.DatabaseMetaData lays down. */
#pragma once

#include "server/run/stages.h"
#include "server/statement/inquiry.h"

/* Takes over the inquiry, and ends the operation. */
void metadata_answer(Server *server, Operation *operation, Inquiry *inquiry);
