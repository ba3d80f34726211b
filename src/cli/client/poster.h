/*
 * Thrift over HTTP: each call is the body of a POST, and its reply that of the response. A call is
 * sent again only if its login cookie was refused. Waits end as those of socket.h do.
 */
#pragma once

#include "cli/client/target.h"

typedef struct Poster Poster;

/* It borrows the target, and connects at its first call. */
Poster *poster_new(const Target *target, size_t max_reply_bytes, GError **error);
void poster_free(Poster *poster);

/* The reply will be appended to `reply`. */
bool poster_send(Poster *poster, GByteArray *call, GByteArray *reply, GError **error);

/* Waits for the reply to begin, with no deadline. False at the first interrupt. */
bool poster_await(Poster *poster);

bool poster_receive(Poster *poster, GError **error);
