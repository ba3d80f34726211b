#include "store/sysviews.h"

/* The system's views are the connection's temporary objects, named "database.view" outside sys. */
#define WITH_SYSTEM_VIEWS                                                                          \
    "WITH system_views AS (SELECT name AS object, substr(name, instr(name, '.') + 1) AS name, "    \
    "iif(instr(name, '.'), substr(name, 1, instr(name, '.') - 1), 'sys') AS db "                   \
    "FROM sqlite_temp_schema) "

GPtrArray *sysviews_list(Store *store, const char *database)
{
    return store_texts(
        store, store_query(store, WITH_SYSTEM_VIEWS "SELECT name FROM system_views WHERE db = ?",
                           "t", database));
}

/* A column whose name starts with _ is hidden. */
Table *sysviews_find(Store *store, const char *database, const char *name)
{
    g_autoptr(Table) view = table_new(database, name);
    Rows *rows = store_query(
        store,
        WITH_SYSTEM_VIEWS "SELECT c.name, c.type FROM system_views AS v, "
                          "pragma_table_info(v.object, 'temp') AS c "
                          "WHERE v.db = ? AND v.name = ? AND c.name NOT GLOB '_*' ORDER BY c.cid",
        "tt", database, name);
    while (store_next(store, rows)) {
        DataType type;
        if (!datatype_parse(store_text(rows, 1), &type, NULL))
            type = (DataType){.kind = TYPE_STRING};
        columns_add(view->columns, store_text(rows, 0), type, NULL);
    }
    return view->columns->len ? g_steal_pointer(&view) : NULL;
}

bool sysviews_is_live(Store *store, const char *name)
{
    return store_run(store, "SELECT 1 FROM sqlite_temp_schema WHERE type = 'table' AND name = ?",
                     "t", name);
}

Rows *sysviews_select(Store *store, const Table *view)
{
    /* The name is that of a view which sysviews_find found, not a user's text. */
    g_autofree char *sql = g_strdup_printf(
        "SELECT * FROM temp.\"%s%s\"",
        g_str_equal(view->database, SYS_DATABASE) ? "" : INFORMATION_SCHEMA ".", view->name);
    return store_query(store, sql, "");
}

Datum sysviews_datum(Rows *rows, int place, const Column *column)
{
    DatumKind kind = datum_kind_of(column);
    if (kind == DATUM_TEXT)
        return datum_of_text(store_text(rows, place));
    int64_t integer = store_integer(rows, place);
    if (integer == -1 && !store_text(rows, place))
        return (Datum){0};
    return kind == DATUM_REAL ? (Datum){DATUM_REAL, .real = store_double(rows, place)}
                              : datum_of_integer(integer);
}
