#include "sql/query/print/type.h"

#include "base/text.h"

static const char *const engine_names[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = "BOOLEAN",
    [TYPE_TINYINT] = "TINYINT",
    [TYPE_SMALLINT] = "SMALLINT",
    [TYPE_INT] = "INTEGER",
    [TYPE_BIGINT] = "BIGINT",
    [TYPE_FLOAT] = "FLOAT",
    [TYPE_DOUBLE] = "DOUBLE",
    [TYPE_STRING] = "VARCHAR",
    [TYPE_VARCHAR] = "VARCHAR",
    [TYPE_CHAR] = "VARCHAR",
    [TYPE_BINARY] = "BLOB",
    [TYPE_DATE] = "DATE",
    [TYPE_TIMESTAMP] = "TIMESTAMP",
    [TYPE_VOID] = "INTEGER",
    [TYPE_INTERVAL_YEAR_MONTH] = "INTERVAL",
    [TYPE_INTERVAL_DAY_TIME] = "INTERVAL",
};

static char *nested_engine_type(DataType type)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    GString *text = g_string_new(type.kind == TYPE_ARRAY ? ""
                                 : type.kind == TYPE_MAP ? "MAP("
                                                         : "STRUCT(");
    for (guint i = 0; i < members->len; i++) {
        const Column *member = members->pdata[i];
        g_autofree char *member_type = engine_type(member->type);
        g_string_append(text, i ? ", " : "");
        if (type.kind == TYPE_STRUCT) {
            text_append_quoted(text, member->name, '"');
            g_string_append_c(text, ' ');
        }
        g_string_append(text, member_type);
    }
    return g_string_free(g_string_append(text, type.kind == TYPE_ARRAY ? "[]" : ")"), FALSE);
}

char *engine_type(DataType type)
{
    if (datatype_is_nested(type))
        return nested_engine_type(type);
    if (type.kind == TYPE_DECIMAL)
        return g_strdup_printf("DECIMAL(%d,%d)", type.precision, type.scale);
    return g_strdup(engine_names[type.kind]);
}

const char *print_type(Build *build, DataType type)
{
    return engine_names[type.kind] ? engine_names[type.kind] : build_keep(build, engine_type(type));
}

const char *print_as(Build *build, const char *sql, DataType type)
{
    return build_text(build, "CAST(%s AS %s)", sql, print_type(build, type));
}
