#include "server/core/temporaries.h"

#include "base/log.h"
#include "catalog/change.h"
#include "catalog/survey.h"
#include "store/clerk.h"
#include "warehouse/warehouse.h"

typedef struct {
    Server *server;
    Sponsor *sponsor;
    int64_t mark;
    GPtrArray *strays;
} Ending;

int64_t temporaries_mark(Session *session, Sponsor *sponsor)
{
    static int64_t last_mark;
    if (!session->temporaries) {
        session->temporaries = ++last_mark;
        session->temporaries_sponsor = sponsor_ref(sponsor);
    }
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
    warehouse_discard(ending->server->warehouse, ending->sponsor, ending->strays, NULL, NULL, NULL);
    sponsor_unref(ending->sponsor);
    g_free(ending);
}

/* A CREATE of the session that could still commit has the clerk already, so this follows it. */
void temporaries_end(Session *session)
{
    if (!session->temporaries)
        return;
    Ending *ending = g_new(Ending, 1);
    *ending = (Ending){session->server, g_steal_pointer(&session->temporaries_sponsor),
                       session->temporaries, strays_new()};
    ending->sponsor->run(ending->sponsor, clerk_lane(session->server->clerk), work, on_dropped,
                         ending);
}

bool temporaries_clear(const Server *server, GError **error)
{
    Store *store = clerk_store(server->clerk);
    /* Those in a backup went long ago, and other tables may have their folders. */
    g_autoptr(GPtrArray) strays = store_was_restored(store) ? NULL : strays_new();
    return drop_tables(store, 0, strays, error);
}
