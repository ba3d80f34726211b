/* The casts in which Impala differs. Literals are converted here, so that scans can skip data. */
#include <string.h>

#include "sql/query/expr/impala.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/type.h"
#include "sql/query/impala/times.h"

#define SHOWN_CHARACTERS "60"

static bool holds_all(DataType from, DataType to)
{
    DataType held = type_as_decimal(from);
    return type_is_exact(from) && held.scale <= to.scale &&
           held.precision - held.scale <= to.precision - to.scale;
}

bool impala_casts(DataType from, DataType to)
{
    bool from_text = datatype_is_text(from);
    if (datatype_is_text(to))
        return from.kind == TYPE_BOOLEAN || from.kind == TYPE_BINARY || datatype_is_real(from) ||
               from.kind == TYPE_TIMESTAMP || (from.kind == TYPE_CHAR && to.kind != TYPE_CHAR) ||
               (from_text && to.precision && !type_fits_length(from, to));
    if (datatype_is_time(to))
        return from_text || (to.kind == TYPE_TIMESTAMP && from.kind <= TYPE_DECIMAL);
    if (from.kind == TYPE_TIMESTAMP)
        return to.kind < TYPE_DECIMAL;
    if (to.kind == TYPE_DECIMAL)
        return from_text || (datatype_is_number(from) && !holds_all(from, to));
    if (datatype_is_integer(to))
        return from_text || datatype_is_real(from) || from.kind == TYPE_DECIMAL;
    return datatype_is_real(to) && (from_text || from.kind == TYPE_DOUBLE);
}

static const Expr *convert(Build *build, const Expr *value, DataType type, bool may_fail)
{
    Expr *cast =
        expr_with_text(build, EXPR_IMPALA_CAST, impala_unix_zone(build), type, EXPRS(value));
    if (cast)
        cast->may_fail |= may_fail && !cast->is_constant;
    return cast;
}

const Expr *impala_in_range(Build *build, const Expr *value)
{
    return value ? convert(build, value, value->type, value->type.kind == TYPE_DECIMAL) : NULL;
}

const Expr *impala_read_date(Build *build, const Expr *text, const Expr *date)
{
    if (!date)
        return NULL;
    const Expr *is_lost = expr_connect(
        build, "AND",
        EXPRS(expr_unary(build, "IS NULL", date), expr_unary(build, "IS NOT NULL", text)));
    const Expr *complaint =
        expr_literal(build, SIMPLE_TYPE(TYPE_STRING), "is no date in that format");
    Expr *checked = expr_with_text(build, EXPR_CHECKED, SHOWN_CHARACTERS, date->type,
                                   EXPRS(text, is_lost, complaint, date));
    checked->may_fail |= !checked->is_constant;
    return checked;
}

const Expr *impala_as_text(Build *build, const Expr *value, DataType type)
{
    return value->type.kind == TYPE_CHAR && type.kind != TYPE_CHAR
               ? expr_new(build, EXPR_IMPALA_CAST, SIMPLE_TYPE(TYPE_STRING), EXPRS(value))
               : value;
}

/* A length counts bytes, unless UTF8_MODE is set. */
static const Expr *to_text(Build *build, const Expr *value, DataType type)
{
    value = datatype_is_text(value->type)
                ? impala_as_text(build, value, type)
                : convert(build, value, SIMPLE_TYPE(TYPE_STRING), value->type.kind == TYPE_BINARY);
    if (!type.precision)
        return value;
    if (value->literal && (g_str_is_ascii(value->literal) || build->facts.manner.utf8_mode))
        return literal_cast(build, value, type);
    return build->facts.manner.utf8_mode ? expr_new(build, EXPR_CAST, type, EXPRS(value))
                                         : convert(build, value, type, true);
}

/* NULL if the engine has to work it out, or to fail. */
static const Expr *convert_literal(Build *build, const Expr *value, DataType type)
{
    const char *text = value->literal;
    int64_t micros = 0;
    int32_t days = 0;
    if (datatype_is_text(value->type) && type.kind == TYPE_TIMESTAMP)
        return impala_parse_timestamp(text, strlen(text), &micros)
                   ? literal_timestamp(build, micros)
                   : expr_null(build, type);
    if (datatype_is_text(value->type) && type.kind == TYPE_DATE)
        return impala_parse_date(text, strlen(text), &days)
                   ? literal_cast(build, literal_timestamp(build, days * G_TIME_SPAN_DAY), type)
                   : NULL;
    return type_is_exact(value->type) || type.kind == TYPE_DECIMAL ? literal_fit(build, value, type)
                                                                   : NULL;
}

const Expr *impala_cast(Build *build, const Expr *value, DataType type)
{
    DataType from = value->type;
    if (value->kind == EXPR_NULL)
        return expr_null(build, type);
    if (datatype_is_text(type))
        return to_text(build, value, type);
    const Expr *literal =
        value->literal && !datatype_is_real(from) ? convert_literal(build, value, type) : NULL;
    bool may_fail = type.kind == TYPE_DECIMAL || type.kind == TYPE_DATE ||
                    (datatype_is_number(from) && datatype_is_number(type));
    return literal ? literal : convert(build, value, type, may_fail);
}
