#include "sql/query/function/matching.h"

#include <string.h>

#include "sql/query/function/java/regex.h"
#include "sql/query/function/use.h"

const Expr *matching_checked(const Use *use)
{
    const char *pattern = use_literal(use, 1);
    g_autoptr(GRegex) regex =
        pattern ? java_regex_compile(pattern, strlen(pattern), use->build->error) : NULL;
    return regex || !pattern ? use_plainly(use) : NULL;
}

const Expr *matching_str_to_map(const Use *use)
{
    Build *build = use->build;
    const Expr *pairs =
        use_helper(build, HELPER_PAIRS, expr_array_type(build, SIMPLE_TYPE(TYPE_STRING)),
                   EXPRS(use->at[0], use->count > 1 ? use->at[1] : use_string(use, ","),
                         use->count > 2 ? use->at[2] : use_string(use, ":")));
    return use_with(use, use_result(use), EXPRS(pairs));
}
