#include "store/strays.h"

#include "base/pace.h"

static void stray_free(void *data)
{
    pace_point();
    Stray *stray = data;
    g_free(stray->path);
    g_free(stray->tag);
    g_free(stray->table);
    g_free(stray->pointer);
    g_free(stray);
}

GPtrArray *strays_new(void)
{
    return g_ptr_array_new_with_free_func(stray_free);
}

Stray *strays_append(GPtrArray *strays, const char *path, const char *tag, const char *table)
{
    Stray *stray = g_new(Stray, 1);
    *stray = (Stray){g_strdup(path), g_strdup(tag), g_strdup(table), NULL};
    g_ptr_array_add(strays, stray);
    return stray;
}

void strays_add(Store *store, const Stray *stray)
{
    store_run(store, "REPLACE INTO strays VALUES (?, ?)", "tt", stray->path, stray->tag);
}

void strays_forget(Store *store, const Stray *stray)
{
    store_run(store, "DELETE FROM strays WHERE path = ? AND tag = ?", "tt", stray->path,
              stray->tag);
}

bool strays_cover(Store *store, const char *folder)
{
    return store_run(store,
                     "SELECT 1 FROM strays WHERE tag = '' AND instr(? || '/', path || '/') = 1",
                     "t", folder);
}

GPtrArray *strays_list(Store *store)
{
    GPtrArray *strays = strays_new();
    Rows *rows = store_query(store, "SELECT path, tag FROM strays", "");
    while (store_next(store, rows))
        strays_append(strays, store_text(rows, 0), store_text(rows, 1),
                      *store_text(rows, 1) ? NULL : store_text(rows, 0));
    return strays;
}
