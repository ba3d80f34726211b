/*
 * The server's end of a connection, as bytes in and messages out. The first byte chooses the mode:
 * SASL, whose messages come in frames, NOSASL, whose messages come bare, or HTTP. A client,
 * which knows that the mode is one of the first two, sets it and reads its replies the same way.
 */
#pragma once

#include <glib.h>

#include "hs2/post.h"
#include "hs2/scan.h"

enum { SASL_START = 1, SASL_OK = 2, SASL_BAD = 3, SASL_COMPLETE = 5 };
#define SASL_HEADER 5
#define FRAME_HEADER 4

typedef enum {
    CHANNEL_NEW,
    CHANNEL_AWAITING_MECHANISM,
    CHANNEL_AWAITING_CREDENTIALS,
    CHANNEL_AWAITING_TOKEN, /* of GSSAPI; whoever sees that login pass sets the next mode */
    CHANNEL_HTTP_HEAD,
    CHANNEL_HTTP_BODY,
    CHANNEL_FRAMED,
    CHANNEL_BARE,
    CHANNEL_UNWRAPPED, /* SASL signs or seals the frames, and the input is what they held */
} ChannelMode;

typedef struct {
    ChannelMode mode;
    Schemes schemes;
    char *user; /* this and the next are what the last MESSAGE_LOGIN claimed, or NULL */
    char *password;
    char *do_as;       /* whom it asked to act for, or NULL */
    GBytes *token;     /* its Kerberos token, or NULL */
    char *cookies;     /* or NULL */
    GString *headers;  /* whole lines, for the reply to the HTTP request that it came with */
    GByteArray *input; /* append what arrives */
    size_t consumed;   /* of `input`; dropped when that is cheap */
    size_t max_message;
    Scan scan;
    Post post;
} Channel;

/* A login has no bytes. SASL has one for each round, and HTTP one before each call. */
typedef enum { MESSAGE_THRIFT, MESSAGE_LOGIN } MessageKind;

typedef struct {
    const uint8_t *bytes; /* valid until the next change to the channel */
    size_t length;
    size_t values; /* for this and the next, see Scan */
    bool mistyped_container;
    MessageKind kind;
} Message;

void channel_init(Channel *channel);
void channel_clear(Channel *channel);

/*
 * Gives the next whole message. After SCAN_BAD the connection must be closed, once it has sent what
 * was appended to `replies`.
 */
ScanResult channel_next(Channel *channel, Message *message, GByteArray *replies, GError **error);

/* The bytes that have come and are in no message yet. */
size_t channel_backlog(const Channel *channel);

/* What has come of the Thrift message that channel_next last found incomplete. */
Message channel_unfinished(const Channel *channel);

/* Hands over the buffer that the last message is in, and goes on with a copy of the backlog. */
GByteArray *channel_detach(Channel *channel);

bool channel_is_http(const Channel *channel);

/* Appends the answer to a MESSAGE_LOGIN. After a `refusal` the connection must be closed. */
void channel_answer_login(const Channel *channel, GByteArray *out, const GError *refusal);

/* Readies an empty buffer for a Thrift reply, with room for the envelope that the second fills. */
void channel_begin_reply(const Channel *channel, GByteArray *reply);
void channel_end_reply(const Channel *channel, GByteArray *reply);

/* Appends a SASL handshake message. */
void sasl_append(GByteArray *out, uint8_t status, const void *payload, size_t length);
