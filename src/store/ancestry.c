#include "store/ancestry.h"

#include <inttypes.h>

#include "base/json.h"
#include "store/tables.h"

/* Its name may be taken, by a table with another id. */
static void add_indirect(json_t *sources, const char *database, const char *name, int64_t id)
{
    g_autofree char *key = g_strjoin(".", database, name, NULL);
    const json_t *known = json_object_get(sources, key);
    if (known && json_integer_of(known, "id") == id)
        return;
    g_autofree char *free_key = known ? g_strdup_printf("%s %" PRId64, key, id) : g_strdup(key);
    json_object_set_new(sources, free_key,
                        json_pack("{ss ss sI sb}", "database", database, "name", name, "id",
                                  (json_int_t)id, SOURCE_INDIRECT, true));
}

static void add_all(json_t *sources, json_t *more)
{
    const char *key = NULL;
    json_t *source = NULL;
    json_object_foreach (more, key, source)
        add_indirect(sources, json_text_of(source, "database"), json_text_of(source, "name"),
                     json_integer_of(source, "id"));
}

static json_t *list_bequest(const Table *old, const Table *table)
{
    json_t *bequest = json_object();
    const char *key = NULL;
    json_t *source = NULL;
    json_object_foreach (old->view_sources, key, source) {
        const json_t *kept = table ? json_object_get(table->view_sources, key) : NULL;
        if (!kept || json_integer_of(kept, "id") != json_integer_of(source, "id"))
            json_object_set(bequest, key, source);
    }
    if (table &&
        !(g_str_equal(old->database, table->database) && g_str_equal(old->name, table->name)))
        add_indirect(bequest, table->database, table->name, table->id);
    return bequest;
}

void ancestry_hand_down(Store *store, const Table *old, const Table *table)
{
    g_autoptr(json_t) bequest = list_bequest(old, table);
    g_autoptr(GPtrArray) heirs =
        json_object_size(bequest) ? tables_list_made_from(store, old) : NULL;
    for (guint i = 0; heirs && i < heirs->len; i++) {
        const Table *heir = heirs->pdata[i];
        add_all(heir->view_sources, bequest);
        tables_put_sources(store, heir);
    }
}
