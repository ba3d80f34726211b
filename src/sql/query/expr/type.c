/* Hive's nested types, and the types in which two others meet. */
#include "sql/query/expr/type.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/expr/impala.h"

const char *expr_type_name(Build *build, DataType type)
{
    return build_keep(build, datatype_format(type));
}

/* A type past the limits spends the build, and an array of VOID stands in for it until then. */
static DataType nested_type(Build *build, TypeKind kind, const char *spelling)
{
    int depth = 0;
    int deepest = 0;
    for (const char *at = spelling; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        deepest = MAX(deepest, depth);
    }
    if (*spelling && deepest <= TYPE_MAX_DEPTH && strlen(spelling) <= TYPE_MAX_BYTES)
        return (DataType){.kind = kind, .spelling = spelling};
    build->type_too_large |= *spelling != '\0';
    build->bytes_left = 0;
    return (DataType){.kind = TYPE_ARRAY, .spelling = "array<void>"};
}

DataType expr_array_type(Build *build, DataType element)
{
    return nested_type(build, TYPE_ARRAY,
                       build_text(build, "array<%s>", expr_type_name(build, element)));
}

DataType expr_map_type(Build *build, DataType key, DataType value)
{
    return nested_type(
        build, TYPE_MAP,
        build_text(build, "map<%s,%s>", expr_type_name(build, key), expr_type_name(build, value)));
}

DataType expr_struct_type(Build *build, const GPtrArray *fields)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < fields->len; i++) {
        const Column *field = fields->pdata[i];
        g_autofree char *name = g_ascii_strdown(field->name, -1);
        g_autofree char *type = datatype_format(field->type);
        g_string_append_printf(text, "%s%s:%s", i ? "," : "", name, type);
    }
    return nested_type(build, TYPE_STRUCT, build_text(build, "struct<%s>", text->str));
}

DataType type_of_members(Build *build, TypeKind kind, const GPtrArray *members)
{
    const Column *first = members->pdata[0];
    if (kind == TYPE_MAP)
        return expr_map_type(build, first->type, ((Column *)members->pdata[1])->type);
    return kind == TYPE_STRUCT ? expr_struct_type(build, members)
                               : expr_array_type(build, first->type);
}

bool type_holds(DataType type, TypeKind kind)
{
    if (type.kind == kind || !datatype_is_nested(type))
        return type.kind == kind;
    g_autoptr(GPtrArray) members = datatype_members(type);
    for (guint i = 0; i < members->len; i++)
        if (type_holds(((Column *)members->pdata[i])->type, kind))
            return true;
    return false;
}

DataType expr_keep_type(Build *build, DataType type)
{
    type.spelling = build_intern(build, type.spelling);
    return type;
}

DataType expr_member_type(Build *build, DataType type, guint index)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    if (index >= members->len)
        return SIMPLE_TYPE(TYPE_VOID);
    return expr_keep_type(build, ((Column *)members->pdata[index])->type);
}

const char *type_member_name(const GPtrArray *members, guint index)
{
    const char *name = ((Column *)members->pdata[index])->name;
    return *name ? name : index ? "value" : "key";
}

bool type_fits_length(DataType from, DataType to)
{
    return datatype_is_text(from) && from.precision && from.precision <= to.precision;
}

DataType type_decimal(int precision, int scale)
{
    return (DataType){.kind = TYPE_DECIMAL, .precision = precision, .scale = scale};
}

bool type_is_numeric(DataType type)
{
    return datatype_is_number(type) || type.kind == TYPE_BOOLEAN;
}

bool type_is_exact(DataType type)
{
    return datatype_is_integer(type) || type.kind == TYPE_DECIMAL;
}

DataType type_as_decimal(DataType type)
{
    static const int digits[TYPE_COUNT] = {
        [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
    if (datatype_is_integer(type))
        return type_decimal(digits[type.kind], 0);
    return type.kind == TYPE_DECIMAL ? type : type_decimal(1, 0);
}

/* Where both do not fit, whole digits are kept before those of the fraction. */
static DataType common_decimal(DataType a, DataType b)
{
    a = type_as_decimal(a);
    b = type_as_decimal(b);
    int whole = MAX(a.precision - a.scale, b.precision - b.scale);
    int scale = MIN(MAX(a.scale, b.scale), DECIMAL_MAX_PRECISION - whole);
    return type_decimal(whole + scale, scale);
}

static DataType common_number(DataType a, DataType b)
{
    if (a.kind == TYPE_DOUBLE || b.kind == TYPE_DOUBLE)
        return SIMPLE_TYPE(TYPE_DOUBLE);
    if (a.kind == TYPE_FLOAT || b.kind == TYPE_FLOAT)
        return SIMPLE_TYPE(TYPE_FLOAT);
    if (a.kind == TYPE_DECIMAL || b.kind == TYPE_DECIMAL)
        return common_decimal(a, b);
    return SIMPLE_TYPE(MAX(a.kind, b.kind));
}

static DataType common_text(DataType a, DataType b)
{
    if (a.kind != b.kind)
        return SIMPLE_TYPE(TYPE_STRING);
    return (DataType){.kind = a.kind, .precision = MAX(a.precision, b.precision)};
}

static bool meet_nested(Build *build, Meeting meeting, DataType a, DataType b, DataType *common)
{
    g_autoptr(GPtrArray) ours = datatype_members(a);
    g_autoptr(GPtrArray) theirs = datatype_members(b);
    if (a.kind != b.kind || ours->len != theirs->len)
        return false;
    g_autoptr(GPtrArray) members = columns_new();
    for (guint i = 0; i < ours->len; i++) {
        const Column *our = ours->pdata[i];
        const Column *their = theirs->pdata[i];
        DataType member;
        if ((meeting != MEET_IN_COMPARISON && strcmp(our->name, their->name) != 0) ||
            !type_meet(build, meeting, our->type, their->type, &member))
            return false;
        columns_add(members, our->name, member, NULL);
    }
    *common = type_of_members(build, a.kind, members);
    return true;
}

/* `other` is a primitive type that is not text. */
static bool meet_text(Meeting meeting, DataType other, DataType *common)
{
    bool is_time = datatype_is_time(other);
    if (meeting != MEET_IN_COMPARISON) {
        *common = SIMPLE_TYPE(TYPE_STRING);
        return meeting == MEET_IN_RESULT && (is_time || datatype_is_number(other));
    }
    *common = is_time || datatype_is_interval(other) ? other : SIMPLE_TYPE(TYPE_DOUBLE);
    return other.kind != TYPE_BINARY && other.kind != TYPE_BOOLEAN;
}

static bool meet_others(Manner manner, Meeting meeting, DataType a, DataType b, DataType *common)
{
    if (datatype_is_time(a) && datatype_is_time(b)) {
        *common = SIMPLE_TYPE(TYPE_TIMESTAMP);
        return true;
    }
    DataType other = datatype_is_number(a) ? b : a;
    *common = SIMPLE_TYPE(TYPE_DOUBLE);
    return meeting == MEET_IN_COMPARISON && (datatype_is_number(a) || datatype_is_number(b)) &&
           (other.kind == TYPE_BOOLEAN ||
            (other.kind == TYPE_TIMESTAMP && manner.dialect == DIALECT_HIVE &&
             !manner.strict_timestamps));
}

bool type_meet(Build *build, Meeting meeting, DataType a, DataType b, DataType *common)
{
    if (a.kind == TYPE_VOID || b.kind == TYPE_VOID)
        *common = a.kind == TYPE_VOID ? b : a;
    else if (datatype_is_nested(a) || datatype_is_nested(b))
        return meet_nested(build, meeting, a, b, common);
    else if (impala_rules(build))
        return impala_meet(meeting, a, b, common);
    else if (datatype_is_number(a) && datatype_is_number(b))
        *common = common_number(a, b);
    else if (datatype_is_text(a) && datatype_is_text(b))
        *common = common_text(a, b);
    else if (a.kind == b.kind)
        *common = a;
    else if (datatype_is_text(a) || datatype_is_text(b))
        return meet_text(meeting, datatype_is_text(a) ? b : a, common);
    else
        return meet_others(build->facts.manner, meeting, a, b, common);
    return true;
}

bool expr_common_type(Build *build, Meeting meeting, Exprs values, DataType *common)
{
    if (!exprs_exist(values))
        return false;
    *common = SIMPLE_TYPE(TYPE_VOID);
    for (size_t i = 0; i < values.count; i++) {
        DataType so_far = *common;
        if (!type_meet(build, meeting, so_far, values.at[i]->type, common)) {
            error_set(build->error, ERR_INVALID,
                      meeting == MEET_IN_COMPARISON ? "%s cannot be compared with %s"
                                                    : "the types %s and %s do not match",
                      expr_type_name(build, so_far), expr_type_name(build, values.at[i]->type));
            return error_hint(build->error, "Use CAST.");
        }
    }
    return true;
}
