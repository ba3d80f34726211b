#include "metastore/names.h"

#include <string.h>

#include "base/text.h"
#include "metastore/definition.h"
#include "metastore/fields.h"

/* The fields of results that say NoSuchObjectException. */
enum { NO_SUCH_DATABASE = 1, NO_SUCH_TABLE };
enum { REQUEST_DATABASE = 1, REQUEST_TABLE, REQUEST_CAPABILITIES };
enum { INSERT_ONLY_TABLES = 2 };
enum { META_NAME = 2 };

/* Others would be patterns to it, or name another of its catalogs. */
static bool is_plain(const char *name)
{
    return *name && !strpbrk(name, "*|.@#%\\");
}

bool metastore_find_database(const char *name, Asking asking, Database **found, GError **error)
{
    g_auto(MetastoreCall) call = metastore_call_of("get_database", asking);
    thrift_field_text(call.arguments, 1, name);
    *found = NULL;
    if (is_plain(name) && !metastore_call(&call, NO_SUCH_DATABASE, error))
        return false;
    const json_t *value = metastore_value(&call);
    if (!value)
        return true;
    json_t *parameters = thrift_get(value, HIVE_DATABASE_PARAMETERS);
    *found = g_new(Database, 1);
    **found = (Database){g_strdup(name),
                         g_strdup(thrift_text(value, HIVE_DATABASE_COMMENT)),
                         g_strdup(thrift_text(value, HIVE_DATABASE_LOCATION)),
                         g_strdup(thrift_text(value, HIVE_DATABASE_OWNER)),
                         json_is_object(parameters) ? json_incref(parameters) : json_object(),
                         false};
    return true;
}

/* Leaves the table in place of the struct that holds it. */
static void unwrap(MetastoreCall *call)
{
    const size_t field_head = 1 + sizeof(int16_t);
    json_object_set(call->result, "0", thrift_get(metastore_value(call), 1));
    g_byte_array_remove_range(call->bytes, 0, MIN(field_head, call->bytes->len));
}

void metastore_put_capabilities(GByteArray *out)
{
    thrift_field(out, REQUEST_CAPABILITIES, THRIFT_STRUCT);
    thrift_field_list(out, 1, THRIFT_I32, 1);
    thrift_put_integer(out, INSERT_ONLY_TABLES, sizeof(int32_t));
    thrift_put_stop(out);
}

/* Hive 3 hides insert-only tables from the old call, Hive 4 may lack it, and Hive 1 the new one. */
bool metastore_get_table(MetastoreCall *call, const char *database, const char *name, Asking asking,
                         GError **error)
{
    *call = metastore_call_of("get_table_req", asking);
    if (!is_plain(database) || !is_plain(name))
        return true;
    GByteArray *out = call->arguments;
    thrift_field(out, 1, THRIFT_STRUCT);
    thrift_field_text(out, REQUEST_DATABASE, database);
    thrift_field_text(out, REQUEST_TABLE, name);
    metastore_put_capabilities(out);
    thrift_put_stop(out);
    if (metastore_call(call, NO_SUCH_TABLE, error)) {
        if (metastore_value(call))
            unwrap(call);
        return true;
    }
    if (!call->is_unknown)
        return false;
    g_clear_error(error);
    metastore_call_clear(call);
    *call = metastore_call_on("get_table", asking, database, name);
    return metastore_call(call, NO_SUCH_TABLE, error);
}

bool metastore_find_table(const char *database, const char *name, Table **found, GError **error)
{
    g_auto(MetastoreCall) call = {0};
    bool is_told = metastore_get_table(&call, database, name, ASK_IN_EARNEST, error);
    const json_t *value = is_told ? metastore_value(&call) : NULL;
    *found = value ? definition_of_table(database, name, value) : NULL;
    return is_told;
}

bool metastore_has_table(const char *database, const char *name)
{
    g_auto(MetastoreCall) call = {0};
    return metastore_get_table(&call, database, name, ASK_IN_PASSING, NULL) &&
           metastore_value(&call);
}

/* Each item is a name, or with `field` a struct that has one. */
static GPtrArray *list_names(MetastoreCall *call, int field, GError **error)
{
    if (!metastore_call(call, 0, error))
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const json_t *items = metastore_value(call);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        const char *name = field ? thrift_text(item, field) : json_string_value(item);
        if (name)
            g_ptr_array_add(names, text_fold(name));
    }
    return names;
}

GPtrArray *metastore_list_databases(GError **error)
{
    g_auto(MetastoreCall) call = metastore_call_of("get_all_databases", ASK_IN_EARNEST);
    return list_names(&call, 0, error);
}

GPtrArray *metastore_list_tables(const char *database, bool only_views, GError **error)
{
    if (!is_plain(database))
        return g_ptr_array_new_with_free_func(g_free);
    g_auto(MetastoreCall) call =
        metastore_call_of(only_views ? "get_table_meta" : "get_all_tables", ASK_IN_EARNEST);
    thrift_field_text(call.arguments, 1, database);
    if (only_views) {
        thrift_field_text(call.arguments, 2, "*");
        thrift_field_list(call.arguments, 3, THRIFT_STRING, 1);
        thrift_put_string(call.arguments, "VIRTUAL_VIEW");
    }
    return list_names(&call, only_views ? META_NAME : 0, error);
}
