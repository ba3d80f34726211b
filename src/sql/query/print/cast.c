#include "sql/query/print/cast.h"

#include "sql/query/expr/type.h"
#include "sql/query/print/type.h"

/* Up to here a decimal's units are exact in a double, so the engine's division rounds once. */
#define EXACT_DOUBLE_DIGITS 15
#define TRUE_WORDS "('true', 't', 'yes', 'y', 'on', '1')"

static const char *simple_name(Build *build, DataType type)
{
    return type.kind == TYPE_DECIMAL ? "decimal" : expr_type_name(build, type);
}

const char *print_as_text(Build *build, const char *sql, DataType from)
{
    if (datatype_is_text(from))
        return sql;
    if (datatype_is_integer(from))
        return print_as(build, sql, SIMPLE_TYPE(TYPE_STRING));
    return build_text(build, "hive_%s_text(%s)", simple_name(build, from), sql);
}

static const char *to_text(Build *build, const char *sql, DataType from, DataType type)
{
    sql = print_as_text(build, sql, from);
    bool is_char = type.kind == TYPE_CHAR;
    if (!type.precision || (type_fits_length(from, type) && (!is_char || from.kind == TYPE_CHAR)))
        return sql;
    return build_text(build, "hive_cut(%s, %d, %s)", sql, type.precision,
                      is_char ? "true" : "false");
}

/* Java keeps the low bits of a BIGINT. */
static const char *narrow(Build *build, const char *sql, DataType type)
{
    return type.kind == TYPE_BIGINT
               ? sql
               : build_text(build, "hive_wrap_%s(%s)", simple_name(build, type), sql);
}

static const char *to_integer(Build *build, const char *sql, DataType from, DataType type)
{
    if (from.kind <= TYPE_BIGINT)
        return from.kind < type.kind ? print_as(build, sql, type) : narrow(build, sql, type);
    if (datatype_is_real(from) && type.kind >= TYPE_INT)
        return build_text(build, "hive_double_to_%s(%s)", simple_name(build, type), sql);
    if (datatype_is_real(from))
        return narrow(build, build_text(build, "hive_double_to_int(%s)", sql), type);
    return build_text(build, "TRY_CAST(hive_%s_to_bigint(%s) AS %s)",
                      from.kind == TYPE_DECIMAL ? "decimal" : "text", sql, print_type(build, type));
}

static const char *to_real(Build *build, const char *sql, DataType from, DataType type)
{
    const char *source = NULL;
    if (datatype_is_text(from))
        source = "text";
    else if (from.kind == TYPE_DOUBLE ||
             (from.kind == TYPE_DECIMAL &&
              (type.kind == TYPE_FLOAT || from.precision > EXACT_DOUBLE_DIGITS)))
        source = simple_name(build, from);
    return source ? build_text(build, "hive_%s_to_%s(%s)", source, simple_name(build, type), sql)
                  : print_as(build, sql, type);
}

static const char *to_decimal(Build *build, const char *sql, DataType from, DataType type)
{
    DataType held = type_as_decimal(from);
    if (type_is_exact(from) && held.scale <= type.scale &&
        held.precision - held.scale <= type.precision - type.scale)
        return print_as(build, sql, type);
    sql = from.kind == TYPE_BOOLEAN ? print_as(build, sql, SIMPLE_TYPE(TYPE_INT))
          : datatype_is_real(from)  ? print_as_text(build, sql, from)
                                    : sql;
    return build_text(build, "hive_decimal_%d_%d_cast(%s)", type.precision, type.scale, sql);
}

/* Hive counts from the session's zone, but for a decimal and a boolean. */
static const char *of_timestamp(Build *build, const char *sql, DataType to)
{
    DataType real = SIMPLE_TYPE(TYPE_DOUBLE);
    if (to.kind == TYPE_BOOLEAN)
        return build_text(build, "(epoch_us(%s) <> 0)", sql);
    if (to.kind == TYPE_DECIMAL)
        return to_decimal(build, build_text(build, "hive_seconds_in_utc(%s)", sql), real, to);
    if (datatype_is_integer(to))
        return build_text(build, "TRY_CAST(hive_seconds_of_time(%s) AS %s)", sql,
                          print_type(build, to));
    sql = build_text(build, "hive_timestamp_to_double(%s)", sql);
    return to.kind == TYPE_FLOAT ? to_real(build, sql, real, to) : sql;
}

static const char *to_timestamp(Build *build, const char *sql, DataType from)
{
    if (from.kind <= TYPE_BIGINT)
        return build_text(build, "hive_time_of_millis(%s)",
                          print_as(build, sql, SIMPLE_TYPE(TYPE_BIGINT)));
    if (from.kind == TYPE_FLOAT)
        from.kind = TYPE_DOUBLE;
    return build_text(build, "hive_time_of_digits(%s)", print_as_text(build, sql, from));
}

const char *print_cast(Build *build, const char *sql, DataType from, DataType to)
{
    if (from.kind == TYPE_TIMESTAMP && type_is_numeric(to))
        return of_timestamp(build, sql, to);
    if (type_is_numeric(from) && to.kind == TYPE_TIMESTAMP)
        return to_timestamp(build, sql, from);
    if (from.kind == TYPE_VOID || (from.kind == TYPE_DATE && type_is_numeric(to)))
        return build_text(build, "(CASE WHEN %s IS NULL THEN %s END)", sql,
                          print_as(build, "NULL", to));
    if (datatype_is_text(to))
        return to_text(build, sql, from, to);
    if (datatype_is_integer(to))
        return to_integer(build, sql, from, to);
    if (datatype_is_real(to))
        return to_real(build, sql, from, to);
    if (to.kind == TYPE_DECIMAL)
        return to_decimal(build, sql, from, to);
    if (to.kind == TYPE_BINARY)
        return build_text(build, "encode(%s)", sql);
    if (datatype_is_text(from))
        return build_text(build, "hive_text_to_%s(%s)", simple_name(build, to), sql);
    return print_as(build, sql, to);
}

const char *print_wrap(Build *build, const char *sql, DataType from, DataType to)
{
    if (from.kind == TYPE_DECIMAL)
        sql = build_text(build, "CAST(%s AS HUGEINT)", sql);
    return narrow(build, build_text(build, "hive_wrap_bigint(%s)", sql), to);
}

/* A cast takes any unknown word for true, and any unreadable time of day for midnight. */
static const char *loss_in_text(Build *build, const char *sql, const char *cast, DataType to)
{
    if (to.kind == TYPE_BOOLEAN)
        return build_text(build, "(%s AND lower(trim(%s)) NOT IN " TRUE_WORDS ")", cast, sql);
    /* Text files have an empty field for a missing number or date. */
    const char *unread = build_text(build, "(%s IS NULL AND trim(%s) <> '')", cast, sql);
    if (to.kind != TYPE_TIMESTAMP)
        return unread;
    return build_text(build,
                      "(%s OR (CAST(%s AS TIME) = TIME '00:00:00' AND "
                      "regexp_matches(trim(%s), '[ T].*[1-9]')))",
                      unread, cast, sql);
}

const char *print_loss(Build *build, const char *sql, DataType from, const char *cast, DataType to)
{
    if (datatype_is_text(from))
        return loss_in_text(build, sql, cast, to);
    if (to.kind == TYPE_FLOAT)
        return build_text(build, "(isinf(%s) AND NOT isinf(%s))", cast, sql);
    if (datatype_is_integer(to) && datatype_is_integer(from))
        return build_text(build, "(%s <> %s)", cast, sql);
    if (datatype_is_integer(to) && datatype_is_real(from))
        return build_text(build, "(CAST(%s AS DOUBLE) <> trunc(CAST(%s AS DOUBLE)))", cast, sql);
    return build_text(build, "(%s IS NULL AND %s IS NOT NULL)", cast, sql);
}

static char *converted(const char *function, const Zone *zone, const char *sql)
{
    return zone == zone_utc() ? g_strdup(sql)
                              : g_strdup_printf("%s(%s, '%s')", function, sql, zone_name(zone));
}

char *print_local_time(const Zone *zone, const char *sql)
{
    return converted("hive_to_local", zone, sql);
}

char *print_instant(const Zone *zone, const char *sql)
{
    return converted("hive_to_instant", zone, sql);
}
