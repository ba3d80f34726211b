#include "sql/query/function/choice.h"

#include "sql/query/function/use.h"

const Expr *choice_if(const Use *use)
{
    return expr_case(use->build, USE_ARGUMENTS(use));
}

const Expr *choice_nullif(const Use *use)
{
    Build *build = use->build;
    const Expr *value = use->at[0];
    if (value->is_volatile)
        return use_helper(build, HELPER_NULL_IF_EQUAL, value->type,
                          EXPRS(value, expr_cast(build, use->at[1], value->type)));
    return use_with(use, value->type, EXPRS(value, expr_binary(build, "=", value, use->at[1])));
}

const Expr *choice_decode(const Use *use)
{
    if (use->at[0]->is_volatile)
        return use_refuse_random(use);
    const Expr **branches = build_new(use->build, const Expr *, use->count);
    for (size_t i = 1; i < use->count; i++) {
        bool is_key = i % 2 && i + 1 < use->count;
        branches[i - 1] =
            is_key ? expr_binary(use->build, "<=>", use->at[0], use->at[i]) : use->at[i];
        if (!branches[i - 1])
            return NULL;
    }
    return expr_case(use->build, (Exprs){branches, use->count - 1});
}

/* To Hive, a DATE and a number have only text in common. */
static Use with_dates_beside_numbers_as_text(const Use *use)
{
    bool has_date = false, has_number = false;
    for (size_t i = 0; i < use->count; i++) {
        has_date |= use->at[i]->type.kind == TYPE_DATE;
        has_number |= datatype_is_number(use->at[i]->type);
    }
    Use converted = *use;
    if (!has_date || !has_number || use->build->facts.manner.dialect != DIALECT_HIVE)
        return converted;
    const Expr **texts = build_new(use->build, const Expr *, use->count);
    for (size_t i = 0; i < use->count; i++)
        texts[i] = expr_cast(use->build, use->at[i], SIMPLE_TYPE(TYPE_STRING));
    converted.at = texts;
    return converted;
}

const Expr *choice_extreme(const Use *use)
{
    Use converted = with_dates_beside_numbers_as_text(use);
    Exprs values;
    if (!use_unite(&converted, MEET_IN_COMPARISON, 0, 1, &values))
        return NULL;
    return use_with(use, values.at[0]->type, values);
}

/* Hive converts nothing here: a value of another type, even VARCHAR beside STRING, never matches.
 */
const Expr *choice_field(const Use *use)
{
    const Expr **alike = build_new(use->build, const Expr *, use->count);
    for (size_t i = 0; i < use->count; i++)
        alike[i] =
            use->at[i]->type.kind == use->at[0]->type.kind
                ? use->at[i]
                : use_helper(use->build, HELPER_NULL_OF, use->at[0]->type, EXPRS(use->at[i]));
    Use narrowed = *use;
    narrowed.at = alike;
    Exprs values;
    if (!use_unite(&narrowed, MEET_IN_COMPARISON, 0, 1, &values))
        return NULL;
    const Expr *choices =
        use_helper(use->build, HELPER_ARRAY, expr_array_type(use->build, values.at[0]->type),
                   (Exprs){values.at + 1, values.count - 1});
    return use_with(use, use_result(use), EXPRS(values.at[0], choices));
}

const Expr *choice_assert_true(const Use *use)
{
    return use_as(use, SIMPLE_TYPE(TYPE_VOID));
}
