/* The HTTP transport's envelope: each call is the body of one POST. */
#pragma once

#include <glib.h>

#include "hs2/scan.h"

#define POST_MAX_HEAD 16384

/* Zero it before each request. */
typedef struct {
    size_t head_length; /* until the head is complete, how much of it has been searched */
    size_t body_length;
    bool expects_continue;
    bool is_last;
    char *user; /* this and the next are from Basic authorization, or NULL; the caller frees them */
    char *password;
    char *do_as;        /* whom the URL asks to act for, or NULL; the caller frees it */
    const char *status; /* of a bad request, as in "400 Bad Request" */
    const char *fault;
} Post;

/* `bytes` is the request so far, from its start. */
ScanResult post_read_head(Post *post, const uint8_t *bytes, size_t length);

/* Reads the value of an Authorization header into `user` and `password`, or sets `fault`. */
bool post_read_credentials(Post *post, const char *authorization);

/* Reads a URL's query into `do_as`, or sets `fault`. */
bool post_read_do_as(Post *post, const char *query);

/* A reply's head has a fixed size, so that the body can be written behind it first. */
size_t post_reply_head_size(void);
void post_write_reply_head(GByteArray *reply);

void post_append_continue(GByteArray *out);

/* The connection must be closed after this. */
void post_append_refusal(GByteArray *out, const char *status, const char *text);
