/* What a search of queries asks for, and the order of its answer. It serves live and ended ones. */
#pragma once

#include "base/json.h"

/* What queries are sorted by, up to FACET_STATE, or must equal, from FACET_USER on. */
typedef enum {
    FACET_TIME,
    FACET_DURATION,
    FACET_CPU,
    FACET_QUEUE,
    FACET_USER,
    FACET_POOL,
    FACET_STATE,
    FACET_FINGERPRINT,
    FACET_KIND,
    FACET_ID,
    FACET_COUNT
} Facet;

extern const char *const facet_names[FACET_COUNT];

/* A place in the order. Its key is a number or a text, as the sort is; by time, it has none. */
typedef struct {
    int64_t number;
    const char *text;
    int64_t time;
    int64_t row; /* tells apart those of one time */
} Place;

typedef struct {
    char *equals[FACET_COUNT]; /* NULL for any; a user's name is folded */
    char *text;                /* in lower case, or NULL */
    int64_t from, to;          /* of their time, without `to` */
    bool is_private;           /* its reader may learn nothing of other users' rows */
    bool excludes_all;
    Facet sort;
    bool is_ascending;
    int64_t limit;
    int64_t most_scanned; /* in one step */

    bool has_cursor;
    Place after; /* owns its text */
    int64_t scanned_before;
} Criteria;

#define MAX_SEARCHED_TEXTS 6

/* A query, as far as criteria ask about it. Any of these may be NULL. */
typedef struct {
    const char *facets[FACET_COUNT];
    const char *texts[MAX_SEARCHED_TEXTS];
} Candidate;

/* For all queries, newest first. */
Criteria *criteria_new(int64_t limit);
void criteria_free(Criteria *criteria);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Criteria, criteria_free)

/* Narrows them to one user's queries, unless the folded name is NULL. */
void criteria_keep_to(Criteria *criteria, const char *owner);

bool criteria_sort_by_text(const Criteria *criteria);

/* Whether the reader may know of a row that has this user's name. */
bool criteria_disclose(const Criteria *criteria, const char *user);

/* By all but its time. */
bool criteria_match(const Criteria *criteria, const Candidate *candidate);

/* These are negative if `a` comes first. Of equal keys, the newest does. */
int criteria_compare_keys(const Criteria *criteria, const Place *a, const Place *b);
int criteria_compare(const Criteria *criteria, const Place *a, const Place *b);

/* Whether an earlier page had that place. */
bool criteria_have_passed(const Criteria *criteria, const Place *place);

/* A cursor is a place as a text that is safe in a URL. The second is false for a bad one. */
json_t *criteria_cursor(const Criteria *criteria, const Place *place, int64_t scanned);
bool criteria_resume(Criteria *criteria, const char *cursor);
