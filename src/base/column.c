#include "base/column.h"

#include <string.h>

#include "base/error.h"

static const struct {
    const char *name;
    const char *synonyms[2];
    int max_precision; /* 0 if the type takes no parameter */
} kinds[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {"boolean", {NULL}, 0},
    [TYPE_TINYINT] = {"tinyint", {NULL}, 0},
    [TYPE_SMALLINT] = {"smallint", {NULL}, 0},
    [TYPE_INT] = {"int", {"integer"}, 0},
    [TYPE_BIGINT] = {"bigint", {"long"}, 0},
    [TYPE_FLOAT] = {"float", {"real"}, 0},
    [TYPE_DOUBLE] = {"double", {"double precision"}, 0},
    [TYPE_DECIMAL] = {"decimal", {"numeric", "dec"}, DECIMAL_MAX_PRECISION},
    [TYPE_STRING] = {"string", {NULL}, 0},
    [TYPE_VARCHAR] = {"varchar", {NULL}, 65535},
    [TYPE_CHAR] = {"char", {NULL}, 255},
    [TYPE_BINARY] = {"binary", {NULL}, 0},
    [TYPE_DATE] = {"date", {NULL}, 0},
    [TYPE_TIMESTAMP] = {"timestamp", {NULL}, 0},
    [TYPE_ARRAY] = {"array", {NULL}, 0},
    [TYPE_MAP] = {"map", {NULL}, 0},
    [TYPE_STRUCT] = {"struct", {NULL}, 0},
    [TYPE_VOID] = {"void", {NULL}, 0},
    [TYPE_INTERVAL_YEAR_MONTH] = {"interval_year_month", {NULL}, 0},
    [TYPE_INTERVAL_DAY_TIME] = {"interval_day_time", {NULL}, 0},
};

static bool parse_bounded(const char *text, int min, int max, int *value)
{
    gint64 number = 0;
    bool valid = g_ascii_string_to_signed(text, 10, min, max, &number, NULL);
    *value = (int)number;
    return valid;
}

/* `parameters` is what stands between the brackets, or NULL without any. */
static bool parse_parameters(const char *parameters, DataType *type)
{
    int max = kinds[type->kind].max_precision;
    if (!parameters) {
        type->precision = type->kind == TYPE_DECIMAL ? 10 : 0;
        return max == 0 || type->kind == TYPE_DECIMAL;
    }
    g_auto(GStrv) parts = g_strsplit(parameters, ",", 2);
    if (max == 0 || !parts[0] || !parse_bounded(parts[0], 1, max, &type->precision))
        return false;
    return !parts[1] || (type->kind == TYPE_DECIMAL &&
                         parse_bounded(parts[1], 0, type->precision, &type->scale));
}

static bool parse_primitive(const char *text, TypeKind end, DataType *type, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) parts = g_strsplit_set(lower, "()", 3);
    for (TypeKind kind = 0; parts[0] && kind < end; kind++) {
        if (datatype_is_nested((DataType){.kind = kind}))
            continue;
        if (strcmp(parts[0], kinds[kind].name) != 0 &&
            g_strcmp0(parts[0], kinds[kind].synonyms[0]) != 0 &&
            g_strcmp0(parts[0], kinds[kind].synonyms[1]) != 0)
            continue;
        *type = (DataType){.kind = kind};
        if (parse_parameters(parts[1], type))
            return true;
        error_set(error, ERR_INVALID, "Invalid type %s", text);
        return error_hint(error, "Only DECIMAL(1 to 38, scale), VARCHAR(1 to 65535) and "
                                 "CHAR(1 to 255) take parameters, and the last two need one.");
    }
    error_set(error, ERR_UNSUPPORTED, "The type %s is not supported", text);
    if (g_str_has_prefix(lower, "uniontype"))
        error_hint(error, "Use a STRUCT with a field for each type.");
    if (g_str_has_prefix(lower, "timestamp"))
        error_hint(error, "Use TIMESTAMP, with from_utc_timestamp and to_utc_timestamp.");
    return false;
}

bool datatype_is_integer(DataType type)
{
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_BIGINT;
}

bool datatype_is_real(DataType type)
{
    return type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
}

bool datatype_is_number(DataType type)
{
    return type.kind >= TYPE_TINYINT && type.kind <= TYPE_DECIMAL;
}

bool datatype_is_text(DataType type)
{
    return type.kind >= TYPE_STRING && type.kind <= TYPE_CHAR;
}

bool datatype_is_time(DataType type)
{
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

bool datatype_is_interval(DataType type)
{
    return type.kind == TYPE_INTERVAL_YEAR_MONTH || type.kind == TYPE_INTERVAL_DAY_TIME;
}

bool datatype_equal(DataType a, DataType b)
{
    if (a.kind != b.kind || a.precision != b.precision || a.scale != b.scale)
        return false;
    if (g_strcmp0(a.spelling, b.spelling) == 0)
        return true;
    g_autofree char *ours = datatype_format(a);
    g_autofree char *theirs = datatype_format(b);
    return strcmp(ours, theirs) == 0;
}

bool datatype_is_nested(DataType type)
{
    return type.kind >= TYPE_ARRAY && type.kind <= TYPE_STRUCT;
}

bool datatype_check_field_name(const char *name, GError **error)
{
    const char *end = name;
    while (g_ascii_isalnum(*end) || *end & 0x80 || *end == '_' || *end == ' ' || *end == '$')
        end++;
    return (*name && !*end) ||
           error_set(error, ERR_INVALID,
                     "Invalid field name '%s': it takes letters, digits, spaces, _ and $", name);
}

/* Cuts what stands in the outer <> at its own commas. NULL if the brackets do not match. */
static GStrv split_members(const char *text, int *max_depth)
{
    g_autoptr(GStrvBuilder) members = g_strv_builder_new();
    const char *start = strchr(text, '<') + 1;
    int depth = 1;
    bool in_parameters = false;
    for (const char *at = start; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        *max_depth = MAX(*max_depth, depth);
        in_parameters = *at == '(' || (in_parameters && *at != ')');
        if (depth == 0 || (depth == 1 && *at == ',' && !in_parameters)) {
            g_autofree char *member = g_strndup(start, (size_t)(at - start));
            g_strv_builder_add(members, member);
            start = at + 1;
        }
        if (depth == 0)
            return at[1] ? NULL : g_strv_builder_end(members);
    }
    return NULL;
}

static bool parse_type(const char *text, TypeKind end, DataType *type, GError **error);

/* `names` holds those of the struct's earlier fields, and is NULL for an array or a map. */
static bool add_member(GPtrArray *members, char *text, GHashTable *names, TypeKind end,
                       GError **error)
{
    char *colon = strchr(text, ':');
    if (names && !colon)
        return error_set(error, ERR_INVALID, "Invalid field %s: expected name:type", text);
    if (names) {
        *colon = '\0';
        if (!datatype_check_field_name(text, error))
            return false;
        if (!g_hash_table_add(names, text))
            return error_set(error, ERR_INVALID, "Duplicate field name: %s", text);
    }
    DataType type;
    if (!parse_type(names ? colon + 1 : text, end, &type, error))
        return false;
    columns_add(members, names ? text : "", type, NULL);
    return true;
}

static GPtrArray *parse_members(DataType type, TypeKind end, GError **error)
{
    int depth = 0;
    g_autofree char *lower = g_ascii_strdown(type.spelling, -1);
    g_auto(GStrv) texts = split_members(lower, &depth);
    if (depth > TYPE_MAX_DEPTH || strlen(lower) > TYPE_MAX_BYTES) {
        error_set(error, ERR_LIMIT, "A type nests at most %d deep and has at most %d bytes",
                  TYPE_MAX_DEPTH, TYPE_MAX_BYTES);
        return NULL;
    }
    g_autoptr(GPtrArray) members = columns_new();
    g_autoptr(GHashTable) names =
        type.kind == TYPE_STRUCT ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (char **text = texts; text && *text; text++)
        if (!add_member(members, *text, names, end, error))
            return NULL;
    bool valid = type.kind == TYPE_MAP
                     ? members->len == 2 && !datatype_is_nested(((Column *)members->pdata[0])->type)
                     : members->len == 1 || (names && members->len);
    if (valid)
        return g_steal_pointer(&members);
    error_set(error, ERR_INVALID, "Invalid type %s", type.spelling);
    error_hint(error, "Write ARRAY<type>, MAP<primitive type, type> or STRUCT<name:type, ...>.");
    return NULL;
}

/* Takes the kinds before `end`, and nested ones. */
static bool parse_type(const char *text, TypeKind end, DataType *type, GError **error)
{
    for (TypeKind kind = TYPE_ARRAY; kind <= TYPE_STRUCT; kind++) {
        size_t length = strlen(kinds[kind].name);
        if (g_ascii_strncasecmp(text, kinds[kind].name, length) == 0 && text[length] == '<') {
            *type = (DataType){.kind = kind, .spelling = text};
            g_autoptr(GPtrArray) members = parse_members(*type, end, error);
            return members != NULL;
        }
    }
    return parse_primitive(text, end, type, error);
}

bool datatype_parse(const char *text, DataType *type, GError **error)
{
    return parse_type(text, TYPE_VOID, type, error);
}

bool datatype_parse_result(const char *text, DataType *type, GError **error)
{
    return parse_type(text, TYPE_COUNT, type, error);
}

GPtrArray *datatype_members(DataType type)
{
    GPtrArray *members = type.spelling ? parse_members(type, TYPE_COUNT, NULL) : NULL;
    return members ? members : columns_new();
}

static char *format_nested(DataType type)
{
    GString *text = g_string_new(kinds[type.kind].name);
    g_autoptr(GPtrArray) members = datatype_members(type);
    for (guint i = 0; i < members->len; i++) {
        const Column *member = members->pdata[i];
        g_autofree char *member_type = datatype_format(member->type);
        g_string_append_printf(text, "%c%s%s%s", i ? ',' : '<', member->name,
                               *member->name ? ":" : "", member_type);
    }
    return g_string_free(g_string_append_c(text, '>'), FALSE);
}

char *datatype_format(DataType type)
{
    if (type.spelling)
        return format_nested(type);
    const char *name = kinds[type.kind].name;
    if (type.kind == TYPE_DECIMAL)
        return g_strdup_printf("%s(%d,%d)", name, type.precision, type.scale);
    if (kinds[type.kind].max_precision)
        return g_strdup_printf("%s(%d)", name, type.precision);
    return g_strdup(name);
}

static void column_free(void *data)
{
    Column *column = data;
    g_free(column->name);
    g_free((char *)column->type.spelling);
    g_free(column->comment);
    g_free(column);
}

GPtrArray *columns_new(void)
{
    return g_ptr_array_new_with_free_func(column_free);
}

void columns_add(GPtrArray *columns, const char *name, DataType type, const char *comment)
{
    Column *column = g_new(Column, 1);
    type.spelling = g_strdup(type.spelling);
    *column = (Column){g_strdup(name), type, g_strdup(comment)};
    g_ptr_array_add(columns, column);
}

GPtrArray *columns_copy(const GPtrArray *columns)
{
    GPtrArray *copy = columns_new();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        columns_add(copy, column->name, column->type, column->comment);
    }
    return copy;
}

json_t *columns_to_json(const GPtrArray *columns)
{
    json_t *list = json_array();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        json_array_append_new(list, json_pack("[siiis?]", column->name, column->type.kind,
                                              column->type.precision, column->type.scale,
                                              column->type.spelling));
    }
    return list;
}

GPtrArray *columns_from_json(const json_t *list)
{
    g_autoptr(GPtrArray) columns = columns_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = NULL;
        int kind = 0;
        DataType type = {0};
        if (json_unpack(json_array_get(list, i), "[siii]", &name, &kind, &type.precision,
                        &type.scale) != 0 ||
            kind < 0 || kind >= TYPE_COUNT)
            return NULL;
        type.kind = (TypeKind)kind;
        const char *spelling = json_string_value(json_array_get(json_array_get(list, i), 4));
        if (spelling && !datatype_parse_result(spelling, &type, NULL))
            return NULL;
        columns_add(columns, name, type, NULL);
    }
    return columns->len ? g_steal_pointer(&columns) : NULL;
}
