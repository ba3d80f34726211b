/* The settings of openlineage_url, with their files read. It never changes, and is counted. */
#pragma once

#include "base/settings.h"

typedef struct {
    char *url;
    char *token;       /* this and the next two may be NULL */
    char *authorities; /* PEM */
    char *metastore_namespace;
    char *namespace; /* of the server's own tables */
} Receiver;

/* Gives NULL, and no error, if there is no openlineage_url. */
bool receiver_load(const Settings *settings, Receiver **receiver, GError **error);

/* These take NULL, on any thread. */
Receiver *receiver_ref(Receiver *receiver);
void receiver_unref(Receiver *receiver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Receiver, receiver_unref)
