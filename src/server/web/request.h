/* One HTTP request, from its arrival to its reply. Each must get exactly one reply, which frees it.
 */
#pragma once

#include <event2/http.h>

#include "base/json.h"
#include "base/sponsor.h"
#include "base/viewer.h"
#include "server/core/server.h"
#include "store/store.h"

#define HTTP_SEE_OTHER 303
#define HTTP_UNAUTHORIZED 401
#define HTTP_FORBIDDEN 403
#define HTTP_NOT_ACCEPTABLE 406
#define HTTP_TOO_MANY_REQUESTS 429

#define JSON_TYPE "application/json"

typedef struct Request Request;
typedef void (*RequestHandler)(Request *request);
typedef void (*Refuser)(Request *request, int status, const char *text);

struct Request {
    Server *server;
    struct evhttp_request *http;
    const char *path;
    char *address;
    char *user;       /* folded; NULL until it has logged in, and on a route that is open to all */
    bool is_named;    /* false if it is `anonymous` for want of a name */
    Viewer *viewer;   /* NULL unless its route needs one */
    Sponsor *sponsor; /* of the work on its answer, once it has a user */
    Refuser refuse;   /* NULL unless its route has a form of its own for errors */
};

Request *request_new(Server *server, struct evhttp_request *http);

/* Whether its method is GET or HEAD. */
bool request_only_reads(const Request *request);

/* The folded name of the one user whose queries its viewer may see, or NULL for all. */
const char *request_owner(const Request *request);

/* Whether its client is known to have gone. It still needs its reply. */
bool request_is_abandoned(const Request *request);

void request_add_header(Request *request, const char *name, const char *value);
void request_reply(Request *request, int status, const char *type, const char *body, size_t length);

/* The same with a text that may be long, which it takes over. */
void request_send(Request *request, int status, const char *type, char *body, size_t length);

/* Replies with a line of plain text, or in the route's form for errors. */
void request_say(Request *request, int status, const char *text);

/* Replies that something was not found, or else that the server failed. */
void request_fail(Request *request, const GError *error);

/* Runs `work` on a thread, as its user's, and then `done` on the loop. */
void request_run(Request *request, BackgroundStep work, BackgroundStep done, void *job);

/* Gives the body of a reply, to be freed with g_free, or NULL with an error. */
typedef char *(*Composer)(void *data, GError **error);

/* Runs `compose` on a thread, as its user's work, replies with what it gives, and then frees
 * `data`. */
void request_compose(Request *request, const char *type, Composer compose, void *data,
                     GDestroyNotify free_data);

/* The same for a new JSON document. */
typedef json_t *(*JsonComposer)(void *data, GError **error);
void request_compose_json(Request *request, JsonComposer compose, void *data,
                          GDestroyNotify free_data);

/* The same for one that is read from the sys database, in a transaction. */
typedef json_t *(*JsonReader)(void *data, Store *store);
void request_read_json(Request *request, JsonReader read, void *data, GDestroyNotify free_data);

/* The same for one that is made already, which it takes over. */
void request_send_json(Request *request, json_t *document);
