#include "server/core/openlineage/receiver.h"

#include <string.h>

#include "base/error.h"

#define USUAL_PATH "/api/v1/lineage"

/* The messages leave the URL out, as a wrong one may hold a password. */
static char *endpoint_of(const Settings *settings, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(settings->openlineage_url, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    bool is_plain = g_str_equal(scheme, "http");
    if (!(is_plain || g_str_equal(scheme, "https")) || !host || !*host)
        error_set(error, ERR_INVALID,
                  "openlineage_url must start with http://HOST or https://HOST");
    else if (g_uri_get_userinfo(uri))
        error_set(error, ERR_INVALID,
                  "openlineage_url may hold no login: use openlineage_token_file");
    else if (is_plain && *settings->openlineage_token_file)
        error_set(error, ERR_INVALID,
                  "With openlineage_token_file, openlineage_url must start with https://");
    else
        return g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, g_uri_get_port(uri),
                          strlen(g_uri_get_path(uri)) > 1 ? g_uri_get_path(uri) : USUAL_PATH,
                          g_uri_get_query(uri), NULL);
    return NULL;
}

static bool check_token(const char *token, GError **error)
{
    for (const char *at = token; at && *at; at++)
        if (!g_ascii_isgraph(*at))
            return error_set(error, ERR_INVALID,
                             "openlineage_token_file must hold one token of ASCII, with no spaces");
    return true;
}

/* Spark and Hive name the metastore's tables by its address. */
static char *namespace_of_metastore(const Settings *settings)
{
    const char *address = *settings->metastore_uri ? strstr(*settings->metastore_uri, "://") : NULL;
    return address ? g_strconcat("hive", address, NULL) : NULL;
}

bool receiver_load(const Settings *settings, Receiver **receiver, GError **error)
{
    *receiver = NULL;
    if (!*settings->openlineage_url)
        return true;
    g_autoptr(Receiver) made = g_atomic_rc_box_new0(Receiver);
    if (!(made->url = endpoint_of(settings, error)) ||
        !settings_read_file("openlineage_token_file", settings->openlineage_token_file,
                            &made->token, error) ||
        !settings_read_file("openlineage_ca_file", settings->openlineage_ca_file,
                            &made->authorities, error) ||
        !check_token(made->token ? g_strstrip(made->token) : NULL, error))
        return false;
    made->namespace = *settings->openlineage_namespace
                          ? g_utf8_make_valid(settings->openlineage_namespace, -1)
                          : g_strdup_printf("hive://%s:%d", g_get_host_name(), (int)settings->port);
    made->metastore_namespace = namespace_of_metastore(settings);
    *receiver = g_steal_pointer(&made);
    return true;
}

Receiver *receiver_ref(Receiver *receiver)
{
    return receiver ? g_atomic_rc_box_acquire(receiver) : NULL;
}

static void receiver_clear(void *data)
{
    Receiver *receiver = data;
    g_free(receiver->url);
    g_free(receiver->token);
    g_free(receiver->authorities);
    g_free(receiver->metastore_namespace);
    g_free(receiver->namespace);
}

void receiver_unref(Receiver *receiver)
{
    if (receiver)
        g_atomic_rc_box_release_full(receiver, receiver_clear);
}
