/* Draws a scan's sample: first among its files, and then among their rows. */
#pragma once

#include "table/filter.h"

typedef struct {
    ScanSample sample;
    GHashTable *files; /* from a borrowed path to its size */
    double part;       /* of the chosen files' rows */
} Draw;

Draw draw_new(ScanSample sample);
void draw_clear(Draw *draw);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draw, draw_clear)

/* Whether it must be offered the files. If not, it has them all. */
bool draw_goes_by_size(const Draw *draw);

void draw_offer(Draw *draw, const char *path, int64_t bytes);
void draw_choose(Draw *draw);
bool draw_has(const Draw *draw, const char *path);

/* The sample among the rows of the chosen files. Takes `relation`, which may be NULL. */
char *draw_rows(const Draw *draw, char *relation);
