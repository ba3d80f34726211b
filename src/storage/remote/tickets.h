/*
 * Kerberos tickets for the metastore and the NameNodes. Every process asks the server's keeper for
 * them, and gets the one ticket, in memory: no key, and nothing that would get it another.
 *
 * All share one socket. A TicketRequest on it passes another, on which one message answers: a
 * TicketOutcome's byte, and then the ticket or the text of an error.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TICKETS_MAX_SERVICE 1024
#define TICKETS_MAX_ANSWER 131072

typedef struct {
    uint8_t was_refused; /* the service did not take the last one, so a new one is wanted */
    char service[TICKETS_MAX_SERVICE];
} TicketRequest;

typedef enum { TICKET_GRANTED, TICKET_LACKING } TicketOutcome;

/* This process's end of the shared socket, or -1. It stays open for good. */
void tickets_attach(int socket);
int tickets_socket(void);

/* A setting's principal, with the URL's host in place of _HOST. */
char *tickets_service(const char *principal, const char *url);

/* For initiator_new. Its wait ends with the work, unless it `is_steadfast`. */
GBytes *tickets_get(const char *service, bool was_refused, int64_t patience_ms, bool is_steadfast,
                    GError **error);
