#include "sql/query/function/textual.h"

#include <string.h>

#include "sql/query/function/use.h"

#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535
#define STRING SIMPLE_TYPE(TYPE_STRING)

const Expr *textual_of_object(Build *build, const Expr *value)
{
    DataType type = value->type;
    if (type.kind == TYPE_BOOLEAN)
        return use_helper(build, HELPER_BOOLEAN_WORD, STRING, EXPRS(value));
    if (type.kind == TYPE_BINARY)
        return use_helper(build, HELPER_HEX_BYTES, STRING, EXPRS(value));
    const Expr *text = expr_cast(build, value, STRING);
    if (type.kind == TYPE_CHAR)
        return use_helper(build, HELPER_PADDED, STRING,
                          EXPRS(text, expr_digits(build, type.precision)));
    if (type.kind == TYPE_DECIMAL && type.scale)
        return use_helper(build, HELPER_TRIMMED_FRACTION, STRING, EXPRS(text));
    return text;
}

const Expr *textual_of_objects(Build *build, const Expr *array)
{
    DataType element = expr_member_type(build, array->type, 0);
    if (element.kind == TYPE_STRING)
        return array;
    const Expr *text = textual_of_object(build, expr_new(build, EXPR_EACH, element, NO_EXPRS));
    return use_helper(build, HELPER_MAP_EACH, expr_array_type(build, STRING), EXPRS(array, text));
}

const Expr *textual_keep_type(const Use *use)
{
    DataType given = use->call->arguments.at[0]->type;
    const Expr *result = use_as(use, STRING);
    return datatype_is_text(given) ? expr_cast(use->build, result, given) : result;
}

static DataType joined_type(Exprs parts)
{
    DataType type = {.kind = TYPE_CHAR};
    for (size_t i = 0; i < parts.count; i++) {
        DataType part = parts.at[i]->type;
        if (part.kind != TYPE_CHAR && part.kind != TYPE_VARCHAR)
            return STRING;
        type.kind = MIN(type.kind, part.kind);
        type.precision += part.precision;
    }
    int most = type.kind == TYPE_CHAR ? MAX_CHAR_LENGTH : MAX_VARCHAR_LENGTH;
    return type.precision <= most ? type : STRING;
}

const Expr *textual_concat(const Use *use)
{
    Exprs given = use->call->arguments;
    bool all_binary = true;
    for (size_t i = 0; i < given.count; i++)
        all_binary &= given.at[i]->type.kind == TYPE_BINARY;
    if (all_binary)
        return expr_new(use->build, EXPR_CONCAT, given.at[0]->type, given);
    const Expr **parts = build_new(use->build, const Expr *, given.count);
    for (size_t i = 0; i < given.count; i++)
        parts[i] = expr_cast(use->build, given.at[i], STRING);
    return expr_new(use->build, EXPR_CONCAT, joined_type(given), (Exprs){parts, given.count});
}

const Expr *textual_concat_ws(const Use *use)
{
    Build *build = use->build;
    const Expr **parts = build_new(build, const Expr *, use->count);
    for (size_t i = 0; i < use->count; i++) {
        const Expr *part = use->at[i];
        if (part->type.kind == TYPE_ARRAY &&
            expr_member_type(build, part->type, 0).kind == TYPE_CHAR)
            part = textual_of_objects(build, part);
        if (!part)
            return NULL;
        if (part->type.kind == TYPE_ARRAY)
            part = use_helper(
                build, HELPER_JOIN, STRING,
                EXPRS(expr_cast(build, part, expr_array_type(build, STRING)), use->at[0]));
        else if (datatype_is_nested(part->type))
            return use_refuse(use, ERR_INVALID, "is not supported on a map or a struct");
        if (!(parts[i] = expr_cast(build, part, STRING)))
            return NULL;
    }
    return use_with(use, STRING, (Exprs){parts, use->count});
}

const Expr *textual_format_number(const Use *use)
{
    const char *pattern = use_literal(use, 1);
    if (!pattern ||
        !g_regex_match_simple("^(?!$)[#,]*[0,]*(?<!,)(\\.(?=.)0*#*)?\\z", pattern, 0, 0))
        return use_refuse(use, ERR_UNSUPPORTED,
                          "supports only a literal pattern of #, 0, commas and a point");
    if (!datatype_is_number(use->at[0]->type) && use->at[0]->kind != EXPR_NULL)
        return use_refuse(use, ERR_INVALID, "takes a number");
    int least_whole = 0, least_places = 0, places = 0, group = -1;
    const char *at = pattern;
    for (; *at && *at != '.'; at++) {
        least_whole += *at == '0';
        group = *at == ',' ? 0 : group + (group >= 0);
    }
    for (const char *place = at + (*at == '.'); *place; place++, places++)
        least_places += *place == '0';
    /* Java reads #.## as 0.##, and .## as .0#. */
    if (*at && !strchr(pattern, '0'))
        *(at > pattern ? &least_whole : &least_places) = 1;
    const Expr *rounded = function_call(
        use->build,
        &(Call){.name = use->call->name, .arguments = EXPRS(use->at[0], use_integer(use, places))});
    Build *build = use->build;
    return use_with(use, STRING,
                    EXPRS(rounded, expr_digits(build, least_whole),
                          expr_digits(build, least_places), expr_digits(build, group)));
}

static const Expr *digits_or(Build *build, const char *digits, const char *otherwise)
{
    return expr_with_text(build, EXPR_DIGITS, *digits ? digits : otherwise,
                          SIMPLE_TYPE(TYPE_BIGINT), NO_EXPRS);
}

/* One conversion of Java's Formatter. `form` is its flags, width, precision and letter. */
static const Expr *format_value(const Use *use, const GMatchInfo *form, const Expr *value)
{
    Build *build = use->build;
    g_autofree char *flags = g_match_info_fetch(form, 1);
    g_autofree char *width = g_match_info_fetch(form, 2);
    g_autofree char *precision = g_match_info_fetch(form, 3);
    g_autofree char *letter = g_match_info_fetch(form, 4);
    TypeKind kind = value->type.kind;
    const char *places = precision + (*precision != '\0');
    Helper helper = HELPER_FORMAT_WHOLE;
    if (*letter == 's' && !datatype_is_nested(value->type) && strcmp(flags, "0") != 0) {
        value = textual_of_object(build, kind == TYPE_DECIMAL
                                             ? expr_cast(build, value, SIMPLE_TYPE(TYPE_DOUBLE))
                                             : value);
        helper = *places ? HELPER_FORMAT_CUT : HELPER_FORMAT_WHOLE;
    } else if (*letter == 'f' && datatype_is_number(value->type) &&
               !datatype_is_integer(value->type)) {
        value = expr_cast(build, value, SIMPLE_TYPE(TYPE_DOUBLE));
        helper = HELPER_FORMAT_FIXED;
    } else if (kind != TYPE_VOID &&
               (*letter != 'd' || !datatype_is_integer(value->type) || *places)) {
        return use_refuse(use, ERR_INVALID, "cannot write %s with %%%s",
                          expr_type_name(build, value->type), letter);
    }
    /* Whatever the letter, a precision cuts the word for NULL. */
    return use_helper(build, helper, STRING,
                      EXPRS(value, digits_or(build, places, "4"), digits_or(build, width, "0"),
                            use_string(use, flags), digits_or(build, places, "6")));
}

const Expr *textual_printf(const Use *use)
{
    const char *format = use_literal(use, 0);
    if (!format)
        return use_refuse(use, ERR_UNSUPPORTED, "needs a literal format");
    g_autoptr(GRegex) piece =
        g_regex_new("%([-0]?)([1-9][0-9]{0,3})?(\\.[0-9]{1,2})?([sdf])|%.?|[^%]+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(parts, (void *)use_string(use, ""));
    size_t next = 1;
    for (g_regex_match(piece, format, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        const Expr *part = NULL;
        if (*text != '%')
            part = use_string(use, text);
        else if (text[1] == '%' || text[1] == 'n')
            part = use_string(use, text[1] == '%' ? "%" : "\n");
        else if (g_match_info_get_match_count(match) == 1)
            use_refuse(use, ERR_UNSUPPORTED, "is not supported with the format %s", text);
        else if (next == use->count)
            use_refuse(use, ERR_INVALID, "has no argument for %s", text);
        else
            part = format_value(use, match, use->at[next++]);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, (void *)part);
    }
    return expr_new(use->build, EXPR_CONCAT, STRING,
                    (Exprs){(const Expr *const *)parts->pdata, parts->len});
}

const Expr *textual_hash(const Use *use)
{
    const Expr **parts = build_new(use->build, const Expr *, use->count);
    for (size_t i = 0; i < use->count; i++) {
        DataType type = use->at[i]->type;
        bool has_code = datatype_is_integer(type) || datatype_is_text(type) ||
                        type.kind == TYPE_VOID || type.kind == TYPE_BOOLEAN ||
                        type.kind == TYPE_DOUBLE || type.kind == TYPE_DATE;
        if (!has_code)
            return use_refuse(use, ERR_UNSUPPORTED, "is not supported on %s",
                              expr_type_name(use->build, type));
        parts[i] =
            use_helper(use->build, HELPER_HASH_CODE, SIMPLE_TYPE(TYPE_INT), EXPRS(use->at[i]));
        if (!parts[i])
            return NULL;
    }
    return use_with(use, SIMPLE_TYPE(TYPE_INT), (Exprs){parts, use->count});
}

const Expr *textual_uuid(const Use *use)
{
    return expr_volatile(use->build, EXPR_UUID, STRING);
}

const Expr *textual_session_fact(const Use *use)
{
    const SessionFacts *facts = &use->build->facts;
    return use_string(use,
                      g_str_has_suffix(use->call->name, "user") ? facts->user : facts->database);
}
