/* The types of Impala's numbers, and those in which two others meet. */
#include <string.h>

#include "base/decimal.h"
#include "sql/query/expr/impala.h"
#include "sql/query/expr/literal.h"
#include "sql/query/expr/type.h"

#define MAX_EXPONENT 1000

/* The narrowest integer, or a decimal with every place that was written. */
const Expr *impala_number(Build *build, const char *digits)
{
    size_t mantissa = strcspn(digits, "eE"), point = strcspn(digits, ".");
    int64_t exponent = digits[mantissa] ? g_ascii_strtoll(digits + mantissa + 1, NULL, 10) : 0;
    int64_t places = point < mantissa ? (int64_t)(mantissa - point - 1) : 0;
    int64_t scale = MAX(places - CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT), 0);
    Decimal value = {.scale = (int)MIN(scale, DECIMAL_MAX_PRECISION)};
    if (scale > DECIMAL_MAX_PRECISION ||
        !decimal_parse(digits, strlen(digits), type_decimal(DECIMAL_MAX_PRECISION, value.scale),
                       &value.units))
        return NULL;
    int precision = MAX(value.scale, 1);
    while (ABS(value.units) >= decimal_power(precision))
        precision++;
    g_autoptr(GString) text = g_string_new(NULL);
    decimal_append(text, value);
    const Expr *number = expr_literal(build, type_decimal(precision, value.scale), text->str);
    for (TypeKind kind = TYPE_TINYINT; !scale && kind <= TYPE_BIGINT; kind++) {
        const Expr *integer = literal_fit(build, number, SIMPLE_TYPE(kind));
        if (integer)
            return integer;
    }
    return number;
}

DataType impala_wider(DataType type)
{
    return type.kind == TYPE_BIGINT || type.kind == TYPE_DOUBLE ? type : SIMPLE_TYPE(type.kind + 1);
}

static bool meet_decimal(Meeting meeting, DataType a, DataType b, DataType *common)
{
    a = type_as_decimal(a);
    b = type_as_decimal(b);
    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), DECIMAL_MAX_PRECISION - whole);
    *common = type_decimal(whole + scale, scale);
    return meeting == MEET_IN_COMPARISON || scale == MAX(a.scale, b.scale);
}

bool impala_meet(Meeting meeting, DataType a, DataType b, DataType *common)
{
    if (a.kind > b.kind)
        return impala_meet(meeting, b, a, common);
    *common = b;
    if (b.kind == TYPE_DECIMAL && type_is_exact(a))
        return meet_decimal(meeting, a, b, common);
    if (b.kind == TYPE_DECIMAL || datatype_is_text(b)) {
        *common = a;
        if (a.precision)
            common->precision = MAX(a.precision, b.precision);
        return b.kind == TYPE_DECIMAL ? datatype_is_real(a) : datatype_is_text(a);
    }
    if (meeting == MEET_IN_COMPARISON && b.kind == TYPE_FLOAT &&
        (a.kind == TYPE_INT || a.kind == TYPE_BIGINT))
        *common = SIMPLE_TYPE(TYPE_DOUBLE);
    /* Text can fail to be a date, and no barrier of a view would know of that in a UNION. */
    if (meeting == MEET_IN_UNION && b.kind == TYPE_DATE && a.kind != b.kind)
        return false;
    return a.kind == b.kind || datatype_is_number(b) ||
           (datatype_is_time(b) && (datatype_is_text(a) || datatype_is_time(a)));
}
