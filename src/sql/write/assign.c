#include "sql/write/assign.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/compile/term.h"

#define SHOWN_CHARACTERS 60
#define TRUE_WORDS "('true', 't', 'yes', 'y', 'on', '1')"
#define ADVICE "Use CAST to store what it gives."

static const char *loss_of(Build *build, const Expr *value, DataType type);

static const char *quote(Build *build, const char *text)
{
    GString *quoted = g_string_new(NULL);
    text_append_quoted(quoted, text, '\'');
    return build_keep(build, g_string_free(quoted, FALSE));
}

static const char *loss_in_list(Build *build, const char *list, DataType from, DataType to)
{
    const char *each = build_name(build);
    const char *loss = loss_of(build, expr_column(build, from, each), to);
    return loss ? build_text(build, "list_contains(list_transform(%s, lambda %s: %s), true)", list,
                             each, loss)
                : NULL;
}

static const char *loss_in_members(Build *build, const Expr *value, DataType type)
{
    g_autoptr(GPtrArray) sources = datatype_members(value->type);
    const char *any = NULL;
    for (guint i = 0; i < sources->len; i++) {
        DataType from = expr_member_type(build, value->type, i);
        DataType to = expr_member_type(build, type, i);
        const char *loss = NULL;
        if (type.kind == TYPE_STRUCT) {
            const char *name = ((Column *)sources->pdata[i])->name;
            loss = loss_of(build, expr_field(build, value, name), to);
        } else if (type.kind == TYPE_MAP) {
            const char *list = build_text(build, "map_%s(%s)", i ? "values" : "keys", value->sql);
            loss = loss_in_list(build, list, from, to);
        } else {
            loss = loss_in_list(build, value->sql, from, to);
        }
        if (loss)
            any = any ? build_text(build, "(%s OR %s)", any, loss) : loss;
    }
    return any;
}

static const char *loss_in_number(Build *build, const Expr *value, const Expr *cast)
{
    DataType from = value->type;
    DataType to = cast->type;
    if (to.kind == TYPE_FLOAT && from.kind == TYPE_DOUBLE)
        return build_text(build, "(isinf(%s) AND NOT isinf(%s))", cast->sql, value->sql);
    if (datatype_is_real(to) || from.kind == TYPE_BOOLEAN)
        return NULL;
    if (datatype_is_integer(to) && datatype_is_integer(from))
        return from.kind < to.kind ? NULL : build_text(build, "(%s <> %s)", cast->sql, value->sql);
    if (datatype_is_integer(to) && datatype_is_real(from))
        return build_text(build, "(CAST(%s AS DOUBLE) <> trunc(CAST(%s AS DOUBLE)))", cast->sql,
                          value->sql);
    return build_text(build, "(%s IS NULL AND %s IS NOT NULL)", cast->sql, value->sql);
}

/* A cast takes any unknown word for true, and any unreadable time of day for midnight. */
static const char *loss_in_text(Build *build, const Expr *value, const Expr *cast)
{
    TypeKind kind = cast->type.kind;
    bool is_suspect = kind == TYPE_BOOLEAN || kind == TYPE_TIMESTAMP;
    if (cast->literal && (!is_suspect || g_ascii_strcasecmp(cast->literal, value->literal) == 0))
        return NULL;
    if (kind == TYPE_BOOLEAN)
        return build_text(build, "(%s AND lower(trim(%s)) NOT IN " TRUE_WORDS ")", cast->sql,
                          value->sql);
    /* Text files have an empty field for a missing number or date. */
    const char *unread =
        build_text(build, "(%s IS NULL AND trim(%s) <> '')", cast->sql, value->sql);
    if (kind != TYPE_TIMESTAMP)
        return unread;
    return build_text(build,
                      "(%s OR (CAST(%s AS TIME) = TIME '00:00:00' AND "
                      "regexp_matches(trim(%s), '[ T].*[1-9]')))",
                      unread, cast->sql, value->sql);
}

/* The engine's SQL for "the cast loses this value", or NULL if it never does. The cast is valid. */
static const char *loss_of(Build *build, const Expr *value, DataType type)
{
    const Expr *cast = expr_cast(build, value, type);
    if (!cast || cast == value || value->is_null || value->type.kind == TYPE_VOID)
        return NULL;
    if (datatype_is_nested(type))
        return loss_in_members(build, value, type);
    /* A CHAR or a VARCHAR is meant to cut what is too long. */
    if (datatype_is_text(type) || type.kind == TYPE_BINARY)
        return NULL;
    if (datatype_is_text(value->type))
        return loss_in_text(build, value, cast);
    return datatype_is_number(type) && !cast->literal ? loss_in_number(build, value, cast) : NULL;
}

/* Structs are matched by position, which cannot be meant if their names say otherwise. */
static bool check_field_order(DataType from, DataType to, GError **error)
{
    if (!datatype_is_nested(from) || datatype_equal(from, to))
        return true;
    g_autoptr(GPtrArray) sources = datatype_members(from);
    g_autoptr(GPtrArray) targets = datatype_members(to);
    for (guint i = 0; i < sources->len; i++) {
        const Column *source = sources->pdata[i];
        for (guint j = 0; from.kind == TYPE_STRUCT && j < targets->len; j++)
            if (j != i && strcmp(source->name, ((Column *)targets->pdata[j])->name) == 0)
                return error_set(error, ERR_INVALID,
                                 "its field %s is number %u, and the column's is number %u",
                                 source->name, i + 1, j + 1);
        if (!check_field_order(source->type, ((Column *)targets->pdata[i])->type, error))
            return false;
    }
    return true;
}

const Expr *assign_value(Build *build, const Expr *value, const Column *column)
{
    const Expr *cast = expr_cast(build, value, column->type);
    if (!cast || !check_field_order(value->type, column->type, build->error)) {
        g_prefix_error(build->error, "the column %s cannot take this value: ", column->name);
        return NULL;
    }
    const char *loss = loss_of(build, value, column->type);
    if (!loss)
        return cast;
    const char *complaint = build_text(build, "does not fit the column %s, which is %s. " ADVICE,
                                       column->name, expr_type_name(build, column->type));
    if (value->literal && cast->is_null) {
        if (!value->literal[strspn(value->literal, " ")])
            return cast;
        g_autofree char *shown = text_shorten(value->literal, SHOWN_CHARACTERS);
        error_set(build->error, ERR_DATA, "the value '%s' %s", shown, complaint);
        return NULL;
    }
    const char *sql =
        build_text(build,
                   "(CASE WHEN %s THEN error(concat('The value ''', \"left\"(CAST(%s AS VARCHAR), "
                   "%d), ''' ', %s)) ELSE %s END)",
                   loss, value->sql, SHOWN_CHARACTERS, quote(build, complaint), cast->sql);
    return expr_new(build, column->type, sql, EXPRS(value));
}

/* No column has a default other than NULL. */
static bool is_default(const Compiler *compiler, const json_t *node)
{
    const Piece *piece = scope_bare_name(node) ? compiler_piece(compiler, node) : NULL;
    return piece && token_is(piece->token, "default");
}

const Expr *assign_term(Compiler *compiler, const Scope *scope, const json_t *node,
                        const Column *column)
{
    if (is_default(compiler, node))
        return expr_null(&compiler->build, column->type);
    const Expr *value = term_compile(compiler, scope, node);
    value = value ? assign_value(&compiler->build, value, column) : NULL;
    return value ? value : compiler_locate(compiler, node);
}
