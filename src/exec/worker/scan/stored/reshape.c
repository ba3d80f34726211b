#include "exec/worker/scan/stored/reshape.h"

#include "base/text.h"
#include "sql/query/expr/expr.h"
#include "sql/query/print/expr.h"

const char *reshape_quote(Build *build, const char *text, char quote)
{
    GString *quoted = g_string_new(NULL);
    text_append_quoted(quoted, text, quote);
    return build_keep(build, g_string_free(quoted, FALSE));
}

const char *reshape_engine_type(const Conversion *conversion, const StoredField *stored)
{
    Build *build = conversion->build;
    TypeKind kind = stored->type.kind;
    if (!stored->children->len)
        return conversion->engine_type(conversion, stored);
    g_autoptr(GString) members = g_string_new(NULL);
    for (guint i = 0; i < stored->children->len; i++) {
        const StoredField *child = stored_child(stored, i);
        g_string_append_printf(members, "%s%s %s", i ? ", " : "",
                               kind == TYPE_STRUCT ? reshape_quote(build, child->alias, '"') : "",
                               reshape_engine_type(conversion, child));
    }
    return kind == TYPE_ARRAY
               ? build_text(build, "%s[]", members->str)
               : build_text(build, "%s(%s)", kind == TYPE_MAP ? "MAP" : "STRUCT", members->str);
}

static const char *field_of(Build *build, const char *source, const StoredField *field)
{
    return build_text(build, "struct_extract(%s, %s)", source,
                      reshape_quote(build, field->alias, '\''));
}

static const char *reshape_struct(const Conversion *conversion, const StoredField *stored,
                                  Wanted wanted, const char *source)
{
    Build *build = conversion->build;
    g_autoptr(GPtrArray) members = datatype_members(wanted.type);
    g_autoptr(GString) fields = g_string_new(NULL);
    bool is_same = members->len == stored->children->len;
    for (guint i = 0; i < members->len; i++) {
        Wanted member = wanted_member(wanted, members, i);
        const StoredField *found = wanted_find(member, stored);
        const char *path = found ? field_of(build, source, found) : NULL;
        const char *value = found ? reshape_value(conversion, found, member, path)
                                  : print_value(build, expr_null(build, member.type));
        is_same = is_same && value == path && found == stored_child(stored, i) &&
                  g_str_equal(found->alias, member.name);
        g_string_append_printf(fields, "%s%s := %s", i ? ", " : "",
                               reshape_quote(build, member.name, '"'), value);
    }
    return is_same ? source
                   : build_text(build, "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", source,
                                fields->str);
}

/*
 * An older list does not show whether a group of one field is its element, or only a level around
 * that. As in Hive and Impala, the table's type decides.
 */
static const char *reshape_element(const Conversion *conversion, const StoredField *stored,
                                   Wanted wanted, const char *source)
{
    Build *build = conversion->build;
    bool is_struct = stored->type.kind == TYPE_STRUCT;
    if (is_struct && stored->children->len == 1 && wanted.type.kind != TYPE_STRUCT)
        return reshape_value(conversion, stored_child(stored, 0), wanted,
                             field_of(build, source, stored_child(stored, 0)));
    g_autoptr(GPtrArray) members = datatype_members(wanted.type);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)stored);
    StoredField level = {.type.kind = TYPE_STRUCT, .children = alone};
    for (guint i = 0; !is_struct && wanted.type.kind == TYPE_STRUCT && i < members->len; i++)
        if (wanted_find(wanted_member(wanted, members, i), &level))
            return reshape_struct(conversion, &level, wanted,
                                  build_text(build, "struct_pack(%s := %s)",
                                             reshape_quote(build, stored->alias, '"'), source));
    return reshape_value(conversion, stored, wanted, source);
}

static const char *reshape_list(const Conversion *conversion, const StoredField *stored,
                                Wanted wanted, const char *source)
{
    g_autoptr(GPtrArray) members = datatype_members(wanted.type);
    const char *each = print_new_name(conversion->build);
    const char *element = reshape_element(conversion, stored_child(stored, 0),
                                          wanted_member(wanted, members, 0), each);
    return element == each ? source
                           : build_text(conversion->build, "list_transform(%s, lambda %s: %s)",
                                        source, each, element);
}

static const char *reshape_map(const Conversion *conversion, const StoredField *stored,
                               Wanted wanted, const char *source)
{
    Build *build = conversion->build;
    g_autoptr(GPtrArray) members = datatype_members(wanted.type);
    const char *each = print_new_name(build);
    const char *parts[2];
    bool is_same = true;
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *path = build_text(build, "struct_extract(%s, '%s')", each, i ? "value" : "key");
        parts[i] = reshape_value(conversion, stored_child(stored, i),
                                 wanted_member(wanted, members, i), path);
        is_same = is_same && parts[i] == path;
    }
    return is_same ? source
                   : build_text(build,
                                "map_from_entries(list_transform(map_entries(%s), lambda %s: "
                                "{k: %s, v: %s}))",
                                source, each, parts[0], parts[1]);
}

const char *reshape_value(const Conversion *conversion, const StoredField *stored, Wanted wanted,
                          const char *source)
{
    if (!stored->children->len)
        return leaf_convert(conversion, stored, wanted, source);
    if (stored->type.kind != wanted.type.kind)
        return leaf_refuse(conversion, stored, wanted, source);
    if (stored->type.kind == TYPE_STRUCT)
        return reshape_struct(conversion, stored, wanted, source);
    return (stored->type.kind == TYPE_MAP ? reshape_map : reshape_list)(conversion, stored, wanted,
                                                                        source);
}
