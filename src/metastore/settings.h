/* The Hive metastore that this process asks, if any. Any thread may use these. */
#pragma once

#include "base/settings.h"
#include "storage/storage.h"

/* It never changes. */
typedef struct {
    char **uris; /* one or more */
    int64_t timeout_ms;
    Storage *data_dirs;
    char *principal;      /* empty without Kerberos */
    unsigned protections; /* of the Protection that will do */
} Metastore;

/* Checks the settings, and gives them as a text, which is empty if there is no metastore. */
char *metastore_describe(const Settings *settings, GError **error);

/* Takes such a text, for this process from now on. */
void metastore_configure(const char *description, Storage *data_dirs);

/* A new reference, or NULL. */
Metastore *metastore_current(void);
void metastore_unref(Metastore *metastore);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metastore, metastore_unref)

bool metastore_is_configured(void);
