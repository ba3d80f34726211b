/* The server as a Kerberos service: its names, its keys and its rules. Any thread may use one. */
#pragma once

#include "base/kerberos/gssapi.h"
#include "base/kerberos/initiator.h"
#include "base/settings.h"
#include "server/core/auth/kerberos/short_names.h"
#include "server/core/handle.h"

/* It never changes. A reload makes another. */
typedef struct {
    char *principal;
    char *http_principal;
    char *keytab; /* this and the next are as the library names them */
    char *replay_cache;
    Protection protections; /* those that SASL may agree on */
    ShortNames *names;
    Handle cookie_key;
    int64_t cookie_seconds;
} Service;

/* Who a client has shown itself to be. */
typedef struct {
    char *principal; /* NULL until its ticket has been accepted */
    char *user;      /* NULL until all has passed */
    char *acts_for;  /* another user, whom SASL asked to act as, or NULL */
    int64_t seconds; /* for which its ticket is still good */
} Proof;

/* It checks that the keytab has a key of the principal. */
Service *service_load(const Settings *settings, const char *state_dir, GError **error);
Service *service_ref(Service *service);
void service_unref(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_unref)

/* Reads the keytab. With no `principal`, any of its keys will do. */
bool service_acquire(const Service *service, const char *principal, gss_OID_set mechanisms,
                     gss_cred_id_t *credentials, GError **error);

/* Sets the proof's principal, and its user if the rules give one. */
bool service_identify(const Service *service, gss_name_t client, Proof *proof, GError **error);

void proof_clear(Proof *proof);
