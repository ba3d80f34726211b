#include "exec/worker/scan/stored/leaf.h"

#include "base/text.h"
#include "sql/query/expr/expr.h"
#include "sql/query/print/expr.h"
#include "sql/query/print/type.h"

bool leaf_casts_exactly(const StoredField *leaf, DataType type)
{
    if (datatype_is_integer(type))
        return datatype_is_integer(leaf->type) || leaf->is_whole;
    return type.kind == TYPE_DECIMAL && leaf->type.kind == TYPE_DECIMAL &&
           type.scale == leaf->type.scale;
}

static const char *cast(Build *build, const char *sql, DataType type)
{
    return build_text(build, "CAST(%s AS %s)", sql, print_type(build, type));
}

/* The message leaves the value out, as its row may be one that the user must not see. */
static const char *or_fail(const Conversion *conversion, const char *source, const char *value,
                           const char *cause)
{
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_quoted(
        text, build_text(conversion->build, ": its column %s has %s", conversion->column, cause),
        '\'');
    return build_text(conversion->build,
                      "CASE WHEN %s IS NOT NULL THEN coalesce(%s, error('Cannot read the %s "
                      "file ' || scan.filename || %s)) END",
                      source, value, conversion->format, text->str);
}

static const char *name_of_values(Build *build, const StoredField *stored)
{
    if (stored->children->len)
        return stored->type.kind == TYPE_STRUCT ? "struct"
               : stored->type.kind == TYPE_MAP  ? "map"
                                                : "array";
    if (stored->unrounded.precision)
        return build_text(build, "decimal(%d,%d)", stored->unrounded.precision,
                          stored->unrounded.scale);
    return stored->type.kind == TYPE_COUNT ? "unknown" : expr_type_name(build, stored->type);
}

const char *leaf_refuse(const Conversion *conversion, const StoredField *stored, Wanted wanted,
                        const char *source)
{
    Build *build = conversion->build;
    return or_fail(conversion, source, cast(build, "NULL", wanted.type),
                   build_text(build, "%s values, which cannot be cast to %s",
                              name_of_values(build, stored), expr_type_name(build, wanted.type)));
}

/* An Iceberg table holds no text that is too long, and cutting would hide it from statistics. */
const char *leaf_cut(const Conversion *conversion, Wanted wanted, const char *source)
{
    Build *build = conversion->build;
    if (wanted.field || !datatype_is_text(wanted.type))
        return source;
    return print_value(
        build,
        expr_cast(build, expr_verbatim(build, SIMPLE_TYPE(TYPE_STRING), source), wanted.type));
}

/* The values in a type of Hive's. NULL, with *cause, if they cannot be known. */
static const Expr *decode(const Conversion *conversion, const StoredField *leaf, Wanted wanted,
                          const char *source, const char **cause)
{
    Build *build = conversion->build;
    const char *engine = conversion->engine_type(conversion, leaf);
    DataType type = leaf->type;
    bool is_bytes = g_str_equal(engine, "BLOB");
    if (datatype_is_time(type) && conversion->read_time) {
        source = conversion->read_time(conversion, leaf, wanted, source, cause);
        return source ? expr_verbatim(build, type, source) : NULL;
    }
    /* Only Parquet marks a time of day as such. */
    if (wanted.field && wanted.field->type.kind == ICEBERG_TIME && type.kind == TYPE_BIGINT)
        return expr_verbatim(
            build, SIMPLE_TYPE(TYPE_STRING),
            build_text(build, "CAST(TIME '00:00:00' + to_microseconds(%s) AS VARCHAR)", source));
    if (wanted.type.kind == TYPE_BINARY && (is_bytes || g_str_equal(engine, "UUID")))
        return expr_verbatim(build, wanted.type,
                             is_bytes ? source : cast(build, source, wanted.type));
    /* Some writers store a uuid as 16 plain bytes. */
    if (wanted.field && wanted.field->type.kind == ICEBERG_UUID && type.kind == TYPE_BINARY)
        source = build_text(build, "CAST(%s AS UUID)", source);
    if (type.kind == TYPE_BINARY)
        type.kind = TYPE_STRING;
    return expr_verbatim(build, type,
                         g_str_equal(engine, print_type(build, type)) ? source
                                                                      : cast(build, source, type));
}

static bool can_cast(const StoredField *leaf, DataType from, DataType to)
{
    if (leaf->unrounded.precision)
        return datatype_is_real(to);
    if (datatype_is_text(from) || datatype_is_text(to))
        return true;
    if (datatype_is_time(from) || datatype_is_time(to))
        return datatype_is_time(from) && datatype_is_time(to);
    return (from.kind == TYPE_BINARY) == (to.kind == TYPE_BINARY);
}

/* As CAST, but NULL where that would keep the low bits, stop at the end of a range or drop a zone.
 */
static const char *cast_or_null(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    const char *engine = print_type(build, type);
    if (datatype_is_integer(type) && datatype_is_real(from))
        return build_text(build, "TRY_CAST(trunc(%s) AS %s)", print_value(build, value), engine);
    if (datatype_is_integer(type) && from.kind != TYPE_BOOLEAN)
        return build_text(build, "TRY_CAST(%s AS %s)",
                          print_value(build, expr_cast(build, value, SIMPLE_TYPE(TYPE_BIGINT))),
                          engine);
    if (type.kind == TYPE_FLOAT && from.kind == TYPE_DOUBLE)
        return build_text(build, "TRY_CAST(%s AS %s)", print_value(build, value), engine);
    if (type.kind == TYPE_TIMESTAMP && datatype_is_text(from))
        return build_text(build, "hive_text_to_local(%s)", print_value(build, value));
    return print_value(build, expr_cast(build, value, type));
}

static bool always_fits(DataType from, DataType to)
{
    if (datatype_is_real(to))
        return !datatype_is_text(from) && from.kind != TYPE_DOUBLE;
    return to.kind == TYPE_BOOLEAN || to.kind == TYPE_BINARY || datatype_is_time(from);
}

const char *leaf_convert(const Conversion *conversion, const StoredField *leaf, Wanted wanted,
                         const char *source)
{
    Build *build = conversion->build;
    DataType type = wanted.type;
    if (leaf->type.kind == TYPE_VOID)
        return cast(build, "NULL", type);
    if (leaf->type.kind == TYPE_COUNT || datatype_is_nested(type))
        return leaf_refuse(conversion, leaf, wanted, source);
    if (leaf_casts_exactly(leaf, type))
        return g_str_equal(conversion->engine_type(conversion, leaf), print_type(build, type))
                   ? source
                   : cast(build, source, type);
    const char *cause = NULL;
    const Expr *value = decode(conversion, leaf, wanted, source, &cause);
    if (!value)
        return or_fail(conversion, source, cast(build, "NULL", type), cause);
    if (datatype_equal(value->type, type))
        return print_value(build, value);
    if (!can_cast(leaf, value->type, type))
        return leaf_refuse(conversion, leaf, wanted, source);
    if (datatype_is_text(type))
        return leaf_cut(conversion, wanted,
                        print_value(build, expr_cast(build, value, SIMPLE_TYPE(TYPE_STRING))));
    const char *converted = cast_or_null(build, value, type);
    return always_fits(value->type, type)
               ? converted
               : or_fail(conversion, source, converted,
                         build_text(build, "a value that does not fit %s",
                                    expr_type_name(build, type)));
}
