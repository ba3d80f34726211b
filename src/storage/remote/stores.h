/* The settings by which a process reaches S3 and HDFS. Any thread may ask for them. */
#pragma once

#include "base/json.h"
#include "base/settings.h"
#include "storage/remote/address.h"

/* It never changes. Texts that are not set are empty. */
typedef struct {
    GArray *roots;     /* Address: all that may be asked for */
    json_t *spellings; /* of each, in the settings */
    char *s3_endpoint;
    char *s3_region;
    char *s3_credentials_file;
    char **webhdfs_urls;
    char *webhdfs_user;
    char *webhdfs_principal;
    char *own_principal;
    char *ca_file;
    int64_t timeout_ms;
    char *cache_dir;
    int64_t cache_bytes;
} Stores;

/*
 * Checks the settings, and gives them as a text with no secret in it. That is empty if no table can
 * lie in a store.
 */
char *stores_describe(const Settings *settings, const char *state_dir, GError **error);

/* Takes such a text, for this process from now on. */
void stores_configure(const char *description);

/* A new reference, or NULL if there are none. */
Stores *stores_current(void);
void stores_unref(Stores *stores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stores, stores_unref)

typedef enum { REACH_OUTSIDE, REACH_ON_THE_WAY, REACH_INSIDE } Reach;

/* A root, and a folder above one, is on the way. */
Reach stores_reach(const Stores *stores, const Address *address);

/* What the roots call the cluster of hdfs://. It may be empty. */
const char *stores_hdfs_name(const Stores *stores);

/* The URL of the NameNode that a location of webhdfs:// or swebhdfs:// names. */
char *stores_named_node(const Address *address);

/* The root that holds a path, as the settings spell it, or NULL. */
const char *stores_root_over(const Stores *stores, const char *path);
