/* The WITH and FROM that stand before one INSERT or several, as each of their queries sees them. */
#pragma once

#include "sql/write/target.h"

typedef struct {
    Span with;      /* may be empty, as may the next */
    Span from;      /* with that word */
    bool is_shared; /* the rows of FROM are worked out once, before any branch */
} Head;

/* Moves to the first INSERT. */
Head branches_read_head(Reader *reader);

/* Of the INSERTs from the cursor on, which stays. 0 after an error. */
guint branches_count(Reader *reader, Head head);

/* That the last plan, which starts at that token, removes no plain files of an earlier one. */
bool branches_check_last(const Write *write, guint at);

/* For a cursor at the first of several INSERTs. Shares FROM if two readings of it could differ. */
bool branches_share(Write *write, Head *head);

/* The root of the query of one INSERT. */
const json_t *branches_parse(Reader *reader, Head head, Span body);
