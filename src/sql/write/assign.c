#include "sql/write/assign.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/bind/term.h"
#include "sql/query/function/call.h"
#include "sql/write/constraints.h"
#include "table/declaration.h"

#define NULL_TEXT_PROPERTY "serialization.null.format"
#define SHOWN_CHARACTERS 60
#define ADVICE "Use CAST to store what it gives."
#define SETTING_ADVICE ADVICE " SET " STRICT_INSERT_SETTING "=false does that for all values."

static const Expr *loss_of(Build *build, const Expr *value, DataType type);

static const Expr *loss_in_array(Build *build, const Expr *array, DataType from, DataType to)
{
    const Expr *each = expr_variable(build, from);
    return expr_new(build, EXPR_ANY_ELEMENT, SIMPLE_TYPE(TYPE_BOOLEAN),
                    EXPRS(array, each, loss_of(build, each, to)));
}

static const Expr *loss_in_members(Build *build, const Expr *value, DataType type)
{
    g_autoptr(GPtrArray) sources = datatype_members(value->type);
    const Expr *any = NULL;
    for (guint i = 0; i < sources->len; i++) {
        DataType from = expr_member_type(build, value->type, i);
        DataType to = expr_member_type(build, type, i);
        const Expr *loss = NULL;
        if (type.kind == TYPE_STRUCT) {
            const char *name = ((Column *)sources->pdata[i])->name;
            loss = loss_of(build, expr_field(build, value, name), to);
        } else if (type.kind == TYPE_MAP) {
            const Expr *part = expr_with_text(build, EXPR_MAP_PART, i ? "values" : "keys",
                                              expr_array_type(build, from), EXPRS(value));
            loss = loss_in_array(build, part, from, to);
        } else {
            loss = loss_in_array(build, value, from, to);
        }
        if (loss)
            any = any ? expr_connect(build, "OR", EXPRS(any, loss)) : loss;
    }
    return any;
}

static bool can_lose_number(DataType from, DataType to)
{
    if (datatype_is_real(to))
        return to.kind == TYPE_FLOAT && from.kind == TYPE_DOUBLE;
    bool widens = datatype_is_integer(to) && datatype_is_integer(from) && from.kind < to.kind;
    return from.kind != TYPE_BOOLEAN && !widens;
}

/* A cast takes any unknown word for true, and any unreadable time of day for midnight. */
static bool can_lose_text(const Expr *value, const Expr *cast)
{
    bool is_suspect = cast->type.kind == TYPE_BOOLEAN || cast->type.kind == TYPE_TIMESTAMP;
    return !cast->literal || (is_suspect && g_ascii_strcasecmp(cast->literal, value->literal) != 0);
}

/* The condition that the cast loses this value, or NULL if it never does. The cast is valid. */
static const Expr *loss_of(Build *build, const Expr *value, DataType type)
{
    const Expr *cast = expr_cast(build, value, type);
    if (!cast || cast == value || value->kind == EXPR_NULL || value->type.kind == TYPE_VOID)
        return NULL;
    if (datatype_is_nested(type))
        return loss_in_members(build, value, type);
    /* A CHAR or a VARCHAR is meant to cut what is too long. */
    if (datatype_is_text(type) || type.kind == TYPE_BINARY)
        return NULL;
    bool can_lose = datatype_is_text(value->type) ? can_lose_text(value, cast)
                                                  : datatype_is_number(type) && !cast->literal &&
                                                        can_lose_number(value->type, type);
    return can_lose ? expr_new(build, EXPR_IS_LOST, SIMPLE_TYPE(TYPE_BOOLEAN), EXPRS(value, cast))
                    : NULL;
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

static const Expr *cast_for(Build *build, const Expr *value, const Column *column)
{
    const Expr *cast = expr_cast(build, value, column->type);
    if (cast && check_field_order(value->type, column->type, build->error))
        return cast;
    g_prefix_error(build->error, "the column %s cannot take this value: ", column->name);
    return NULL;
}

static const Expr *cast_without_loss(Build *build, const Expr *value, const Column *column,
                                     const char *advice)
{
    const Expr *cast = cast_for(build, value, column);
    const Expr *loss = cast ? loss_of(build, value, column->type) : NULL;
    if (!loss)
        return cast;
    const char *complaint = build_text(build, "does not fit the column %s, which is %s. %s",
                                       column->name, expr_type_name(build, column->type), advice);
    if (value->literal && cast->kind == EXPR_NULL) {
        if (!value->literal[strspn(value->literal, " ")])
            return cast;
        g_autofree char *shown = text_shorten(value->literal, SHOWN_CHARACTERS);
        error_set(build->error, ERR_DATA, "the value '%s' %s", shown, complaint);
        return NULL;
    }
    return expr_with_text(
        build, EXPR_CHECKED, G_STRINGIFY(SHOWN_CHARACTERS), column->type,
        EXPRS(value, loss, expr_literal(build, SIMPLE_TYPE(TYPE_STRING), complaint), cast));
}

const Expr *assign_value(Build *build, const Expr *value, const Column *column)
{
    return cast_without_loss(build, value, column, ADVICE);
}

/* The text that Hive would write as it is, and then read as NULL. NULL if none was declared. */
static const char *null_text(const Table *table)
{
    if (table->format != FORMAT_ICEBERG || declaration_serde(table) != &formats[FORMAT_TEXT])
        return NULL;
    const char *text = json_text_of(table->properties, NULL_TEXT_PROPERTY);
    return text ? text : json_text_of(table->serde_properties, NULL_TEXT_PROPERTY);
}

const Expr *assign_cell(Write *write, const Expr *value, const Column *column)
{
    Build *build = &write->binder->build;
    value = write->obeys_settings && build->facts.manner.lax_inserts
                ? cast_for(build, value, column)
                : cast_without_loss(build, value, column,
                                    write->obeys_settings ? SETTING_ADVICE : ADVICE);
    const char *text = datatype_is_text(column->type) ? null_text(write->table) : NULL;
    if (!value || !text)
        return value;
    const GPtrArray *keys = target_keys(write);
    if (!keys ||
        g_ptr_array_find_with_equal_func((GPtrArray *)keys, column->name, g_str_equal, NULL))
        return keys ? value : NULL;
    const Expr *spelled = expr_string(build, text, strlen(text));
    value =
        function_call_as_hive(build, &(Call){.name = "nullif", .arguments = EXPRS(value, spelled)});
    return value ? expr_cast(build, value, column->type) : NULL;
}

static bool is_default(const Binder *binder, const json_t *node)
{
    const Piece *piece = scope_bare_name(node) ? binder_piece(binder, node) : NULL;
    return piece && token_is(piece->token, "default");
}

const Expr *assign_term(Write *write, const Scope *scope, const json_t *node, const Column *column)
{
    Binder *binder = write->binder;
    if (is_default(binder, node))
        return constraints_default(write, column);
    const Expr *value = term_bind(binder, scope, node);
    value = value ? assign_cell(write, value, column) : NULL;
    return value ? value : binder_locate(binder, node);
}
