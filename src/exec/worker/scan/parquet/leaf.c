#include "exec/worker/scan/parquet/leaf.h"

#include "base/text.h"
#include "exec/worker/scan/parquet/amend.h"
#include "exec/worker/scan/parquet/moments.h"
#include "sql/query/expr/expr.h"
#include "sql/query/print/expr.h"
#include "sql/query/print/type.h"

static bool is_time_of_day(const StoredField *leaf)
{
    Annotation annotation = leaf->element.annotation;
    return annotation == ANNOTATION_TIME_MILLIS || annotation == ANNOTATION_TIME_MICROS ||
           annotation == ANNOTATION_TIME_NANOS;
}

const char *leaf_engine_type(const Conversion *conversion, const StoredField *leaf)
{
    static const char *const plain[] = {"BOOLEAN",   "INTEGER", "BIGINT",
                                        "TIMESTAMP", "FLOAT",   "DOUBLE"};
    static const char *const special[ANNOTATION_COUNT] = {
        [ANNOTATION_UINT_8] = "UTINYINT",   [ANNOTATION_UINT_16] = "USMALLINT",
        [ANNOTATION_UINT_32] = "UINTEGER",  [ANNOTATION_UINT_64] = "UBIGINT",
        [ANNOTATION_INTERVAL] = "INTERVAL", [ANNOTATION_UUID] = "UUID",
    };
    Element shown = amend_leaf(leaf, conversion->text_is_bytes);
    if (shown.annotation == ANNOTATION_NONE && shown.physical < PHYSICAL_BYTES)
        return plain[shown.physical];
    if (shown.annotation == ANNOTATION_NONE)
        return conversion->bytes_are_text ? "VARCHAR" : "BLOB";
    if (special[shown.annotation])
        return special[shown.annotation];
    return is_time_of_day(leaf) ? "TIME" : print_type(conversion->build, leaf->type);
}

bool leaf_casts_exactly(const StoredField *leaf, DataType type)
{
    if (datatype_is_integer(type))
        return datatype_is_integer(leaf->type) || leaf->element.annotation == ANNOTATION_UINT_64;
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
                      "CASE WHEN %s IS NOT NULL THEN coalesce(%s, error('Cannot read the Parquet "
                      "file ' || scan.filename || %s)) END",
                      source, value, text->str);
}

static const char *name_of_values(Build *build, const StoredField *stored)
{
    if (stored->children->len)
        return stored->type.kind == TYPE_STRUCT ? "struct"
               : stored->type.kind == TYPE_MAP  ? "map"
                                                : "array";
    if (stored->type.kind == TYPE_DOUBLE && stored->element.annotation == ANNOTATION_DECIMAL)
        return build_text(build, "decimal(%d,%d)", stored->element.precision,
                          stored->element.scale);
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

/* The values in a type of Hive's. NULL if the zone of the file's writer is unknown. */
static const Expr *decode(const Conversion *conversion, const StoredField *leaf, Wanted wanted,
                          const char *source)
{
    Build *build = conversion->build;
    const char *engine = leaf_engine_type(conversion, leaf);
    DataType type = leaf->type;
    bool is_bytes = g_str_equal(engine, "BLOB");
    /* Iceberg's own rules say what its times mean. */
    if (datatype_is_time(type)) {
        source = moments_decode(build, leaf, conversion->writer, source);
        if (!wanted.field)
            source = moments_as_written(build, leaf, conversion->writer, source);
        return source ? expr_verbatim(build, type, source) : NULL;
    }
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
    bool is_rounded = leaf->element.annotation == ANNOTATION_DECIMAL && from.kind == TYPE_DOUBLE;
    if (is_rounded)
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
        return g_str_equal(leaf_engine_type(conversion, leaf), print_type(build, type))
                   ? source
                   : cast(build, source, type);
    const Expr *value = decode(conversion, leaf, wanted, source);
    if (!value) {
        g_autofree char *zone = text_printable(conversion->writer->zone, -1);
        return or_fail(conversion, source, cast(build, "NULL", type),
                       build_text(build, "times of the unknown zone '%s'", zone));
    }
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
