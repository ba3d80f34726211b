/* The server as a client of the KDC. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GBytes *bytes;   /* for initiator_new */
    int64_t ends_at; /* by g_get_real_time */
} Ticket;

/*
 * Logs in with the keytab as it is now, and gets a ticket for the service. It blocks, uses no
 * ticket cache but its own in memory, and keeps nothing. With an error, `bytes` is NULL.
 */
Ticket kdc_fetch(const char *keytab, const char *principal, const char *service, GError **error);
