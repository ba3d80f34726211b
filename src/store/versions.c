#include "store/versions.h"

#include "wm/plan/ddl.h"

int64_t versions_add(Store *store, const Plan *active, const Activation *activation)
{
    int64_t version = versions_latest(store) + 1;
    g_autofree char *ddl = active ? ddl_script(active) : NULL;
    store_run(store, "INSERT INTO plan_versions VALUES (?, ?, ?, ?, ?, ?, ?)", "ittittt", version,
              active ? active->name : NULL, activation->author, activation->time, activation->cause,
              activation->schedule, ddl);
    return version;
}

static int64_t read_version(Store *store, Rows *rows)
{
    return store_next(store, rows) ? MAX(store_integer(rows, 0), 0) : 0;
}

int64_t versions_latest(Store *store)
{
    return read_version(store, store_query(store, "SELECT max(version) FROM plan_versions", ""));
}

int64_t versions_previous(Store *store)
{
    int64_t latest = versions_latest(store);
    return read_version(store, store_query(store,
                                           "SELECT max(version) FROM plan_versions "
                                           "WHERE version < ? AND plan IS NOT NULL",
                                           "i", latest));
}

bool versions_find(Store *store, int64_t version, char **ddl)
{
    Rows *rows =
        store_query(store, "SELECT ddl FROM plan_versions WHERE version = ?", "i", version);
    bool found = store_next(store, rows);
    *ddl = found ? g_strdup(store_text(rows, 0)) : NULL;
    return found;
}

char *versions_author_between(Store *store, int64_t from, int64_t to)
{
    Rows *rows = store_query(store,
                             "SELECT author FROM plan_versions "
                             "WHERE schedule IS NULL AND author IS NOT NULL "
                             "AND activation_time > ? AND activation_time <= ? "
                             "ORDER BY version DESC LIMIT 1",
                             "ii", from, to);
    return store_next(store, rows) ? g_strdup(store_text(rows, 0)) : NULL;
}
