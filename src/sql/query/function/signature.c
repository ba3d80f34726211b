#include "sql/query/function/signature.h"

#include <string.h>

#define MAX_PARAMETERS 8

#define KIND(name) (1U << TYPE_##name)
#define SMALL_INTEGERS (KIND(TINYINT) | KIND(SMALLINT) | KIND(INT))
#define INTEGERS (SMALL_INTEGERS | KIND(BIGINT))
#define TEXTS (KIND(STRING) | KIND(VARCHAR) | KIND(CHAR))
#define NESTED (KIND(ARRAY) | KIND(MAP) | KIND(STRUCT))
#define AS_IT_IS TYPE_COUNT

typedef struct {
    const char *name;
    TypeKind kind;
    unsigned fits[3]; /* the kinds of argument at each distance */
} Family;

static const Family families[] = {
    {"boolean", TYPE_BOOLEAN, {KIND(BOOLEAN)}},
    {"int", TYPE_INT, {SMALL_INTEGERS, KIND(BIGINT), TEXTS}},
    {"bigint", TYPE_BIGINT, {INTEGERS, 0, TEXTS}},
    {"double", TYPE_DOUBLE, {KIND(FLOAT) | KIND(DOUBLE), INTEGERS | KIND(DECIMAL) | TEXTS}},
    {"string", TYPE_STRING, {TEXTS, 0, ~NESTED}},
    {"text", TYPE_STRING, {TEXTS}},
    {"binary", TYPE_BINARY, {KIND(BINARY), TEXTS}},
    {"date", TYPE_DATE, {KIND(DATE), KIND(TIMESTAMP) | TEXTS}},
    {"timestamp", TYPE_TIMESTAMP, {KIND(TIMESTAMP), KIND(DATE) | TEXTS}},
    {"interval_year_month", TYPE_INTERVAL_YEAR_MONTH, {KIND(INTERVAL_YEAR_MONTH)}},
    {"interval_day_time", TYPE_INTERVAL_DAY_TIME, {KIND(INTERVAL_DAY_TIME)}},
    {"integer", AS_IT_IS, {INTEGERS}},
    {"decimal", AS_IT_IS, {KIND(DECIMAL)}},
    {"primitive", AS_IT_IS, {~NESTED}},
    {"array", AS_IT_IS, {KIND(ARRAY)}},
    {"map", AS_IT_IS, {KIND(MAP)}},
    {"void", AS_IT_IS, {KIND(VOID)}},
    {"any", AS_IT_IS, {~0U}},
    {"T", AS_IT_IS, {~0U}},
};

typedef struct {
    const Family *family;
    const char *fallback; /* not terminated */
    int fallback_length;
    bool optional;
} Parameter;

typedef struct {
    Parameter at[MAX_PARAMETERS];
    size_t count, required;
    bool repeats;
} Signature;

static const Family *find_family(const char *name, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (strncmp(families[i].name, name, length) == 0 && !families[i].name[length])
            return &families[i];
    g_error("no parameter is spelled %s", name);
}

static Signature read_signature(const char *text)
{
    Signature signature = {.repeats = g_str_has_suffix(text, "...")};
    while (*text) {
        size_t word = strcspn(text, "=?.,"), length = strcspn(text, ",");
        Parameter *parameter = &signature.at[signature.count++];
        parameter->family = find_family(text, word);
        parameter->optional = text[word] == '=' || text[word] == '?';
        if (text[word] == '=') {
            parameter->fallback = text + word + 1;
            parameter->fallback_length = (int)(length - word - 1);
        }
        signature.required += !parameter->optional;
        text += length + strspn(text + length, ", ");
    }
    return signature;
}

static const Family *family_at(const Signature *signature, size_t index)
{
    return signature->at[MIN(index, signature->count - 1)].family;
}

static int distance_from(const Family *family, const Expr *argument)
{
    TypeKind kind = argument->type.kind;
    /* Such a string was meant for a form of the function that is not here, and not as a NULL. */
    if (datatype_is_integer(SIMPLE_TYPE(family->kind)) && argument->literal &&
        !g_ascii_string_to_signed(argument->literal, 10, G_MININT64, G_MAXINT64, NULL, NULL))
        return SIGNATURE_MISFIT;
    /* A NULL takes whatever type is asked for, but a family names none. */
    if (kind == TYPE_VOID && family->kind != AS_IT_IS)
        return 0;
    for (int distance = 0; distance < (int)G_N_ELEMENTS(family->fits); distance++)
        if (family->fits[distance] & (1U << kind))
            return distance;
    return SIGNATURE_MISFIT;
}

int signature_distance(const char *parameters, Exprs arguments)
{
    Signature signature = read_signature(parameters);
    if (arguments.count < signature.required ||
        (arguments.count > signature.count && !signature.repeats))
        return SIGNATURE_MISFIT;
    int sum = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        int distance = distance_from(family_at(&signature, i), arguments.at[i]);
        if (distance == SIGNATURE_MISFIT)
            return distance;
        sum += distance;
    }
    return sum;
}

static const Expr *convert(Build *build, const Expr *value, TypeKind kind)
{
    if (kind == AS_IT_IS || kind == value->type.kind)
        return value;
    /* Hive has no such conversion, so one that would lose digits fails rather than wraps. */
    if (kind == TYPE_INT && value->type.kind == TYPE_BIGINT)
        return expr_new(build, EXPR_EXACT_CAST, SIMPLE_TYPE(kind), EXPRS(value));
    /* Only CAST keeps the padding. */
    if (kind == TYPE_BINARY && value->type.kind == TYPE_CHAR)
        value = expr_cast(build, value, SIMPLE_TYPE(TYPE_STRING));
    return expr_cast(build, value, SIMPLE_TYPE(kind));
}

static bool is_generic(const Family *family)
{
    return strcmp(family->name, "T") == 0;
}

static bool find_common_type(const Use *use, const Signature *signature, DataType *common)
{
    Exprs given = use->call->arguments;
    const Expr **generic = build_new(use->build, const Expr *, given.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < given.count; i++)
        if (is_generic(family_at(signature, i)))
            generic[count++] = given.at[i];
    return !count || expr_common_type(use->build, MEET_IN_RESULT, (Exprs){generic, count}, common);
}

bool signature_bind(Use *use)
{
    Build *build = use->build;
    Exprs given = use->call->arguments;
    Signature signature = read_signature(use->function->parameters);
    DataType common = SIMPLE_TYPE(TYPE_VOID);
    if (!find_common_type(use, &signature, &common))
        return false;

    const Expr **at = build_new(build, const Expr *, given.count + MAX_PARAMETERS);
    size_t count = 0;
    for (; count < given.count; count++) {
        const Family *family = family_at(&signature, count);
        at[count] = is_generic(family) ? expr_cast(build, given.at[count], common)
                                       : convert(build, given.at[count], family->kind);
        if (!at[count])
            return false;
    }
    for (; count < signature.count && signature.at[count].fallback; count++) {
        const Parameter *parameter = &signature.at[count];
        at[count] = expr_literal(
            build, SIMPLE_TYPE(parameter->family->kind),
            build_text(build, "%.*s", parameter->fallback_length, parameter->fallback));
    }
    use->at = at;
    use->count = count;
    return true;
}

char *signature_format(const char *parameters)
{
    Signature signature = read_signature(parameters);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < signature.count; i++) {
        const Parameter *parameter = &signature.at[i];
        g_string_append_printf(text, "%s%s%s", parameter->optional ? "[" : "", i ? ", " : "",
                               parameter->family->name);
        if (parameter->fallback)
            g_string_append_printf(text,
                                   parameter->family->kind == TYPE_STRING ? " = '%.*s'" : " = %.*s",
                                   parameter->fallback_length, parameter->fallback);
    }
    if (signature.repeats)
        g_string_append(text, ", ...");
    for (size_t i = signature.required; i < signature.count; i++)
        g_string_append_c(text, ']');
    return g_string_free(text, false);
}
