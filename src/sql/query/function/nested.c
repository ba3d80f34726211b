#include "sql/query/function/nested.h"

#include "sql/query/expr/type.h"
#include "sql/query/function/textual.h"
#include "sql/query/function/use.h"

static bool check_members(const Use *use)
{
    for (size_t i = 0; i < use->count; i++)
        if (datatype_is_interval(use->at[i]->type))
            return use_refuse(use, ERR_UNSUPPORTED, "is not supported on an interval");
    return true;
}

static DataType type_of(Exprs united)
{
    return united.count ? united.at[0]->type : SIMPLE_TYPE(TYPE_STRING);
}

static const Expr *array_of(Build *build, Exprs united)
{
    return use_helper(build, HELPER_ARRAY, expr_array_type(build, type_of(united)), united);
}

const Expr *nested_array(const Use *use)
{
    Exprs elements;
    return check_members(use) && use_unite(use, MEET_IN_RESULT, 0, 1, &elements)
               ? array_of(use->build, elements)
               : NULL;
}

const Expr *nested_map(const Use *use)
{
    Build *build = use->build;
    Exprs keys, values;
    if (use->count % 2)
        return use_refuse(use, ERR_INVALID, "takes pairs of a key and a value");
    if (!check_members(use) || !use_unite(use, MEET_IN_RESULT, 0, 2, &keys) ||
        !use_unite(use, MEET_IN_RESULT, 1, 2, &values))
        return NULL;
    if (datatype_is_nested(type_of(keys)))
        return use_refuse(use, ERR_INVALID, "cannot have an array, a map or a struct as a key");
    return use_with(use, expr_map_type(build, type_of(keys), type_of(values)),
                    EXPRS(array_of(build, keys), array_of(build, values)));
}

const Expr *nested_struct(const Use *use)
{
    g_autoptr(GPtrArray) fields = columns_new();
    for (size_t i = 0; i < use->count; i++)
        columns_add(fields, build_text(use->build, "col%zu", i + 1), use->at[i]->type, NULL);
    return check_members(use) ? use_helper(use->build, HELPER_STRUCT,
                                           expr_struct_type(use->build, fields), USE_ARGUMENTS(use))
                              : NULL;
}

const Expr *nested_named_struct(const Use *use)
{
    Build *build = use->build;
    g_autoptr(GPtrArray) fields = columns_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const Expr **values = build_new(build, const Expr *, use->count);
    for (size_t i = 0; i < use->count; i += 2) {
        const Expr *given = use->at[i];
        if (!given->literal || !datatype_is_text(given->type) || i + 1 == use->count)
            return use_refuse(use, ERR_INVALID, "takes pairs of a quoted name and a value");
        char *name = build_keep(build, g_utf8_strdown(given->literal, -1));
        if (!datatype_check_field_name(name, build->error))
            return NULL;
        if (!g_hash_table_add(names, name))
            return use_refuse(use, ERR_INVALID, "has the field %s twice", name);
        values[fields->len] = use->at[i + 1];
        columns_add(fields, name, use->at[i + 1]->type, NULL);
    }
    return check_members(use) ? use_helper(build, HELPER_STRUCT, expr_struct_type(build, fields),
                                           (Exprs){values, fields->len})
                              : NULL;
}

const Expr *nested_map_part(const Use *use)
{
    DataType member =
        expr_member_type(use->build, use->at[0]->type, g_str_has_suffix(use->call->name, "values"));
    return use_as(use, expr_array_type(use->build, member));
}

static DataType element_of(const Use *use)
{
    return expr_member_type(use->build, use->at[0]->type, 0);
}

/* Gives `converted` both arguments with one type of element. */
static bool unite_elements(const Use *use, Meeting meeting, Use *converted)
{
    Build *build = use->build;
    const Expr *second = use->at[1];
    bool second_is_array = meeting == MEET_IN_RESULT;
    DataType other = second_is_array ? expr_member_type(build, second->type, 0) : second->type;
    DataType element = element_of(use);
    if (!expr_common_type(build, meeting, EXPRS(expr_null(build, element), expr_null(build, other)),
                          &element))
        return false;
    DataType array = expr_array_type(build, element);
    const Expr **both = build_new(build, const Expr *, 2);
    both[0] = expr_cast(build, use->at[0], array);
    both[1] = expr_cast(build, second, second_is_array ? array : element);
    *converted = *use;
    converted->at = both;
    return exprs_exist(USE_ARGUMENTS(converted));
}

const Expr *nested_contains(const Use *given)
{
    DataType element = element_of(given);
    DataType sought = given->at[1]->type;
    /* No type holds both text and a number exactly, so each pair goes through =. */
    if ((datatype_is_text(element) && datatype_is_number(sought)) ||
        (datatype_is_number(element) && (datatype_is_text(sought) || sought.kind == TYPE_DECIMAL)))
        return use_helper(given->build, HELPER_CONTAINS_EQUAL, use_result(given),
                          USE_ARGUMENTS(given));
    Use use;
    return unite_elements(given, MEET_IN_COMPARISON, &use) ? use_plainly(&use) : NULL;
}

const Expr *nested_with_element(const Use *given)
{
    DataType element = element_of(given), other = given->at[1]->type;
    if (other.kind != TYPE_VOID && element.kind != other.kind &&
        !(datatype_is_text(element) && datatype_is_text(other)) &&
        !(datatype_is_number(element) && datatype_is_number(other)))
        return use_refuse(given, ERR_INVALID, "takes a value like the array's elements, and not %s",
                          expr_type_name(given->build, other));
    Use use;
    return unite_elements(given, MEET_IN_COMPARISON, &use) ? use_plainly(&use) : NULL;
}

const Expr *nested_index(const Use *use)
{
    return expr_subscript(use->build, use->at[0], use->at[1]);
}

static const Expr *field_index(const Use *use, const GPtrArray *fields, const char *name)
{
    for (guint i = 0; name && i < fields->len; i++)
        if (g_ascii_strcasecmp(((Column *)fields->pdata[i])->name, name) == 0)
            return use_integer(use, (int)i);
    return name ? use_refuse(use, ERR_INVALID, "finds no field %.100s", name)
                : use_refuse(use, ERR_INVALID, "needs literal names of fields");
}

const Expr *nested_sort_by(const Use *use)
{
    if (element_of(use).kind != TYPE_STRUCT)
        return use_refuse(use, ERR_INVALID, "takes an array of structs");
    g_autoptr(GPtrArray) fields = datatype_members(element_of(use));
    const char *last = use->count > 2 ? use_literal(use, use->count - 1) : NULL;
    bool descends = last && g_ascii_strcasecmp(last, "DESC") == 0;
    size_t count = use->count - (descends || (last && g_ascii_strcasecmp(last, "ASC") == 0));
    const Expr **operands = build_new(use->build, const Expr *, count + 1);
    operands[0] = use->at[0];
    operands[1] = use_string(use, descends ? "DESC" : "ASC");
    for (size_t i = 1; i < count; i++)
        if (!(operands[i + 1] = field_index(use, fields, use_literal(use, i))))
            return NULL;
    return use_with(use, use_result(use), (Exprs){operands, count + 1});
}

const Expr *nested_two_arrays(const Use *given)
{
    Use use;
    return unite_elements(given, MEET_IN_RESULT, &use) ? use_plainly(&use) : NULL;
}

const Expr *nested_array_join(const Use *use)
{
    Build *build = use->build;
    DataType string = SIMPLE_TYPE(TYPE_STRING);
    Exprs given = use->call->arguments;
    return use_with(
        use, string,
        EXPRS(textual_of_objects(build, use->at[0]), textual_of_object(build, given.at[1]),
              given.count > 2 ? textual_of_object(build, given.at[2]) : expr_null(build, string)));
}

static DataType with_strings(Build *build, DataType type)
{
    if (!datatype_is_nested(type))
        return SIMPLE_TYPE(TYPE_STRING);
    g_autoptr(GPtrArray) members = datatype_members(type);
    g_autoptr(GPtrArray) strings = columns_new();
    for (guint i = 0; i < members->len; i++) {
        const Column *member = members->pdata[i];
        columns_add(strings, member->name, with_strings(build, member->type), NULL);
    }
    return type_of_members(build, type.kind, strings);
}

/* The row gives each plain value as a string, which Hive's cast then reads. */
const Expr *nested_json_read(const Use *use)
{
    const char *spelling = use_literal(use, 1);
    DataType type;
    if (!spelling)
        return use_refuse(use, ERR_INVALID, "needs a literal type");
    if (!datatype_parse(spelling, &type, use->build->error))
        return NULL;
    if (!datatype_is_nested(type) || type_holds(type, TYPE_BINARY))
        return use_refuse(use, ERR_UNSUPPORTED,
                          "needs an array, a map or a struct, with no binary");
    type = expr_keep_type(use->build,
                          (DataType){type.kind, .spelling = expr_type_name(use->build, type)});
    return expr_cast(use->build, use_as(use, with_strings(use->build, type)), type);
}
