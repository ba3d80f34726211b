#include "metastore/settings.h"

#include <inttypes.h>

#include "base/error.h"

static GMutex lock;
static Metastore *current;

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
    return *uris ? g_strdup_printf("%" PRId64 " %s", settings->metastore_timeout, uris)
                 : g_strdup("");
}

void metastore_configure(const char *description, Storage *data_dirs)
{
    char *uris = NULL;
    int64_t timeout_ms = g_ascii_strtoll(description, &uris, 10);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&current, metastore_unref);
    if (!*uris)
        return;
    current = g_atomic_rc_box_new(Metastore);
    *current = (Metastore){g_strsplit(uris + 1, " ", -1), timeout_ms, storage_ref(data_dirs)};
}

Metastore *metastore_current(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return current ? g_atomic_rc_box_acquire(current) : NULL;
}

static void clear(void *metastore)
{
    g_strfreev(((Metastore *)metastore)->uris);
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
