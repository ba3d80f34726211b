#include "server/core/temporaries.h"

#include "base/log.h"
#include "catalog/change.h"
#include "catalog/survey.h"
#include "store/clerk.h"
#include "warehouse/warehouse.h"

typedef struct {
    Server *server;
    int64_t mark;
    GPtrArray *strays;
} Ending;

int64_t temporaries_mark(Session *session)
{
    static int64_t last_mark;
    if (!session->temporaries)
        session->temporaries = ++last_mark;
    return session->temporaries;
}

/* Without `strays`, their files stay. */
static bool drop_tables(Store *store, int64_t mark, GPtrArray *strays, GError **error)
{
    store_begin(store);
    g_autoptr(GPtrArray) tables = catalog_list_temporaries(store, mark, NULL);
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = tables->pdata[i];
        if (strays && table->managed && table_is_purged(table))
            strays_add(store, strays_append(strays, table->location, "", table->location));
        catalog_drop_table(store, table);
    }
    return store_end(store, error);
}

static void work(void *data)
{
    Ending *ending = data;
    g_autoptr(GError) error = NULL;
    if (drop_tables(clerk_store(ending->server->clerk), ending->mark, ending->strays, &error))
        return;
    log_warning("A session's temporary tables stay until the next start: %s", error->message);
    g_ptr_array_set_size(ending->strays, 0);
}

static void on_dropped(void *data)
{
    Ending *ending = data;
    warehouse_discard(ending->server->warehouse, ending->strays, NULL, NULL, NULL);
    g_free(ending);
}

/* The clerk works in order, so this follows any CREATE of the session that could still commit. */
void temporaries_end(const Session *session)
{
    if (!session->temporaries)
        return;
    Ending *ending = g_new(Ending, 1);
    *ending = (Ending){session->server, session->temporaries, strays_new()};
    clerk_run(session->server->clerk, work, on_dropped, ending);
}

bool temporaries_clear(const Server *server, GError **error)
{
    Store *store = clerk_store(server->clerk);
    /* Those in a backup went long ago, and other tables may have their folders. */
    g_autoptr(GPtrArray) strays = store_was_restored(store) ? NULL : strays_new();
    return drop_tables(store, 0, strays, error);
}
