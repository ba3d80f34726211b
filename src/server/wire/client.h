/* What a call may know of its connection, and the memory that the connection holds. */
#pragma once

#include "base/quota.h"
#include "hs2/channel.h"
#include "hs2/codec.h"
#include "server/core/seat.h"
#include "server/wire/pacing.h"

/* Each connection may hold this much of a call or a reply without counting in call_memory. */
#define UNCOUNTED_BYTES 32768

typedef struct Negotiation Negotiation;
typedef struct Wrapping Wrapping;

/* What all connections share. */
typedef struct {
    Server *server;
    Codec *codec;        /* the loop's */
    GQueue spare_codecs; /* for threads */
    Quota memory;
    Pacing *pacing;
    bool is_stopping; /* so no work may go to a thread */
} Wire;

typedef struct {
    Server *server;
    Wire *wire;
    Channel *channel;
    Seat seat;
    char *user; /* or NULL; with authentication on, only OpenSession is called without one */
    const char *method;       /* by which the user logged in, or NULL */
    char *principal;          /* if that was Kerberos */
    Negotiation *negotiation; /* while such a login is under way */
    Wrapping *wrapping;       /* NULL unless it agreed to sign or seal the frames */
    bool is_dismissed;        /* it is closed once the reply is out */
    bool on_impala_port;
    struct event *wake;
    Payer payer;
    size_t held_bytes;
    char *holder; /* in whose name those count */
} Client;

/* Whether it could hold this much now. */
bool client_has_room(Client *client, size_t bytes);

/* Says how much it is about to hold in all. A refusal names call_memory, and changes nothing. */
bool client_reserve(Client *client, size_t bytes, GError **error);

/* The same for what it holds already. */
void client_hold(Client *client, size_t bytes);

/* Counts more, which it keeps from call to call until it gives it back. It must have logged in. */
bool client_keep(Client *client, size_t bytes, GError **error);
void client_give_back(Client *client, size_t bytes);
