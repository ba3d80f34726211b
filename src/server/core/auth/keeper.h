/*
 * Holds the server's Kerberos tickets, and answers storage/remote/tickets.h on a thread of its own.
 * A ticket is fetched when it is first wanted, and again, with nobody waiting, once half of its
 * life is over. So a KDC that is down is not felt until the ticket ends.
 */
#pragma once

#include <glib.h>

typedef struct Keeper Keeper;

/* A process has at most one. */
Keeper *keeper_new(void);
void keeper_free(Keeper *keeper);

/* It gives tickets for these services only. Those that it has stay, and are renewed at next use. */
void keeper_configure(Keeper *keeper, const char *keytab, const char *principal,
                      char *const *services);
