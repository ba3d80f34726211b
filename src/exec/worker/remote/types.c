#include "exec/worker/remote/types.h"

#include "exec/worker/remote/trino.h"

#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535

/* Any other type, such as a time, one with a zone, JSON or a UUID, is a STRING of Trino's text. */
static const struct {
    const char *name;
    TypeKind kind;
} kinds[] = {
    {"boolean", TYPE_BOOLEAN},
    {"tinyint", TYPE_TINYINT},
    {"smallint", TYPE_SMALLINT},
    {"integer", TYPE_INT},
    {"bigint", TYPE_BIGINT},
    {"real", TYPE_FLOAT},
    {"double", TYPE_DOUBLE},
    {"decimal", TYPE_DECIMAL},
    {"varchar", TYPE_VARCHAR},
    {"char", TYPE_CHAR},
    {"varbinary", TYPE_BINARY},
    {"HyperLogLog", TYPE_BINARY},
    {"P4HyperLogLog", TYPE_BINARY},
    {"SetDigest", TYPE_BINARY},
    {"qdigest", TYPE_BINARY},
    {"tdigest", TYPE_BINARY},
    {"date", TYPE_DATE},
    {"timestamp", TYPE_TIMESTAMP},
    {"interval year to month", TYPE_INTERVAL_YEAR_MONTH},
    {"interval day to second", TYPE_INTERVAL_DAY_TIME},
    {"array", TYPE_ARRAY},
    {"map", TYPE_MAP},
    {"row", TYPE_STRUCT},
    {"unknown", TYPE_VOID},
};

static void type_free(void *data)
{
    RemoteType *type = data;
    g_ptr_array_unref(type->members);
    g_free(type->name);
    g_free(type);
}

static TypeKind kind_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_ascii_strcasecmp(name, kinds[i].name) == 0)
            return kinds[i].kind;
    return TYPE_STRING;
}

static bool add_type(GPtrArray *types, const char *name, const json_t *signature);

static bool add_members(RemoteType *type, const json_t *arguments)
{
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *value = json_object_get(json_array_get(arguments, i), "value");
        const json_t *named = json_object_get(value, "typeSignature");
        const char *name = json_text_of(json_object_get(value, "fieldName"), "name");
        g_autofree char *position = g_strdup_printf("col%zu", i + 1);
        if (!add_type(type->members, name ? name : position, named ? named : value))
            return false;
    }
    guint count = type->members->len;
    return type->hive.kind == TYPE_STRUCT ? count > 0
                                          : count == (type->hive.kind == TYPE_MAP ? 2 : 1);
}

static bool add_type(GPtrArray *types, const char *name, const json_t *signature)
{
    const char *raw = json_text_of(signature, "rawType");
    if (!name || !raw)
        return false;
    RemoteType *type = g_new(RemoteType, 1);
    *type = (RemoteType){
        {.kind = kind_of(raw)}, g_strdup(name), g_ptr_array_new_with_free_func(type_free)};
    g_ptr_array_add(types, type);

    const json_t *arguments = json_object_get(signature, "arguments");
    int64_t size = json_integer_of(json_array_get(arguments, 0), "value");
    int64_t scale = json_integer_of(json_array_get(arguments, 1), "value");
    DataType *hive = &type->hive;
    if (hive->kind == TYPE_DECIMAL) {
        *hive = (DataType){TYPE_DECIMAL, (int)size, (int)scale, NULL};
        return size > 0 && size <= DECIMAL_MAX_PRECISION && scale >= 0 && scale <= size;
    }
    if (hive->kind == TYPE_CHAR || hive->kind == TYPE_VARCHAR) {
        if (size > 0 && size <= (hive->kind == TYPE_CHAR ? MAX_CHAR_LENGTH : MAX_VARCHAR_LENGTH))
            hive->precision = (int)size;
        else
            hive->kind = TYPE_STRING;
    }
    return !datatype_is_nested(*hive) || add_members(type, arguments);
}

GPtrArray *remote_types_read(const json_t *columns, GError **error)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(type_free);
    bool sound = json_array_size(columns) > 0;
    for (size_t i = 0; sound && i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        sound =
            add_type(types, json_text_of(column, "name"), json_object_get(column, "typeSignature"));
    }
    if (sound)
        return g_steal_pointer(&types);
    trino_nonsense(error, "the result's columns are unreadable");
    return NULL;
}

GPtrArray *remote_types_to_columns(const GPtrArray *types)
{
    GPtrArray *columns = columns_new();
    for (guint i = 0; i < types->len; i++) {
        const RemoteType *type = types->pdata[i];
        columns_add(columns, type->name, type->hive, NULL);
    }
    return columns;
}
