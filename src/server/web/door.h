/* Logs HTTP requests in, by Basic credentials, a token or Kerberos, as SQL clients are checked. */
#pragma once

#include "server/web/request.h"

typedef struct Door Door;

typedef enum {
    NEEDS_NOTHING,
    NEEDS_USER,   /* sets request->user */
    NEEDS_VIEWER, /* also request->viewer, which takes a look-up of groups */
    NEEDS_ENGINE, /* the same, and a bearer token may stand for the name and password */
} Needs;

Door *door_new(Server *server);

/* Refuses the requests that are still waiting. */
void door_free(Door *door);

/* Either refuses the request or gives it to `handler`, now or later. */
void door_admit(Door *door, Request *request, Needs needs, RequestHandler handler);

/* Replies so that a browser logs in, in a way that the server takes. */
void door_challenge(Request *request, const char *text);
