/* Where the cluster is and how to log in to it, as each request to it carries them. */
#pragma once

#include "base/settings.h"

/* Counted by reference, so that a reload leaves a running query's as it is. */
typedef struct {
    char *url;
    char *catalog; /* its name for our tables */
    char *login;   /* this and the next two may be NULL */
    char *password;
    char *authorities; /* the certificates that vouch for it */
    int64_t timeout_ms;
} Cluster;

/* Checks the settings and reads the files that they name. With no cluster, *cluster is NULL. */
bool cluster_load(const Settings *settings, Cluster **cluster, GError **error);

/* Both take NULL. */
Cluster *cluster_ref(Cluster *cluster);
void cluster_unref(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_unref)
