/*
 * Which job of a crew gets a process next. Those with a slot are bounded by admission. The rest
 * share a few seats, and may be paused in one, so each pool may take only so many: no more than are
 * left for the others. Heavy jobs are counted apart, and none stands before a light one.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A job's place in the rota. */
typedef struct {
    GList link;
    char *pool; /* this and the next are compared as pointers; either may be NULL */
    char *user;
    bool admitted; /* it needs no seat */
    bool heavy;
    bool yields; /* it leaves the last warm process to others, and waits for a new one */
} Ticket;

typedef struct {
    guint seats;
    guint heavy_seats; /* among those */
    GQueue waiting;    /* those that have cores and no process */
    GQueue seated;
} Rota;

/* Whether it may have a process, or if it has one and has turned heavy, keep it. */
bool rota_admits(const Rota *rota, const Ticket *ticket);

/* NULL if none of those that wait may have a process, or may have the `last_warm` one. */
Ticket *rota_next(const Rota *rota, bool last_warm);

/* For how many waiting jobs a process should be started. */
guint rota_wanted(const Rota *rota);
