/* Where to connect and as whom, read from a JDBC URL. */
#pragma once

#include "base/kerberos/initiator.h"

#define TARGET_HIVECONF "set:hiveconf:"
#define TARGET_HIVEVAR "set:hivevar:"

/* It owns its strings. */
typedef struct {
    char *host;
    int port;
    bool sasl;
    bool tls;
    char *trust_store; /* NULL for the system's roots */
    bool http;
    char *http_path; /* NULL for the usual one */
    char *principal; /* the server's, for a login by Kerberos; or NULL */
    Protection protections;
    char *user;
    char *password;
    bool has_password;         /* one was given */
    GHashTable *configuration; /* the session's, with keys as OpenSession takes them */
    GPtrArray *ignored;        /* the names of URL parameters that mean nothing here */
    int fetch_rows;
    int timeout_seconds; /* for connecting, and for each answer that is due at once */
} Target;

/* Messages never quote the URL, which may hold a password. */
Target *target_parse(const char *url, GError **error);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Each NULL keeps what is there. */
void target_set_login(Target *target, const char *user, const char *password);

/* Adds NAME=VALUE to the session's configuration, under one of the two prefixes. */
bool target_assign(Target *target, const char *prefix, const char *assignment, GError **error);

/* HOST:PORT, for messages and the prompt. The caller frees it. */
char *target_address(const Target *target);

/* When a wait that starts now must end, on g_get_monotonic_time's clock. */
gint64 target_deadline(const Target *target);
