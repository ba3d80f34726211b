/* One HiveServer2 call, from its request to its reply, and what its handlers share. */
#pragma once

#include "server/core/auth/gate.h"
#include "server/core/auth/roster.h"
#include "server/wire/client.h"

/* The loop does not copy, encode or free more bytes than this in one step. */
#define LIGHT_BYTES 131072

#define SESSION_CLOSED "its session was closed"
#define CLIENT_CLOSED "its client closed it"

typedef struct Call Call;

/* It may run on a thread, so it touches only the call's own memory, and what never changes. */
typedef void (*CallWork)(Call *call);

struct Call {
    Client *client;
    Codec *codec; /* that of the thread which is at work on it */
    MessageHeader header;
    Message received;    /* until it is decoded */
    GByteArray *message; /* which holds its bytes, if they are many */
    void *request;
    bool is_heavy; /* the request is too large for the loop to go through */
    GByteArray *reply;

    /* What a call that is held has found or made so far. */
    Login *login;
    RollCall *roll_call;
    Session *opening;
    Session *closing;
    Operation *operation;
    bool handle_unsent; /* so nobody else can ever ask about the operation */
    int64_t deadline;
    Portion portion; /* of the operation's rows, while it has their cursor */

    /* Its work. */
    CallWork work; /* the latest */
    bool is_away;  /* on a thread, and so not to be touched */
    GError *error;
    void *product;
    GDestroyNotify free_product;
};

/* False holds the call: the handler runs again when client->wake is made active. */
typedef bool (*CallHandler)(Call *call);

/*
 * Has `work` done once, however often it is asked for. Light work is done at once. For heavy work
 * it returns false, and client->wake is made active when a thread has done it.
 */
bool call_do(Call *call, CallWork work, bool is_heavy);

/* Holds the call until the loop has seen to the other connections. Returns false. */
bool call_yield(const Call *call);

/* Lets go of the rest of the server. */
void call_end(Call *call);

/* Then this frees it, for the next call. It returns as call_do does. */
bool call_clear(Call *call);

/* Writes a reply, whose `status` reports `error` or, with NULL, success. Returns true. */
bool call_reply(Call *call, void *reply, HsStatus *status, const GError *error);

/* For the calls whose reply is a status alone. */
bool call_reply_status(Call *call, const GError *error);

void call_write_handle(HsHandleId *id, const Handle *handle);
Handle call_read_handle(const HsHandleId *id);
Session *call_find_session(const Call *call, const HsSessionHandle *handle, GError **error);

/* The operation stays valid, and wakes the call, until the call ends. */
Operation *call_find_operation(Call *call, const HsOperationHandle *handle, GError **error);
void call_follow(Call *call, Operation *operation);
