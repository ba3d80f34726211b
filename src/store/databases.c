#include "store/databases.h"

bool databases_contain(Store *store, const char *name)
{
    return store_run(store, "SELECT 1 FROM databases WHERE name = ?", "t", name);
}

GPtrArray *databases_list(Store *store)
{
    return store_texts(store, store_query(store, "SELECT name FROM databases", ""));
}

Database *databases_find(Store *store, const char *name)
{
    Rows *rows = store_query(
        store,
        "SELECT comment, location, owner, properties, EXISTS (SELECT 1 FROM grants WHERE db = ?1 "
        "AND table_name = '' AND privilege = 'OWNER' AND kind = 'ROLE') FROM databases WHERE name "
        "= ?1",
        "t", name);
    if (!store_next(store, rows))
        return NULL;
    Database *database = g_new(Database, 1);
    *database = (Database){g_strdup(name),
                           g_strdup(store_text(rows, 0)),
                           g_strdup(store_text(rows, 1)),
                           g_strdup(store_text(rows, 2)),
                           store_object(store, rows, 3, "databases"),
                           store_integer(rows, 4)};
    return database;
}

void databases_put(Store *store, const Database *database)
{
    store_run(store,
              "INSERT INTO databases (name, comment, location, owner, properties) "
              "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (name) DO UPDATE "
              "SET comment = ?2, location = ?3, owner = ?4, properties = ?5",
              "ttttj", database->name, database->comment, database->location, database->owner,
              database->properties);
}

void databases_drop(Store *store, const char *name)
{
    store_run(store, "DELETE FROM grants WHERE db = ?", "t", name);
    store_run(store, "DELETE FROM databases WHERE name = ?", "t", name);
}
