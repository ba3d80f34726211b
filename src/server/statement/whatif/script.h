/* Advice as a script: comments with the predicted figures, then the statements that apply it. */
#pragma once

#include "server/statement/whatif/subject.h"
#include "wm/replay/advise.h"

/* An array of lines. `basis` is a sentence on what was replayed. */
GPtrArray *script_write(const Subject *subject, const GArray *goals, const Advice *advice,
                        const char *basis);
