#include "sql/query/expr/members.h"

#include "base/text.h"

static const char *quoted(Build *build, const char *name, char quote)
{
    GString *text = g_string_new(NULL);
    text_append_quoted(text, name, quote);
    return build_keep(build, g_string_free(text, FALSE));
}

/* `whole` is a struct, or an entry of a map. */
static const char *repack(Build *build, const char *whole, DataType from, DataType to,
                          MemberRule *rule)
{
    g_autoptr(GPtrArray) sources = datatype_members(from);
    g_autoptr(GPtrArray) targets = datatype_members(to);
    g_autoptr(GString) fields = g_string_new(NULL);
    for (guint i = 0; i < sources->len; i++) {
        const Column *source = sources->pdata[i];
        const Column *target = targets->pdata[i];
        const char *entry = i ? "value" : "key";
        const char *sql = build_text(build, "struct_extract(%s, %s)", whole,
                                     quoted(build, *source->name ? source->name : entry, '\''));
        const Expr *field = rule(build, expr_column(build, source->type, sql), target->type);
        if (!field)
            return NULL;
        g_string_append_printf(fields, "%s%s := %s", i ? ", " : "",
                               quoted(build, *target->name ? target->name : entry, '"'),
                               field->sql);
    }
    return build_text(build, "struct_pack(%s)", fields->str);
}

static const char *for_each(Build *build, const char *list, const char *each, const char *sql)
{
    return build_text(build, "list_transform(%s, lambda %s: %s)", list, each, sql);
}

/* The list is there to give the struct a name, so that it is written once. */
static const char *for_struct(Build *build, const char *whole, const char *name, const char *sql)
{
    return build_text(
        build, "list_extract(%s, 1)",
        for_each(build, build_text(build, "[%s]", whole), name,
                 build_text(build, "CASE WHEN %s IS NOT NULL THEN %s END", name, sql)));
}

static const char *converted_sql(Build *build, const Expr *value, DataType type, MemberRule *rule)
{
    const char *each = build_name(build);
    if (type.kind == TYPE_ARRAY) {
        const Expr *element =
            rule(build, expr_column(build, expr_member_type(build, value->type, 0), each),
                 expr_member_type(build, type, 0));
        return element ? for_each(build, value->sql, each, element->sql) : NULL;
    }
    const char *packed = repack(build, each, value->type, type, rule);
    if (!packed)
        return NULL;
    if (type.kind == TYPE_STRUCT)
        return for_struct(build, value->sql, each, packed);
    const char *entries = build_text(build, "map_entries(%s)", value->sql);
    return build_text(build, "map_from_entries(%s)", for_each(build, entries, each, packed));
}

const Expr *members_convert(Build *build, const Expr *value, DataType type, MemberRule *rule)
{
    const char *sql = converted_sql(build, value, type, rule);
    return sql ? expr_new(build, type, sql, EXPRS(value)) : NULL;
}
