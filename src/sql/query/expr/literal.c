#include "sql/query/expr/literal.h"

#include <string.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/error.h"
#include "base/number.h"
#include "sql/query/expr/impala.h"
#include "sql/query/expr/type.h"
#include "sql/query/expr/zoned.h"

static bool append_integer(GString *out, const char *text, TypeKind kind)
{
    static const int64_t maxima[TYPE_COUNT] = {[TYPE_TINYINT] = INT8_MAX,
                                               [TYPE_SMALLINT] = INT16_MAX,
                                               [TYPE_INT] = INT32_MAX,
                                               [TYPE_BIGINT] = INT64_MAX};
    int64_t value;
    if (!number_parse_integer(text, strlen(text), &value))
        return false;
    g_string_append_printf(out, "%" G_GINT64_FORMAT, value);
    return value <= maxima[kind] && value >= -maxima[kind] - 1;
}

static bool append_number(GString *out, const char *text, DataType type)
{
    if (datatype_is_integer(type))
        return append_integer(out, text, type.kind);
    double real;
    Decimal decimal = {.scale = type.scale};
    if (type.kind == TYPE_DECIMAL && decimal_parse(text, strlen(text), type, &decimal.units))
        decimal_append(out, decimal);
    if (datatype_is_real(type) &&
        number_parse_real(text, strlen(text), type.kind == TYPE_FLOAT, &real))
        number_append_real(out, real, type.kind == TYPE_FLOAT);
    return out->len;
}

static bool append_time(GString *out, const char *text, TypeKind kind)
{
    size_t length = strlen(text);
    int32_t count;
    int64_t micros;
    if (kind == TYPE_DATE && calendar_parse_date(text, length, &count))
        calendar_append_date(out, count);
    if (kind == TYPE_TIMESTAMP && calendar_cast_timestamp(text, length, &micros))
        calendar_append_timestamp(out, micros);
    if (kind == TYPE_INTERVAL_YEAR_MONTH && calendar_parse_months(text, length, &count))
        calendar_append_months(out, count);
    if (kind == TYPE_INTERVAL_DAY_TIME && calendar_parse_span(text, length, &micros))
        calendar_append_span(out, 0, micros);
    return out->len;
}

static void append_text(GString *out, const char *text, DataType type)
{
    g_string_append(out, text);
    if (type.precision && g_utf8_validate(text, -1, NULL) &&
        g_utf8_strlen(text, -1) > type.precision)
        g_string_truncate(out, (gsize)(g_utf8_offset_to_pointer(text, type.precision) - text));
    while (type.kind == TYPE_CHAR && out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
}

/* NULL, with no error, if the text is no value of that primitive type. */
static const Expr *read_literal(Build *build, const char *text, DataType type)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool valid = true;
    if (datatype_is_number(type))
        valid = append_number(out, text, type);
    else if (datatype_is_text(type) || type.kind == TYPE_BINARY)
        append_text(out, text, type);
    else if (type.kind == TYPE_BOOLEAN)
        g_string_append(out, number_parse_boolean(text, strlen(text)) ? "TRUE" : "FALSE");
    else
        valid = append_time(out, text, type.kind);
    return valid ? expr_literal(build, type, out->str) : NULL;
}

const Expr *literal_timestamp(Build *build, int64_t micros)
{
    g_autoptr(GString) out = g_string_new(NULL);
    calendar_append_timestamp(out, micros);
    return expr_literal(build, SIMPLE_TYPE(TYPE_TIMESTAMP), out->str);
}

/* As in Spark, a time that states its zone is converted. NULL unless all of it is valid. */
static const Expr *read_local_time(Build *build, const char *text)
{
    int64_t local = 0;
    const Zone *stated = NULL;
    if (!zone_parse_stated(text, strlen(text), &local, &stated))
        return NULL;
    return stated ? zoned_constant(build, zone_to_instant(stated, local))
                  : literal_timestamp(build, local);
}

const Expr *literal_cast(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    if (!value->literal || (from.kind == TYPE_CHAR && type.kind == TYPE_BINARY))
        return NULL;
    if (build->in_time_travel && type.kind == TYPE_TIMESTAMP)
        return read_local_time(build, value->literal);
    /* These give what a cast of their text gives. */
    bool as_text = datatype_is_text(from) || datatype_is_text(type) ||
                   (datatype_is_number(from) && type.kind == TYPE_DECIMAL) ||
                   (from.kind == TYPE_DECIMAL && datatype_is_number(type));
    /* These do too, where that is not NULL. */
    bool as_valid_text = (datatype_is_integer(from) && datatype_is_number(type)) ||
                         (datatype_is_time(from) && datatype_is_time(type));
    const Expr *result =
        as_text || as_valid_text ? read_literal(build, value->literal, type) : NULL;
    return !result && as_text ? expr_null(build, type) : result;
}

const Expr *literal_fit(Build *build, const Expr *value, DataType type)
{
    DataType needed;
    bool is_exact = false;
    if (!value->literal || !type_is_exact(type) ||
        !(type_is_exact(value->type) || datatype_is_text(value->type)) ||
        !decimal_measure(value->literal, strlen(value->literal), &needed, &is_exact) || !is_exact ||
        needed.scale > type.scale)
        return NULL;
    const Expr *plain = read_literal(build, value->literal, needed);
    return read_literal(build, plain->literal, type);
}

const Expr *literal_negate(Build *build, const Expr *value)
{
    const char *text = value->literal;
    if (!text || !datatype_is_number(value->type))
        return NULL;
    return read_literal(build, *text == '-' ? text + 1 : build_text(build, "-%s", text),
                        value->type);
}

const Expr *expr_typed_literal(Build *build, DataType type, const char *text)
{
    static const char *const forms[TYPE_COUNT] = {
        [TYPE_DATE] = "yyyy-MM-dd",
        [TYPE_TIMESTAMP] = "yyyy-MM-dd HH:mm:ss",
        [TYPE_INTERVAL_YEAR_MONTH] = "years-months",
        [TYPE_INTERVAL_DAY_TIME] = "days HH:mm:ss",
    };
    const Expr *literal = type.kind == TYPE_TIMESTAMP ? read_local_time(build, text)
                                                      : read_literal(build, text, type);
    if (literal)
        return literal;
    error_set(build->error, ERR_INVALID, "'%.100s' is not a valid %s", text,
              expr_type_name(build, type));
    if (forms[type.kind])
        error_hint(build->error, "Write %s.", forms[type.kind]);
    return NULL;
}

/* Hive drops the zeros at the end of a fraction, so 1.50 is a DECIMAL(2,1). */
static const Expr *read_decimal(Build *build, const char *digits)
{
    DataType type;
    bool is_exact;
    return decimal_measure(digits, strlen(digits), &type, &is_exact)
               ? read_literal(build, digits, type)
               : NULL;
}

static const Expr *read_plain_number(Build *build, const char *digits)
{
    const Expr *number = impala_rules(build) ? impala_number(build, digits) : NULL;
    if (!number && impala_rules(build))
        return read_literal(build, digits, SIMPLE_TYPE(TYPE_DOUBLE));
    for (TypeKind kind = TYPE_INT; !number && kind <= TYPE_BIGINT && !strchr(digits, '.'); kind++)
        number = read_literal(build, digits, SIMPLE_TYPE(kind));
    if (!number && !strpbrk(digits, "eE"))
        number = read_decimal(build, digits);
    return number ? number : read_literal(build, digits, SIMPLE_TYPE(TYPE_DOUBLE));
}

/* To Hive, one with too many digits is NULL, like any other DECIMAL that overflows. */
static const Expr *read_marked_decimal(Build *build, const char *digits)
{
    const Expr *number = read_decimal(build, digits);
    return number || impala_rules(build)
               ? number
               : expr_null(build, (DataType){.kind = TYPE_DECIMAL, .precision = 1});
}

static const Expr *read_number(Build *build, const char *digits, const char *suffix)
{
    static const char *const suffixes[] = {[TYPE_TINYINT] = "Y",
                                           [TYPE_SMALLINT] = "S",
                                           [TYPE_BIGINT] = "L",
                                           [TYPE_FLOAT] = "F",
                                           [TYPE_DOUBLE] = "D"};
    if (!*suffix)
        return read_plain_number(build, digits);
    if (g_ascii_strcasecmp(suffix, "BD") == 0)
        return read_marked_decimal(build, digits);
    for (TypeKind kind = strchr(digits, '.') ? TYPE_FLOAT : TYPE_TINYINT; kind <= TYPE_DOUBLE;
         kind++)
        if (suffixes[kind] && g_ascii_strcasecmp(suffix, suffixes[kind]) == 0)
            return read_literal(build, digits, SIMPLE_TYPE(kind));
    return NULL;
}

const Expr *expr_number(Build *build, const char *spelling)
{
    size_t length = strlen(spelling);
    while (length && g_ascii_isalpha(spelling[length - 1]))
        length--;
    g_autofree char *digits = g_strndup(spelling, length);
    const Expr *number = read_number(build, digits, spelling + length);
    if (!number)
        error_set(build->error, ERR_INVALID, "the number %.100s does not fit its type", spelling);
    return number;
}
