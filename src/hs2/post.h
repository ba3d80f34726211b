/* The HTTP transport's envelope: each call is the body of one POST. */
#pragma once

#include <glib.h>

#include "hs2/scan.h"

#define POST_MAX_HEAD 16384
#define POST_LOGIN_COOKIE "hive.server2.auth"

/* How a server lets clients log in. */
typedef struct {
    bool takes_tickets;
    bool refuses_passwords;
} Schemes;

/* Zero it before each request, and then set the first. */
typedef struct {
    Schemes schemes;
    size_t head_length; /* until the head is complete, how much of it has been searched */
    size_t body_length;
    bool expects_continue;
    bool is_last;
    char *user; /* this and the next are from Basic authorization, or NULL; the caller frees them */
    char *password;
    char *do_as;   /* whom the URL asks to act for, or NULL; the caller frees it */
    GBytes *token; /* Negotiate's; the caller frees this and the next, unless they are NULL */
    char *cookies;
    const char *status; /* of a bad request, as in "400 Bad Request" */
    const char *fault;
} Post;

/* `bytes` is the request so far, from its start. */
ScanResult post_read_head(Post *post, const uint8_t *bytes, size_t length);

/* Reads the value of an Authorization header into `user` and `password`, `token` or `fault`. */
bool post_read_credentials(Post *post, const char *authorization);

/* Reads a URL's query into `do_as`, or sets `fault`. */
bool post_read_do_as(Post *post, const char *query);

/* A head's size does not depend on the body, which is written first. `headers` are whole lines. */
size_t post_reply_head_size(const char *headers);
void post_write_reply_head(GByteArray *reply, const char *headers);

/* The values of a 401's WWW-Authenticate headers, to a NULL. */
const char *const *post_challenges(Schemes schemes);

/* What such a reply says to a client that brought no credentials. */
const char *post_demand(Schemes schemes);

void post_append_continue(GByteArray *out);

/* The connection must be closed after this. */
void post_append_refusal(GByteArray *out, Schemes schemes, const char *status, const char *text);
