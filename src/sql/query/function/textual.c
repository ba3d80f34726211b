#include "sql/query/function/textual.h"

#include <string.h>

#include "sql/query/function/use.h"

#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535
#define DIGIT_MARKS "#0,."
/* Without what else is special to DecimalFormat. */
#define AFFIX "[^#0-9,.;'\\x{a4}\\x{2030}]*"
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

static const Expr *lay_out(const Use *use, const Expr *number, const char *pattern)
{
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
    const Expr *rounded =
        function_call(use->build, &(Call){.name = use->call->name,
                                          .arguments = EXPRS(number, use_integer(use, places))});
    Build *build = use->build;
    return use_with(use, STRING,
                    EXPRS(rounded, expr_digits(build, least_whole),
                          expr_digits(build, least_places), expr_digits(build, group)));
}

const Expr *textual_format_number(const Use *use)
{
    Build *build = use->build;
    const char *pattern = use_literal(use, 1);
    if (!pattern ||
        !g_regex_match_simple("^(?!.*%.*%)" AFFIX
                              "(?=[#,.0])[#,]*[0,]*(?<!,)(\\.(?=[#0])0*#*)?(?!E)" AFFIX "\\z",
                              pattern, G_REGEX_DOTALL, 0))
        return use_refuse(
            use, ERR_UNSUPPORTED,
            "supports only a literal pattern of #, 0, commas and a point, between plain text");
    const Expr *number = use->at[0];
    if (!datatype_is_number(number->type) && number->kind != EXPR_NULL)
        return use_refuse(use, ERR_INVALID, "takes a number");
    if (strchr(pattern, '%'))
        number = expr_binary(build, "*",
                             datatype_is_real(number->type)
                                 ? expr_cast(build, number, SIMPLE_TYPE(TYPE_DOUBLE))
                                 : number,
                             expr_number(build, "100BD"));
    int start = (int)strcspn(pattern, DIGIT_MARKS),
        length = (int)strspn(pattern + start, DIGIT_MARKS);
    const Expr *text = lay_out(use, number, build_text(build, "%.*s", length, pattern + start));
    if (!start && !pattern[length])
        return text;
    return use_helper(build, HELPER_AFFIXED, STRING,
                      EXPRS(text, use_string(use, build_text(build, "%.*s", start, pattern)),
                            use_string(use, pattern + start + length)));
}

const Expr *textual_printf(const Use *use)
{
    Build *build = use->build;
    const Expr **operands = build_new(build, const Expr *, use->count + 1);
    char *kinds = build_new(build, char, use->count);
    for (size_t i = 1; i < use->count; i++) {
        const Expr *value = use->at[i];
        if (value->type.kind == TYPE_DECIMAL)
            value = expr_cast(build, value, SIMPLE_TYPE(TYPE_DOUBLE));
        kinds[i - 1] = (char)('A' + value->type.kind);
        operands[i + 1] = textual_of_object(build, value);
    }
    operands[0] = use->at[0];
    operands[1] = use_string(use, kinds);
    return use_with(use, STRING, (Exprs){operands, use->count + 1});
}

const Expr *textual_sentences(const Use *use)
{
    if (use->count > 1 && (!use_literal(use, 1) || !g_ascii_strcasecmp(use_literal(use, 1), "th")))
        return use_refuse(use, ERR_UNSUPPORTED, "needs a literal language, other than Thai");
    return use_plainly(use);
}

/* The row finds a double, which Java narrows through an int. */
const Expr *textual_xpath_number(const Use *use)
{
    return expr_cast(use->build, use_as(use, SIMPLE_TYPE(TYPE_DOUBLE)), use_result(use));
}

const Expr *textual_typeof(const Use *use)
{
    return use_string(use, expr_type_name(use->build, use->at[0]->type));
}

const Expr *textual_uuid(const Use *use)
{
    return expr_volatile(use->build, EXPR_UUID, STRING);
}

const Expr *textual_login(const Use *use)
{
    const char *proxy = use->build->facts.proxy;
    return proxy ? use_string(use, proxy) : textual_session_fact(use);
}

const Expr *textual_session_fact(const Use *use)
{
    const SessionFacts *facts = &use->build->facts;
    return use_string(use,
                      g_str_has_suffix(use->call->name, "user") ? facts->user : facts->database);
}
