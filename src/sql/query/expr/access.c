/* The parts of arrays, maps and structs. */
#include "base/error.h"
#include "sql/query/expr/literal.h"

static const Expr *element_of(Build *build, const Expr *array, const Expr *index)
{
    if (!expr_converts(index->type, SIMPLE_TYPE(TYPE_BIGINT))) {
        error_set(build->error, ERR_INVALID, "an array's index must be an integer, not %s",
                  expr_type_name(build, index->type));
        return NULL;
    }
    return expr_new(build, EXPR_ELEMENT, expr_member_type(build, array->type, 0),
                    EXPRS(array, index));
}

static const Expr *value_of(Build *build, const Expr *map, const Expr *key)
{
    DataType key_type = expr_member_type(build, map->type, 0);
    const Expr *fitted = datatype_is_number(key->type) ? literal_fit(build, key, key_type) : NULL;
    if (!fitted && !expr_converts(key->type, key_type)) {
        error_set(build->error, ERR_INVALID, "this map's keys are %s, not %s",
                  expr_type_name(build, key_type), expr_type_name(build, key->type));
        return NULL;
    }
    return expr_new(build, EXPR_MAP_VALUE, expr_member_type(build, map->type, 1),
                    EXPRS(map, fitted ? fitted : expr_cast(build, key, key_type)));
}

const Expr *expr_subscript(Build *build, const Expr *container, const Expr *index)
{
    if (!container || !index)
        return NULL;
    if (container->type.kind == TYPE_ARRAY)
        return element_of(build, container, index);
    if (container->type.kind == TYPE_MAP)
        return value_of(build, container, index);
    error_set(build->error, ERR_INVALID, "[] takes an array or a map, not %s",
              expr_type_name(build, container->type));
    return NULL;
}

static const Expr *field_of_struct(Build *build, const Expr *container, const char *name)
{
    g_autoptr(GPtrArray) fields = datatype_members(container->type);
    for (guint i = 0; container->type.kind == TYPE_STRUCT && i < fields->len; i++) {
        const Column *field = fields->pdata[i];
        if (g_ascii_strcasecmp(field->name, name) == 0)
            return expr_new(
                build, EXPR_FIELD, field->type,
                EXPRS(container, expr_literal(build, SIMPLE_TYPE(TYPE_STRING), field->name)));
    }
    error_set(build->error, ERR_INVALID, "%s has no field %s",
              expr_type_name(build, container->type), name);
    return NULL;
}

const Expr *expr_field(Build *build, const Expr *container, const char *name)
{
    if (!container)
        return NULL;
    if (container->type.kind != TYPE_ARRAY)
        return field_of_struct(build, container, name);
    const Expr *each = expr_variable(build, expr_member_type(build, container->type, 0));
    const Expr *field = field_of_struct(build, each, name);
    return field ? expr_new(build, EXPR_REBUILD, expr_array_type(build, field->type),
                            EXPRS(container, each, field))
                 : NULL;
}
