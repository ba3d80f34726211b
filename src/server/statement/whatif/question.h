/* What SIMULATE or ADVISE asks, read from its clauses. */
#pragma once

#include "base/zone.h"
#include "sql/statement.h"
#include "wm/replay/goal.h"

#define MAX_LOAD 100

typedef struct {
    int64_t from; /* microseconds since 1970 */
    int64_t to;
    const Zone *zone;
    int cores; /* 0 for the server's */
    double load;
    GArray *goals; /* NULL for SIMULATE; the caller's to free */
} Question;

bool question_read(const ReplayClauses *clauses, int64_t now, const Zone *zone, Question *question,
                   GError **error);

/* "from ... to ...", and the zone. */
char *question_period(const Question *question);
