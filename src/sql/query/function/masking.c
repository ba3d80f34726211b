#include "sql/query/function/masking.h"

#include <string.h>

#include "sql/query/expr/type.h"
#include "sql/query/function/use.h"

#define INT SIMPLE_TYPE(TYPE_INT)
#define KEEP (-1)
#define USUAL_COUNT 4
#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535

/* What follows the value and any count. */
enum { CAPITAL, SMALL_LETTER, DIGIT, OTHER, NUMBER, DAY, MONTH, YEAR, MASK_COUNT };

static const int usual_masks[MASK_COUNT] = {'X', 'x', 'n', KEEP, 1, 1, 0, 0};

/* An argument as an INT, which is the code of its first character if it stands for one. */
static const Expr *option_at(const Use *use, size_t index, int usual, bool is_character)
{
    if (index >= use->count)
        return use_integer(use, usual);
    const Expr *given = use->at[index];
    if (!datatype_is_integer(given->type) && !datatype_is_text(given->type) &&
        given->type.kind != TYPE_VOID)
        return use_refuse(use, ERR_INVALID, "takes only integers and text after its value");
    const Expr *code = is_character && datatype_is_text(given->type)
                           ? use_helper(use->build, HELPER_FIRST_CODE, INT, EXPRS(given))
                           : expr_cast(use->build, given, INT);
    return use_helper(use->build, HELPER_OR_ELSE, INT, EXPRS(code, use_integer(use, usual)));
}

static const Expr *flag(const Use *use, bool value)
{
    return expr_literal(use->build, SIMPLE_TYPE(TYPE_BOOLEAN), value ? "TRUE" : "FALSE");
}

/* Hive gives the longest CHAR or VARCHAR. */
static const Expr *as_text_like(Build *build, const Expr *text, DataType given)
{
    if (given.precision)
        given.precision = given.kind == TYPE_CHAR ? MAX_CHAR_LENGTH : MAX_VARCHAR_LENGTH;
    return expr_cast(build, text, given);
}

static const Expr *null_of(Build *build, const Expr *value)
{
    return use_helper(build, HELPER_NULL_OF, value->type, EXPRS(value));
}

const Expr *masking_mask(const Use *use)
{
    Build *build = use->build;
    const char *name = use->call->name;
    const Expr *value = use->at[0], *masks[MASK_COUNT];
    bool counts = strcmp(name, "mask") != 0;
    for (size_t i = 0; i < MASK_COUNT; i++)
        if (!(masks[i] = option_at(use, 1 + counts + i, usual_masks[i], i <= OTHER)))
            return NULL;
    /* To mask all is to show none. */
    const Expr *count = counts ? option_at(use, 1, USUAL_COUNT, false) : use_integer(use, 0);
    const Expr *from_end = flag(use, strstr(name, "last"));
    const Expr *shows = flag(use, !counts || strstr(name, "show"));
    if (datatype_is_text(value->type))
        return as_text_like(
            build,
            use_helper(build, HELPER_MASK_TEXT, SIMPLE_TYPE(TYPE_STRING),
                       EXPRS(expr_pad(build, value), count, from_end, shows, masks[CAPITAL],
                             masks[SMALL_LETTER], masks[DIGIT], masks[OTHER])),
            value->type);
    if (datatype_is_integer(value->type))
        return expr_cast(build,
                         use_helper(build, HELPER_MASK_INTEGER, SIMPLE_TYPE(TYPE_BIGINT),
                                    EXPRS(value, count, from_end, shows, masks[NUMBER])),
                         value->type);
    return value->type.kind == TYPE_DATE
               ? use_helper(build, HELPER_MASK_DATE, value->type,
                            EXPRS(value, masks[DAY], masks[MONTH], masks[YEAR]))
               : null_of(build, value);
}

const Expr *masking_mask_hash(const Use *use)
{
    Build *build = use->build;
    const Expr *value = use->at[0];
    if (!datatype_is_text(value->type))
        return null_of(build, value);
    const Expr *bits = use_integer(use, build->facts.manner.long_mask_hashes ? 512 : 256);
    const Expr *bytes = expr_cast(build, value, SIMPLE_TYPE(TYPE_BINARY));
    return as_text_like(build, use_with(use, SIMPLE_TYPE(TYPE_STRING), EXPRS(bytes, bits)),
                        value->type);
}

static const Expr *combine_codes(const Use *use, Helper helper)
{
    Build *build = use->build;
    const Expr **codes = build_new(build, const Expr *, use->count + 1);
    for (size_t i = 0; i < use->count; i++) {
        DataType type = use->at[i]->type;
        const char *spelling = expr_type_name(build, type);
        if (datatype_is_interval(type) ||
            (helper == HELPER_MURMUR_CODE &&
             (datatype_is_nested(type) || type.kind == TYPE_TIMESTAMP)))
            return use_refuse(use, ERR_UNSUPPORTED, "is not supported on %s", spelling);
        if (!(codes[i] =
                  use_helper(build, helper, INT, EXPRS(use->at[i], use_string(use, spelling)))))
            return NULL;
    }
    return use_with(use, INT, (Exprs){codes, use->count});
}

const Expr *masking_hash(const Use *use)
{
    return combine_codes(use, HELPER_HASH_CODE);
}

const Expr *masking_murmur_hash(const Use *use)
{
    return combine_codes(use, HELPER_MURMUR_CODE);
}
