#include "sql/query/print/ordering.h"

#include <string.h>

static const char *key_of(Build *build, DataType type, const char *value, int depth);

/* By position, as a field's name may look like a template's hole. */
static const char *key_of_field(Build *build, DataType type, const char *whole, guint index,
                                int depth)
{
    return key_of(build, expr_member_type(build, type, index),
                  build_text(build, "struct_extract_at(%s, %u)", whole, index + 1), depth);
}

static const char *key_of_fields(Build *build, DataType type, const char *whole, int depth)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < members->len; i++)
        g_string_append_printf(keys, "%s%s", i ? ", " : "",
                               key_of_field(build, type, whole, i, depth));
    return build_text(build, "row(%s)", keys->str);
}

static const char *key_of(Build *build, DataType type, const char *value, int depth)
{
    const char *each = build_text(build, "_k%d", depth), *key = value;
    if (type.kind == TYPE_STRUCT)
        key = key_of_fields(build, type, value, depth);
    else if (type.kind == TYPE_ARRAY)
        key = build_text(build, "list_transform(%s, lambda %s: %s)", value, each,
                         key_of(build, expr_member_type(build, type, 0), each, depth + 1));
    else if (type.kind == TYPE_MAP)
        key = build_text(
            build, "cardinality(%s), list_sort(list_transform(map_entries(%s), lambda %s: %s))",
            value, value, each, key_of_fields(build, type, each, depth + 1));
    return build_text(build, "row(%s IS NOT NULL, %s)", value, key);
}

const char *ordering_key(Build *build, DataType type, const char *value)
{
    return key_of(build, type, value, 0);
}

bool ordering_needed_for_equality(DataType type)
{
    return datatype_is_nested(type) && strstr(type.spelling, "map<");
}

const char *ordering_position(Build *build, DataType element, const char *array, const char *sought)
{
    if (ordering_needed_for_equality(element)) {
        array = build_text(build, "list_transform(%s, lambda _m: %s)", array,
                           ordering_key(build, element, "_m"));
        sought = ordering_key(build, element, sought);
    }
    return build_text(build, "list_position(%s, %s)", array, sought);
}
