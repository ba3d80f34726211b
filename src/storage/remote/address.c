#include "storage/remote/address.h"

#include <string.h>

#include "base/error.h"

#define SEPARATOR "://"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

typedef struct {
    const char *written;
    const char *scheme;
    StoreKind kind;
} Scheme;

static const Scheme *scheme_of(const char *location)
{
    static const Scheme schemes[] = {
        {"s3://", "s3", STORE_S3},
        {"s3a://", "s3", STORE_S3},
        {"s3n://", "s3", STORE_S3},
        {"hdfs:/", "hdfs", STORE_HDFS},
        {"webhdfs://", "webhdfs", STORE_HDFS},
        {"swebhdfs://", "swebhdfs", STORE_HDFS},
    };
    for (size_t i = 0; *location != '/' && i < G_N_ELEMENTS(schemes); i++)
        if (g_ascii_strncasecmp(location, schemes[i].written, strlen(schemes[i].written)) == 0)
            return &schemes[i];
    return NULL;
}

StoreKind address_kind(const char *location)
{
    const Scheme *scheme = scheme_of(location);
    return scheme ? scheme->kind : STORE_NONE;
}

/* Hadoop also writes hdfs:/path. */
static const char *authority_in(const char *location)
{
    const char *colon = strchr(location, ':');
    return colon + (g_str_has_prefix(colon, SEPARATOR) ? strlen(SEPARATOR) : 1);
}

const char *address_key_in(const char *location)
{
    return strchrnul(authority_in(location), '/');
}

bool address_parse(const char *location, Address *address, GError **error)
{
    const Scheme *scheme = scheme_of(location);
    const char *authority = authority_in(location);
    const char *key = address_key_in(location);
    size_t length = (size_t)(key - authority);
    /* The location is not shown, as Hadoop once took keys before an @. */
    if (strspn(authority, scheme->kind == STORE_S3 ? NAME_CHARACTERS : NAME_CHARACTERS ":[]") <
            length ||
        (!length && !g_str_equal(scheme->scheme, "hdfs")))
        return error_set(error, ERR_INVALID, "A location of %s:// starts with a plain %s",
                         scheme->scheme, scheme->kind == STORE_S3 ? "bucket" : "host and port");
    g_auto(GStrv) names = g_strsplit(key, "/", -1);
    g_autoptr(GString) tidy = g_string_new(NULL);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, ".") || g_str_equal(*name, ".."))
            return error_set(error, ERR_DENIED, "%s has . or .. in its path", location);
        /* In S3, a//b and a/b are different objects. */
        if (**name || (tidy->len && scheme->kind == STORE_S3))
            g_string_append(g_string_append(tidy, tidy->len ? "/" : ""), *name);
    }
    while (g_str_has_suffix(tidy->str, "/"))
        g_string_truncate(tidy, tidy->len - 1);
    *address = (Address){scheme->kind, scheme->scheme,
                         scheme->kind == STORE_S3 ? g_strndup(authority, length)
                                                  : g_ascii_strdown(authority, (gssize)length),
                         g_strdup(tidy->str)};
    return true;
}

void address_clear(Address *address)
{
    g_clear_pointer(&address->authority, g_free);
    g_clear_pointer(&address->key, g_free);
}

char *address_path(const Address *address)
{
    bool is_default = g_str_equal(address->scheme, "hdfs");
    return g_strconcat(address->scheme, SEPARATOR, is_default ? "" : address->authority,
                       *address->key || is_default ? "/" : "", address->key, NULL);
}

char *address_escape(const char *key)
{
    return g_uri_escape_string(key, "/", FALSE);
}
