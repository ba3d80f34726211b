#include "metastore/settings.h"

#include "base/error.h"
#include "base/json.h"
#include "base/kerberos/initiator.h"

static GMutex lock;
static Metastore *current;

static Protection protections_from(const char *least)
{
    if (g_str_equal(least, "privacy"))
        return PROTECT_PRIVACY;
    return g_str_equal(least, "integrity") ? PROTECT_INTEGRITY | PROTECT_PRIVACY : PROTECT_ANY;
}

char *metastore_describe(const Settings *settings, GError **error)
{
    for (char **uri = settings->metastore_uri; *uri; uri++) {
        if (!g_regex_match_simple("^thrift://([\\w.-]+|\\[[\\w:.]+\\])(:\\d{1,5})?/?$", *uri, 0,
                                  0) ||
            !g_uri_is_valid(*uri, G_URI_FLAGS_NONE, NULL)) {
            error_set(error, ERR_INVALID, "metastore_uri must be thrift://HOST:PORT, or a list");
            return NULL;
        }
    }
    g_autofree char *uris = g_strjoinv(" ", settings->metastore_uri);
    if (!*uris)
        return g_strdup("");
    /* With the server's own name in it, a change to that replaces the workers' connections. */
    g_autoptr(json_t) description = json_pack(
        "{ss sI ss ss si}", "uris", uris, "timeout_ms", (json_int_t)settings->metastore_timeout,
        "principal", settings->metastore_principal, "client", settings->kerberos_principal,
        "protections", protections_from(settings->metastore_protection));
    if (!description)
        error_set(error, ERR_INVALID, "The settings of the metastore must be UTF-8");
    return description ? json_dumps(description, JSON_COMPACT) : NULL;
}

void metastore_configure(const char *description, Storage *data_dirs)
{
    g_autoptr(json_t) parsed = json_loads(description, 0, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&current, metastore_unref);
    if (!parsed)
        return;
    current = g_atomic_rc_box_new(Metastore);
    *current = (Metastore){
        .uris = g_strsplit(json_text_of(parsed, "uris"), " ", -1),
        .timeout_ms = json_integer_of(parsed, "timeout_ms"),
        .data_dirs = storage_ref(data_dirs),
        .principal = g_strdup(json_text_of(parsed, "principal")),
        .protections = (unsigned)json_integer_of(parsed, "protections"),
    };
}

Metastore *metastore_current(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return current ? g_atomic_rc_box_acquire(current) : NULL;
}

static void clear(void *metastore)
{
    g_strfreev(((Metastore *)metastore)->uris);
    g_free(((Metastore *)metastore)->principal);
    storage_unref(((Metastore *)metastore)->data_dirs);
}

void metastore_unref(Metastore *metastore)
{
    g_atomic_rc_box_release_full(metastore, clear);
}

bool metastore_is_configured(void)
{
    g_autoptr(Metastore) metastore = metastore_current();
    return metastore != NULL;
}
