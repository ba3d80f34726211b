#include "store/policies.h"

#define SELECT_POLICIES                                                                            \
    "SELECT db, table_name, name, column_name, principal_kind, principal_name, expression, "       \
    "author, create_time, context FROM access_policies "
#define OLDEST_FIRST " ORDER BY db, table_name, create_time, name"

static const char *catalog_word(CatalogKind catalog)
{
    return catalog == CATALOG_METASTORE ? "metastore" : "penstock";
}

static json_t *read_list(Store *store, Rows *rows)
{
    json_t *list = json_array();
    while (store_next(store, rows)) {
        g_autoptr(json_t) context = store_object(store, rows, 9, "access_policies");
        AccessPolicy policy = {
            .database = store_text(rows, 0),
            .table = store_text(rows, 1),
            .name = store_text(rows, 2),
            .column = store_text(rows, 3),
            .principal = {principal_kind_named(store_text(rows, 4)), store_text(rows, 5)},
            .expression = store_text(rows, 6),
            .author = store_text(rows, 7),
            .time = store_integer(rows, 8),
            .context = context,
        };
        if (json_array_append_new(list, policy_to_json(&policy)) != 0)
            store_reject_row(store, "access_policies");
    }
    return list;
}

json_t *policies_list(Store *store, const char *database, const char *table)
{
    return read_list(store, store_query(store,
                                        SELECT_POLICIES
                                        "WHERE db = coalesce(?, db) "
                                        "AND table_name = coalesce(?, table_name)" OLDEST_FIRST,
                                        "tt", database, table));
}

json_t *policies_of(Store *store, CatalogKind catalog, const char *database, const char *table)
{
    return read_list(store,
                     store_query(store,
                                 SELECT_POLICIES
                                 "WHERE db = ? AND table_name = ? AND catalog = ?" OLDEST_FIRST,
                                 "ttt", database, table, catalog_word(catalog)));
}

/* A change also bears on the materialized views that read the table, so it is noted for all. */
void policies_put(Store *store, CatalogKind catalog, const AccessPolicy *policy)
{
    store_note_change(store);
    store_run(store,
              "INSERT INTO access_policies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
              "ON CONFLICT (db, table_name, catalog, kind, name) DO UPDATE SET "
              "column_name = excluded.column_name, principal_kind = excluded.principal_kind, "
              "principal_name = excluded.principal_name, expression = excluded.expression, "
              "context = excluded.context, author = excluded.author",
              "tttttttttjti", policy->database, policy->table, catalog_word(catalog),
              policy_kind(policy), policy->name, policy->column,
              principal_kind_name(policy->principal.kind), policy->principal.name,
              policy->expression, policy->context, policy->author, policy->time);
}

bool policies_remove(Store *store, CatalogKind catalog, const char *database, const char *table,
                     const char *kind, const char *name)
{
    store_note_change(store);
    return store_run(store,
                     "DELETE FROM access_policies WHERE db = ? AND table_name = ? AND catalog = ? "
                     "AND kind = ? AND name = ? RETURNING 1",
                     "ttttt", database, table, catalog_word(catalog), kind, name);
}

void policies_remove_all(Store *store, const Table *table)
{
    if (store_run(store,
                  "DELETE FROM access_policies WHERE db = ? AND table_name = ? AND catalog = ? "
                  "RETURNING 1",
                  "ttt", table->database, table->name, catalog_word(table->catalog)))
        store_note_change(store);
}

void policies_follow_name(Store *store, const Table *table)
{
    if (store_run(store,
                  "UPDATE access_policies SET db = ?1, table_name = ?2 WHERE catalog = ?3 "
                  "AND (db, table_name) = (SELECT db, name FROM tables WHERE id = ?4 "
                  "AND session = 0) AND (db, table_name) <> (?1, ?2) RETURNING 1",
                  "ttti", table->database, table->name, catalog_word(CATALOG_NATIVE), table->id))
        store_note_change(store);
}

bool policies_exist(Store *store)
{
    return store_run(store, "SELECT 1 FROM access_policies LIMIT 1", "");
}

char *policies_name_one_for(Store *store, Principal principal)
{
    Rows *rows = store_query(
        store,
        "SELECT lower(kind) || ' ' || name || ' on ' || db || '.' || table_name "
        "FROM access_policies WHERE principal_kind = ? AND principal_name = ?" OLDEST_FIRST
        " LIMIT 1",
        "tt", principal_kind_name(principal.kind), principal.name);
    return store_next(store, rows) ? g_strdup(store_text(rows, 0)) : NULL;
}
