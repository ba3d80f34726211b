/* One HiveServer2 call, from its request to its reply, and what its handlers share. */
#pragma once

#include "hs2/channel.h"
#include "hs2/codec.h"
#include "server/core/auth/gate.h"
#include "server/core/session.h"

/* What a call may know of its connection. */
typedef struct {
    Server *server;
    Codec *codec;
    const Channel *channel;
    char *address;
    char *user; /* or NULL; with authentication on, only OpenSession is called without one */
    GQueue sessions;
    bool over_limit;   /* it came when the server had max_connections */
    bool is_dismissed; /* it is closed once the reply is out */
    struct event *wake;
} Client;

typedef struct {
    Client *client;
    MessageHeader header;
    void *request;
    GByteArray *reply;

    /* What a call that is held has found or made so far. */
    Login *login;
    Session *opening;
    Operation *operation;
    bool handle_unsent; /* so nobody else can ever ask about the operation */
    int64_t deadline;
} Call;

/* False holds the call: the handler runs again when client->wake is made active. */
typedef bool (*CallHandler)(Call *call);

void call_clear(Call *call);

/* Writes a reply, whose `status` reports `error` or, with NULL, success. Returns true. */
bool call_reply(Call *call, void *reply, HsStatus *status, const GError *error);

/* For the calls whose reply is a status alone. */
bool call_reply_status(Call *call, const GError *error);

void call_write_handle(HsHandleId *id, const Handle *handle);
Session *call_find_session(const Call *call, const HsSessionHandle *handle, GError **error);

/* The operation stays valid, and wakes the call, until the call ends. */
Operation *call_find_operation(Call *call, const HsOperationHandle *handle, GError **error);
void call_follow(Call *call, Operation *operation);
