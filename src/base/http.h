/* An HTTP client, on libcurl: one request at a time, with no proxy and no redirection. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    STATUS_OK = 200,
    STATUS_ACCEPTED = 202,
    STATUS_MOVED = 300, /* the first that is no success */
    STATUS_REDIRECT = 307,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_CONFLICT = 409,
    STATUS_GONE = 410,
    STATUS_BAD_RANGE = 416,
    STATUS_TOO_MANY = 429,
    STATUS_SERVER_ERROR = 500,
    STATUS_BAD_GATEWAY = 502,
    STATUS_UNAVAILABLE = 503,
    STATUS_GATEWAY_TIMEOUT = 504,
};

/* Any pointer may be NULL. The strings are copied. */
typedef struct {
    const char *login;
    const char *password;
    /* Any of these replaces the system's roots: PEM text, a file of it, or a folder of those. */
    const char *authorities;
    const char *authorities_file;
    const char *authorities_folder;
    size_t max_answer_bytes;
    bool is_version_1;
    void (*tune_socket)(int fd);
} HttpOptions;

/* libcurl repeats a request by itself if a connection that it has used before breaks. */
typedef enum {
    SEND_REPEATABLY,
    SEND_ONCE,
    SEND_ONCE_ON_NEW_CONNECTION,
} HttpSending;

/* For S3's signature. The URL must have its query sorted, and all in it escaped. */
typedef struct {
    const char *region;
    const char *key_id;
    const char *secret;
} HttpSigning;

typedef struct {
    const char *method;
    const char *url;
    const void *body; /* or NULL; borrowed until the exchange is over */
    size_t body_length;
    HttpSending sending;
    int64_t timeout_ms;         /* for the whole exchange, or 0 */
    GByteArray *answer;         /* takes the answer's body at its end */
    const char *const *headers; /* whole lines, to a NULL; may be NULL */
    const HttpSigning *signing; /* may be NULL */
} HttpRequest;

typedef enum { EXCHANGE_CONNECTING, EXCHANGE_ASKING, EXCHANGE_ANSWERING, EXCHANGE_OVER } HttpStage;

typedef enum {
    FAULT_NONE,
    FAULT_BROKEN,  /* the connection was refused, reset or closed */
    FAULT_NO_HOST, /* its name does not resolve */
    FAULT_TIMEOUT,
    FAULT_TOO_LARGE,
    FAULT_NOT_HTTP,
    FAULT_HANDSHAKE,
    FAULT_UNTRUSTED,
    FAULT_AUTHORITIES, /* they cannot be read */
    FAULT_OTHER,
} HttpFault;

/* How a request stands. It lasts until the next. */
typedef struct {
    HttpStage stage;
    int64_t bytes_moved; /* either way */
    long status;         /* or 0 */
    char *status_text;   /* such as "404 Not Found" */
    /* The rest is set at the end. */
    int64_t retry_after_seconds;
    HttpFault fault;
    const char *cause; /* in libcurl's words */
    long system_error; /* an errno, or 0 */
    long verdict;      /* OpenSSL's, on the chain of certificates */
} HttpExchange;

typedef struct Http Http;

Http *http_new(const HttpOptions *options);
void http_free(Http *http);

/* For all later requests. The value has no control character. */
void http_add_header(Http *http, const char *name, const char *value);

/* Abandons any request that is not over. */
const HttpExchange *http_start(Http *http, const HttpRequest *request);

/* Does what can be done within `wait_ms`, or until a signal. */
void http_advance(Http *http, int wait_ms);

/* Ends the request with FAULT_TIMEOUT. */
void http_give_up(Http *http);

/* Of the last answer, or NULL. It lasts until the next call. */
const char *http_header(const Http *http, const char *name);

/* Starts a request, and advances it to its end. */
const HttpExchange *http_call(Http *http, const HttpRequest *request);
