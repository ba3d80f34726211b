/* A location in S3 or HDFS, taken apart. Nothing in it is ever decoded. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { STORE_NONE, STORE_S3, STORE_HDFS } StoreKind;

typedef struct {
    StoreKind kind;
    const char *scheme; /* s3, hdfs, webhdfs or swebhdfs */
    char *authority;    /* a bucket, a host and port, or a name of the cluster; may be empty */
    char *key;          /* the path, with no slash at either end */
} Address;

/* STORE_NONE for a location of any other scheme, or of none. */
StoreKind address_kind(const char *location);

/* For a location of some kind. It refuses . and .., which stores treat in different ways. */
bool address_parse(const char *location, Address *address, GError **error);
void address_clear(Address *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Address, address_clear)

/* The same for all spellings of one place. It leaves out the name of the cluster of hdfs://. */
char *address_path(const Address *address);

/* Where a location's key starts, at its slash if it has one. */
const char *address_key_in(const char *location);

/* The key as a URL's path has it. */
char *address_escape(const char *key);
