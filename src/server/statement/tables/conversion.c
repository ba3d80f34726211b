#include "server/statement/tables/conversion.h"

#include <inttypes.h>

#include "sql/print.h"

bool conversion_is_compatible(DataType from, DataType to)
{
    if (from.kind == to.kind)
        return true;
    if (datatype_is_text(to))
        return from.kind != TYPE_BOOLEAN && from.kind != TYPE_BINARY && !datatype_is_nested(from);
    if (datatype_is_text(from))
        return to.kind == TYPE_DOUBLE;
    if (from.kind == TYPE_DECIMAL)
        return datatype_is_real(to);
    if (to.kind == TYPE_DECIMAL)
        return datatype_is_integer(from);
    return datatype_is_number(from) && datatype_is_number(to) && from.kind < to.kind;
}

static bool is_time(DataType type)
{
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

bool conversion_is_known(DataType from, DataType to)
{
    if (datatype_is_text(from) || datatype_is_text(to)) {
        DataType other = datatype_is_text(from) ? to : from;
        return datatype_is_text(other) || datatype_is_number(other) || is_time(other);
    }
    return (datatype_is_number(from) && datatype_is_number(to)) || (is_time(from) && is_time(to));
}

bool conversion_is_needless(DataType from, DataType to)
{
    if (datatype_is_text(from) && datatype_is_text(to))
        return to.kind == TYPE_STRING ||
               (from.kind != TYPE_STRING && from.precision <= to.precision &&
                (to.kind != TYPE_CHAR || from.kind == TYPE_CHAR));
    if (from.kind == TYPE_DECIMAL && to.kind == TYPE_DECIMAL)
        return from.scale == to.scale && from.precision <= to.precision;
    bool are_akin = (datatype_is_integer(from) && datatype_is_integer(to)) ||
                    (datatype_is_real(from) && datatype_is_real(to));
    return are_akin ? from.kind <= to.kind : from.kind == to.kind;
}

static char *cast(const char *value, DataType type)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "CAST(%s AS ", value);
    print_datatype(sql, type);
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

/* Hive's text files hold a DECIMAL with all its places, and the others without its end zeros. */
static char *old_value(const Conversion *conversion)
{
    g_autoptr(GString) name = g_string_new(NULL);
    print_name(name, conversion->column);
    /* ORC's reader holds a FLOAT as a DOUBLE. */
    if (conversion->from.kind == TYPE_FLOAT && datatype_is_text(conversion->to) &&
        conversion->serde == &formats[FORMAT_ORC])
        return cast(name->str, (DataType){.kind = TYPE_DOUBLE});
    bool trims = conversion->from.kind == TYPE_DECIMAL && conversion->from.scale &&
                 datatype_is_text(conversion->to) && !conversion->serde->is_text;
    return g_strdup_printf(trims ? "regexp_replace(CAST(%s AS STRING), '[.]?0*$', '')" : "%s",
                           name->str);
}

/* A number that is too large for an integer is NULL, where CAST would keep its low bits. */
char *conversion_value(const Conversion *conversion)
{
    g_autofree char *value = old_value(conversion);
    g_autofree char *converted = cast(value, conversion->to);
    if (!datatype_is_number(conversion->from) || !datatype_is_integer(conversion->to))
        return g_steal_pointer(&converted);
    uint64_t bound = UINT64_C(1) << ((8 << (conversion->to.kind - TYPE_TINYINT)) - 1);
    return g_strdup_printf("CASE WHEN %s > -%" PRIu64 "BD AND %s < %" PRIu64 "BD THEN %s END",
                           value, bound + 1, value, bound, converted);
}

char *conversion_loss(const Conversion *conversion)
{
    g_autofree char *value = old_value(conversion);
    g_autofree char *converted = conversion_value(conversion);
    DataType judge = conversion->from;
    if (datatype_is_text(conversion->to))
        judge = (DataType){.kind = TYPE_STRING};
    else if (datatype_is_text(conversion->from))
        judge = (DataType){.kind = is_time(conversion->to) ? TYPE_TIMESTAMP : TYPE_DOUBLE};
    g_autofree char *before = cast(value, judge);
    g_autofree char *after = cast(converted, judge);
    const char *trim = conversion->to.kind == TYPE_CHAR ? "rtrim" : "";
    return g_strdup_printf("(CAST(%s AS STRING) <> '' AND NOT coalesce(%s(%s) = %s, false))", value,
                           trim, before, after);
}
