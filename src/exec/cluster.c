#include "exec/cluster.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "exec/engine.h"

/* The messages leave the URL out, as a wrong one may hold a password. */
static bool check_url(const Settings *settings, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(settings->trino_url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    bool is_plain = g_str_equal(scheme, "http");
    if (!(is_plain || g_str_equal(scheme, "https")) || !host || !*host || g_uri_get_query(uri) ||
        g_uri_get_fragment(uri))
        return error_set(error, ERR_INVALID,
                         "trino_url must be http://HOST:PORT or https://HOST:PORT");
    if (g_uri_get_userinfo(uri))
        return error_set(error, ERR_INVALID,
                         "trino_url may hold no login: use trino_user and trino_password_file");
    if (is_plain && *settings->trino_password_file)
        return error_set(error, ERR_INVALID,
                         "With trino_password_file, trino_url must start with https://");
    return true;
}

bool cluster_load(const Settings *settings, Cluster **cluster, GError **error)
{
    *cluster = NULL;
    if (!*settings->trino_url)
        return g_str_equal(settings->default_engine, engine_names[ENGINE_LOCAL]) ||
               error_set(error, ERR_INVALID, "With default_engine = %s, trino_url must be set",
                         settings->default_engine);
    if (!*settings->trino_catalog)
        return error_set(error, ERR_INVALID, "With trino_url, trino_catalog must be set");
    if (*settings->trino_password_file && !*settings->trino_user)
        return error_set(error, ERR_INVALID, "With trino_password_file, trino_user must be set");
    g_autofree char *password = NULL;
    g_autofree char *ca = NULL;
    if (!check_url(settings, error) ||
        !settings_read_file("trino_password_file", settings->trino_password_file, &password,
                            error) ||
        !settings_read_file("trino_ca_file", settings->trino_ca_file, &ca, error))
        return false;
    char *line = password ? password + strspn(password, "\r\n") : NULL;
    if (line)
        line[strcspn(line, "\r\n")] = '\0';
    g_autofree char *url = g_strdup(settings->trino_url);
    while (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    const char *const texts[] = {url, settings->trino_catalog, settings->trino_user, line, ca};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i] && !g_utf8_validate(texts[i], -1, NULL))
            return error_set(error, ERR_INVALID, "The trino_ settings must be valid UTF-8");
    *cluster = g_rc_box_new(Cluster);
    **cluster = (Cluster){
        .url = g_steal_pointer(&url),
        .catalog = text_fold(settings->trino_catalog),
        .login = *settings->trino_user ? g_strdup(settings->trino_user) : NULL,
        .password = g_strdup(line),
        .authorities = g_steal_pointer(&ca),
        .timeout_ms = settings->trino_timeout,
    };
    return true;
}

Cluster *cluster_ref(Cluster *cluster)
{
    return cluster ? g_rc_box_acquire(cluster) : NULL;
}

static void cluster_clear(void *data)
{
    Cluster *cluster = data;
    g_free(cluster->url);
    g_free(cluster->catalog);
    g_free(cluster->login);
    g_free(cluster->password);
    g_free(cluster->authorities);
}

void cluster_unref(Cluster *cluster)
{
    if (cluster)
        g_rc_box_release_full(cluster, cluster_clear);
}
