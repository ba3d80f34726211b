/*
 * A statement's time in order, as a bounded list of spans. Causes that take quick turns lie side by
 * side within a stretch, so the lengths are true and the places approximate.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "wm/run/cause.h"

#define MAX_SPANS 32

typedef struct {
    Cause cause;
    guint stay; /* which of the statement's pools it was in */
    int64_t us;
} Span;

typedef struct {
    GArray *spans;
    int64_t us;         /* of them all */
    guint stretch;      /* the first span of the present one */
    int64_t stretch_us; /* and its length so far */
} Timeline;

void timeline_init(Timeline *timeline);
void timeline_clear(Timeline *timeline);

void timeline_add(Timeline *timeline, Span span);

/* What is added from now on lies after all that was before. */
void timeline_end_stretch(Timeline *timeline);
