/* Answers to metadata calls, with the columns that java.sql.DatabaseMetaData lays down. */
#pragma once

#include "server/statement/inquiry.h"
#include "server/statement/stages.h"

/* Takes over the inquiry, and ends the operation. */
void metadata_answer(Server *server, Operation *operation, Inquiry *inquiry);
