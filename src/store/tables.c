#include "store/tables.h"

#include "store/column_lineage.h"
#include "table/format.h"

GPtrArray *tables_list(Store *store, int64_t session, const char *database)
{
    return store_texts(store,
                       store_query(store, "SELECT name FROM tables WHERE db = ? AND session = ?",
                                   "ti", database, session));
}

GPtrArray *tables_list_views(Store *store, int64_t session, const char *database,
                             TableFormat format)
{
    return store_texts(store, store_query(store,
                                          "SELECT name FROM tables WHERE db = ? AND format = ? "
                                          "AND view_text IS NOT NULL AND session = ?",
                                          "tti", database, formats[format].name, session));
}

/* A view's column may have one of the types that DDL cannot name. */
static bool read_type(const char *text, DataType *type)
{
    if (datatype_parse(text, type, NULL))
        return true;
    for (TypeKind kind = TYPE_VOID; kind < TYPE_COUNT; kind++) {
        *type = (DataType){.kind = kind};
        g_autofree char *name = datatype_format(*type);
        if (g_str_equal(name, text))
            return true;
    }
    return false;
}

bool tables_hold_type(DataType type)
{
    g_autofree char *text = datatype_format(type);
    return read_type(text, &type);
}

static void read_columns(Store *store, Table *table)
{
    Rows *rows = store_query(store,
                             "SELECT name, type, comment, key_position FROM columns WHERE "
                             "table_id = ? ORDER BY position",
                             "i", table->id);
    while (store_next(store, rows)) {
        DataType type;
        if (!read_type(store_text(rows, 1), &type)) {
            store_reject_row(store, "columns");
            return;
        }
        columns_add(table->columns, store_text(rows, 0), type, store_text(rows, 2));
        table->partition_keys += store_integer(rows, 3) >= 0;
    }
}

void tables_read_partitions(Store *store, Table *table)
{
    Rows *rows = store_query(store, "SELECT name, location FROM partitions WHERE table_id = ?", "i",
                             table->id);
    while (store_next(store, rows))
        json_object_set_new(table->partitions, store_text(rows, 0),
                            store_text(rows, 1) ? json_string(store_text(rows, 1)) : json_null());
}

static TableFormat read_format(Store *store, const char *name)
{
    for (TableFormat format = 0; format < FORMAT_COUNT; format++)
        if (g_str_equal(formats[format].name, name))
            return format;
    store_reject_row(store, "tables");
    return FORMAT_PARQUET;
}

#define TABLE_FIELDS                                                                               \
    "db, name, format, location, comment, owner, create_time, properties, serde_properties, "      \
    "view_text, view_database, view_fields, view_sources, metadata_location, managed, session, "   \
    "declaration"

#define SELECT_TABLE "SELECT " TABLE_FIELDS ", id FROM tables "

static Table *read_definition(Store *store, Rows *rows)
{
    if (!store_next(store, rows))
        return NULL;
    Table *table = table_new(store_text(rows, 0), store_text(rows, 1));
    table->format = read_format(store, store_text(rows, 2));
    table->location = g_strdup(store_text(rows, 3));
    table->comment = g_strdup(store_text(rows, 4));
    table->owner = g_strdup(store_text(rows, 5));
    table->create_time = store_integer(rows, 6);
    json_object_update_new(table->properties, store_object(store, rows, 7, "tables"));
    json_object_update_new(table->serde_properties, store_object(store, rows, 8, "tables"));
    table->view_text = g_strdup(store_text(rows, 9));
    table->view_database = g_strdup(store_text(rows, 10));
    json_object_update_new(table->view_fields, store_object(store, rows, 11, "tables"));
    json_object_update_new(table->view_sources, store_object(store, rows, 12, "tables"));
    table->metadata_location = g_strdup(store_text(rows, 13));
    table->managed = store_integer(rows, 14);
    table->session = store_integer(rows, 15);
    json_object_update_new(table->declaration, store_object(store, rows, 16, "tables"));
    table->id = store_integer(rows, 17);
    read_columns(store, table);
    return table;
}

static Table *read_table(Store *store, Rows *rows)
{
    Table *table = read_definition(store, rows);
    if (table && table->partition_keys)
        tables_read_partitions(store, table);
    return table;
}

Table *tables_find(Store *store, int64_t session, const char *database, const char *name)
{
    return read_table(store,
                      store_query(store, SELECT_TABLE "WHERE db = ? AND name = ? AND session = ?",
                                  "tti", database, name, session));
}

Table *tables_reread(Store *store, const Table *table)
{
    return read_definition(store, store_query(store, SELECT_TABLE "WHERE id = ?", "i", table->id));
}

json_t *tables_find_partition(Store *store, const Table *table, const char *name)
{
    Rows *rows =
        store_query(store, "SELECT location FROM partitions WHERE table_id = ? AND name = ?", "it",
                    table->id, name);
    return store_next(store, rows) ? store_value(rows, 0) : NULL;
}

Table *tables_find_iceberg_near(Store *store, const char *folder)
{
    return read_table(
        store,
        store_query(store,
                    SELECT_TABLE
                    "WHERE metadata_location IS NOT NULL AND "
                    "(instr(location || '/', ?1 || '/') = 1 OR instr(?1, location || '/') = 1)",
                    "t", folder));
}

GPtrArray *tables_list_places(Store *store)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    Rows *rows = store_query(store,
                             "SELECT db, name, id, location, metadata_location, managed, "
                             "create_time FROM tables WHERE location IS NOT NULL",
                             "");
    while (store_next(store, rows)) {
        Table *table = table_new(store_text(rows, 0), store_text(rows, 1));
        table->id = store_integer(rows, 2);
        table->location = g_strdup(store_text(rows, 3));
        table->metadata_location = g_strdup(store_text(rows, 4));
        table->managed = store_integer(rows, 5);
        table->create_time = store_integer(rows, 6);
        if (!table->metadata_location)
            tables_read_partitions(store, table);
        g_ptr_array_add(tables, table);
    }
    return tables;
}

GPtrArray *tables_list_temporaries(Store *store, int64_t session, const char *database)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    Rows *rows = store_query(store,
                             SELECT_TABLE "WHERE session AND ?1 IN (0, session) "
                                          "AND db = ifnull(?2, db)",
                             "it", session, database);
    for (Table *table; (table = read_table(store, rows));)
        g_ptr_array_add(tables, table);
    return tables;
}

GPtrArray *tables_list_made_from(Store *store, const Table *source)
{
    GPtrArray *views = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    Rows *rows =
        store_query(store,
                    SELECT_TABLE "WHERE EXISTS (SELECT 1 FROM json_each(view_sources) "
                                 "WHERE json_extract(value, '$.id') = ? OR key = ? || '.' || ?)",
                    "itt", source->id, source->database, source->name);
    for (Table *view; (view = read_definition(store, rows));)
        g_ptr_array_add(views, view);
    return views;
}

static void write_columns(Store *store, int64_t id, const Table *table)
{
    store_run(store, "DELETE FROM columns WHERE table_id = ?", "i", id);
    for (int64_t i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        bool has_length = column->type.kind == TYPE_VARCHAR || column->type.kind == TYPE_CHAR;
        bool is_decimal = column->type.kind == TYPE_DECIMAL;
        int64_t precision = column->type.precision;
        int64_t scale = column->type.scale;
        store_run(store, "INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "iitttIIII", id,
                  i, column->name, type, column->comment, i - table_data_columns(table),
                  has_length ? precision : -1, is_decimal ? precision : -1,
                  is_decimal ? scale : -1);
    }
}

/* The table may be stored under another name than the caller knows it by. */
static void note_change(Store *store, const Table *table)
{
    Rows *rows = store_query(store, "SELECT db, name FROM tables WHERE id = ?", "i", table->id);
    while (store_next(store, rows))
        store_note_table_change(store, store_text(rows, 0), store_text(rows, 1));
}

/* `sql` takes TABLE_FIELDS and the id, and returns the id. */
static void write_table(Store *store, const char *sql, const Table *table, int64_t id)
{
    store_note_table_change(store, table->database, table->name);
    Rows *written = store_query(store, sql, "ttttttijjttjjtbijI", table->database, table->name,
                                formats[table->format].name, table->location, table->comment,
                                table->owner, table->create_time, table->properties,
                                table->serde_properties, table->view_text, table->view_database,
                                table->view_fields, table->view_sources, table->metadata_location,
                                table->managed, table->session, table->declaration, id);
    if (store_next(store, written))
        write_columns(store, store_integer(written, 0), table);
}

/* Grants on a table of the metastore outlast it, and are not for the next one of its name. */
static void clear_name(Store *store, const Table *table)
{
    if (!table->session)
        store_run(store,
                  "DELETE FROM grants WHERE db = ?1 AND table_name = ?2 AND NOT EXISTS "
                  "(SELECT 1 FROM tables WHERE db = ?1 AND name = ?2 AND session = 0)",
                  "tt", table->database, table->name);
}

void tables_add(Store *store, const Table *table)
{
    clear_name(store, table);
    write_table(store,
                "INSERT INTO tables (" TABLE_FIELDS ", id) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                table, -1);
}

void tables_update(Store *store, const Table *table)
{
    column_lineage_follow_table(store, table);
    note_change(store, table);
    clear_name(store, table);
    store_run(store,
              "UPDATE grants SET db = ?, table_name = ? "
              "WHERE (db, table_name) = (SELECT db, name FROM tables WHERE id = ? AND NOT session)",
              "tti", table->database, table->name, table->id);
    write_table(store,
                "UPDATE tables SET (" TABLE_FIELDS
                ") = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                "WHERE id = ? RETURNING id",
                table, table->id);
    if (!table->session)
        store_run(store,
                  "DELETE FROM grants WHERE db = ? AND table_name = ? AND column_name <> '' "
                  "AND column_name NOT IN (SELECT name FROM columns WHERE table_id = ?)",
                  "tti", table->database, table->name, table->id);
}

void tables_put_sources(Store *store, const Table *view)
{
    note_change(store, view);
    store_run(store, "UPDATE tables SET view_sources = ? WHERE id = ?", "ji", view->view_sources,
              view->id);
}

void tables_put_partition(Store *store, const Table *table, const char *name, const char *location)
{
    note_change(store, table);
    store_run(store, "REPLACE INTO partitions VALUES (?, ?, ?)", "itt", table->id, name, location);
}

void tables_forget_partition(Store *store, const Table *table, const char *name)
{
    note_change(store, table);
    store_run(store, "DELETE FROM partitions WHERE table_id = ? AND name = ?", "it", table->id,
              name);
}

void tables_unmark_partition(Store *store, const Table *table, const char *name)
{
    note_change(store, table);
    store_run(store, "DELETE FROM partitions WHERE table_id = ? AND name = ? AND location IS NULL",
              "it", table->id, name);
}

void tables_drop(Store *store, const Table *table)
{
    column_lineage_drop_table(store, table);
    note_change(store, table);
    if (!table->session)
        store_run(store, "DELETE FROM grants WHERE db = ? AND table_name = ?", "tt",
                  table->database, table->name);
    store_run(store, "DELETE FROM tables WHERE id = ?", "i", table->id);
}
