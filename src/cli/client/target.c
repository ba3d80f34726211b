#include "cli/client/target.h"

#include <string.h>

#include "base/error.h"
#include "base/kerberos/principal.h"

#define SCHEME "jdbc:hive2://"
#define URL_FORM SCHEME "HOST[:PORT][/DATABASE][;NAME=VALUE]..."
#define DEFAULT_PORT 10000
#define DEFAULT_FETCH_ROWS 1000
#define MAX_FETCH_ROWS 1000000

/* Parameters that go to the server, under another name. */
static const struct {
    const char *name;
    const char *key;
} forwarded[] = {
    {"applicationName", TARGET_HIVEVAR "wmapp"},
    {"wmPool", TARGET_HIVEVAR "wmpool"},
    {"hive.server2.proxy.user", "hive.server2.proxy.user"},
};

/* Ignoring one of these would send a password or a statement in a way that the user ruled out. */
static const struct {
    const char *name;
    const char *harmless_value; /* NULL if there is none */
    const char *feature;
} restricted[] = {
    {"twoWay", "false", "a client certificate"},
    {"hive.server2.transport.mode", "binary", "a transport in the old way (use transportMode)"},
    {"sasl.qop", "auth", "protection in the old way (use saslQop)"},
    {"serviceDiscoveryMode", "none", "service discovery"},
    {"initFile", NULL, "a script in the URL (use -i)"},
};

static bool same(const char *a, const char *b)
{
    return b && g_ascii_strcasecmp(a, b) == 0;
}

static int find_restriction(const char *name)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(restricted); i++)
        if (same(name, restricted[i].name))
            return i;
    return -1;
}

static bool check_restriction(const char *name, const char *value, GError **error)
{
    int i = find_restriction(name);
    return i < 0 || same(value, restricted[i].harmless_value) ||
           error_set(error, ERR_UNSUPPORTED, "%s=%s asks for %s, which penstock does not support",
                     name, value, restricted[i].feature);
}

static void configure(Target *target, const char *prefix, const char *name, const char *value)
{
    g_hash_table_insert(target->configuration, g_strconcat(prefix, name, NULL), g_strdup(value));
}

static bool set_auth(Target *target, const char *value, GError **error)
{
    target->sasl = !same(value, "noSasl");
    if (same(value, "kerberos") && !target->principal)
        target->principal = g_strdup("");
    return !target->sasl || same(value, "none") || same(value, "plain") || same(value, "ldap") ||
           same(value, "kerberos") ||
           error_set(error, ERR_UNSUPPORTED,
                     "auth=%s is not supported; leave it out, or give auth=noSasl", value);
}

static bool set_protection(Target *target, const char *value, GError **error)
{
    target->protections = protection_named(value);
    return target->protections ||
           error_set(error, ERR_INVALID, "saslQop takes auth, auth-int or auth-conf, not '%s'",
                     value);
}

static bool set_fetch_rows(Target *target, const char *value, GError **error)
{
    gint64 rows = 0;
    if (!g_ascii_string_to_signed(value, 10, 1, MAX_FETCH_ROWS, &rows, NULL))
        return error_set(error, ERR_INVALID, "fetchSize takes a number from 1 to %d",
                         MAX_FETCH_ROWS);
    target->fetch_rows = (int)rows;
    return true;
}

static void replace(char **field, const char *value)
{
    if (!value || !*value)
        return;
    g_free(*field);
    *field = g_strdup(value);
}

static bool choose(const char *name, const char *value, const char *off, const char *on,
                   bool *field, GError **error)
{
    *field = same(value, on);
    return *field || same(value, off) ||
           error_set(error, ERR_INVALID, "%s takes %s or %s, not '%s'", name, on, off, value);
}

static bool set_parameter(Target *target, const char *name, const char *value, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++) {
        if (same(name, forwarded[i].name)) {
            configure(target, "", forwarded[i].key, value);
            return true;
        }
    }
    if (same(name, "auth"))
        return set_auth(target, value, error);
    if (same(name, "saslQop"))
        return set_protection(target, value, error);
    if (same(name, "principal")) {
        g_free(target->principal);
        target->principal = g_strdup(value);
        return true;
    }
    if (same(name, "fetchSize"))
        return set_fetch_rows(target, value, error);
    if (same(name, "ssl"))
        return choose("ssl", value, "false", "true", &target->tls, error);
    if (same(name, "transportMode"))
        return choose("transportMode", value, "binary", "http", &target->http, error);
    if (same(name, "sslTrustStore"))
        replace(&target->trust_store, value);
    else if (same(name, "httpPath"))
        replace(&target->http_path, value);
    else if (same(name, "user"))
        target_set_login(target, value, NULL);
    else if (same(name, "password"))
        target_set_login(target, NULL, value);
    else if (find_restriction(name) < 0)
        g_ptr_array_add(target->ignored, g_strdup(name));
    return true;
}

/* Reads NAME=VALUE;... as parameters or, with a prefix, as the session's configuration. */
static bool read_list(Target *target, const char *prefix, const char *list, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ";", -1);
    for (char **item = items; *item; item++) {
        if (!**item)
            continue;
        const char *equals = strchr(*item, '=');
        if (!equals || equals == *item)
            return error_set(error, ERR_INVALID, "a parameter is not of the form NAME=VALUE");
        g_autofree char *name = g_uri_unescape_segment(*item, equals, NULL);
        g_autofree char *value = g_uri_unescape_string(equals + 1, NULL);
        if (!name || !value)
            return error_set(error, ERR_INVALID, "a parameter has a bare %%; write it as %%25");
        if (!check_restriction(g_strstrip(name), value, error))
            return false;
        if (prefix && (same(name, "ssl") || same(name, "transportMode") ||
                       same(name, "principal") || same(name, "saslQop")))
            return error_set(error, ERR_INVALID, "%s must come before any ? or #", name);
        if (prefix)
            configure(target, prefix, name, value);
        else if (!set_parameter(target, name, value, error))
            return false;
    }
    return true;
}

static bool read_address(Target *target, const char *address, GError **error)
{
    if (strchr(address, ','))
        return error_set(error, ERR_UNSUPPORTED, "a list of hosts is not supported");
    g_autofree char *uri = g_strconcat("hive2://", address, NULL);
    if (strchr(address, '@') ||
        !g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &target->host, &target->port, NULL) ||
        !*target->host)
        return error_set(error, ERR_INVALID, "the host or port is wrong; expected " URL_FORM);
    if (target->port < 0)
        target->port = DEFAULT_PORT;
    return true;
}

/* Ends `text` at the first `mark`, and returns what followed it. */
static const char *cut(char *text, char mark)
{
    char *found = strchr(text, mark);
    if (!found)
        return "";
    *found = '\0';
    return found + 1;
}

static bool settle_transport(Target *target, GError **error)
{
    target->sasl = target->sasl && !target->http;
    return target->tls || !target->trust_store ||
           error_set(error, ERR_INVALID, "sslTrustStore needs ssl=true");
}

static bool settle_kerberos(Target *target, GError **error)
{
    if (!(target->protections & PROTECT_LOGIN) && (!target->principal || target->http))
        return error_set(
            error, ERR_INVALID,
            "that saslQop needs a principal and the binary transport; or use ssl=true");
    if (!target->principal)
        return true;
    if (!strchr(target->principal, '/'))
        return error_set(error, ERR_INVALID, "Kerberos needs principal=SERVICE/HOST@REALM");
    g_autofree char *pattern = target->principal;
    target->principal = principal_expand_host(pattern, target->host);
    return target->sasl || target->http ||
           error_set(error, ERR_INVALID, "a principal cannot go with auth=noSasl");
}

static bool read_url(Target *target, const char *url, GError **error)
{
    if (g_ascii_strncasecmp(url, SCHEME, strlen(SCHEME)) != 0)
        return error_set(error, ERR_INVALID, "expected " URL_FORM);
    g_autofree char *address = g_strdup(url + strlen(SCHEME));
    const char *variables = cut(address, '#');
    const char *settings = cut(address, '?');
    const char *parameters = cut(address, ';');
    const char *database = cut(address, '/');
    configure(target, "", "use:database", *database ? database : "default");
    return read_list(target, NULL, parameters, error) &&
           read_list(target, TARGET_HIVECONF, settings, error) &&
           read_list(target, TARGET_HIVEVAR, variables, error) &&
           read_address(target, address, error) && settle_transport(target, error) &&
           settle_kerberos(target, error);
}

Target *target_parse(const char *url, GError **error)
{
    g_autoptr(Target) target = g_new(Target, 1);
    *target = (Target){
        .sasl = true,
        .protections = PROTECT_ANY,
        .configuration = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .ignored = g_ptr_array_new_with_free_func(g_free),
        .fetch_rows = DEFAULT_FETCH_ROWS,
    };
    target_set_login(target, "anonymous", "anonymous");
    target->has_password = false;
    if (read_url(target, url, error))
        return g_steal_pointer(&target);
    g_prefix_error(error, "Cannot use the URL: ");
    return NULL;
}

void target_free(Target *target)
{
    g_free(target->host);
    g_free(target->trust_store);
    g_free(target->http_path);
    g_free(target->principal);
    g_free(target->user);
    g_free(target->password);
    g_hash_table_unref(target->configuration);
    g_ptr_array_unref(target->ignored);
    g_free(target);
}

void target_set_login(Target *target, const char *user, const char *password)
{
    replace(&target->user, user);
    replace(&target->password, password);
    target->has_password = target->has_password || password;
}

bool target_assign(Target *target, const char *prefix, const char *assignment, GError **error)
{
    g_autofree char *name = g_strdup(assignment);
    const char *value = cut(name, '=');
    if (!*name || !strchr(assignment, '='))
        return error_set(error, ERR_INVALID, "Expected NAME=VALUE, not '%s'", assignment);
    configure(target, prefix, name, value);
    return true;
}

char *target_address(const Target *target)
{
    return g_strdup_printf(strchr(target->host, ':') ? "[%s]:%d" : "%s:%d", target->host,
                           target->port);
}

gint64 target_deadline(const Target *target)
{
    return g_get_monotonic_time() + target->timeout_seconds * G_TIME_SPAN_SECOND;
}
