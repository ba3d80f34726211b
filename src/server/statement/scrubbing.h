/* SCRUB: erases values from all that the server has kept. */
#pragma once

#include "server/run/stages.h"

extern const StatementType scrubbing_statement;

/* Audits a text that could not be parsed, if it was meant as a SCRUB. */
void scrubbing_note_mistake(const Session *session, const char *text);
