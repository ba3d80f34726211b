#include "sql/query/function/choice.h"
#include "sql/query/function/numeric.h"
#include "sql/query/function/row.h"
#include "sql/query/function/textual.h"
#include "sql/query/print/form/forms.h"

/* clang-format off */
const Function choice_rows[] = {
    {"if", "primitive, any, any", "T", "The second if the first is true, else the third.",
     BY(choice_if)},
    {"coalesce nvl", "T...", "T", "The first that is not NULL.", SQL("coalesce($*)")},
    {"ifnull isnull", "T, T", "T", LIKEWISE, SQL("coalesce($*)")},
    {"nvl2", "any, T, T", "T", "The second if the first is not NULL, else the third.",
     SQL("CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END")},
    {"nullif", "any, any", "same", "NULL if they are equal, else the first.",
     BY_SQL(choice_nullif, "CASE WHEN $2 THEN NULL ELSE $1 END")},
    {"zeroifnull", "integer", "same", "0 for NULL.", SQL("coalesce($1, 0)")},
    {"zeroifnull", "decimal", "same", LIKEWISE, SQL("coalesce($1, 0)")},
    {"zeroifnull", "double", "double", LIKEWISE, BY_SQL(numeric_keep_float, "coalesce($1, 0)")},
    {"nullifzero", "integer", "same", "NULL for 0.", SQL("CASE WHEN $1 <> 0 THEN $1 END")},
    {"nullifzero", "decimal", "same", LIKEWISE, SQL("CASE WHEN $1 <> 0 THEN $1 END")},
    {"nullifzero", "double", "double", LIKEWISE,
     BY_SQL(numeric_keep_float, "CASE WHEN $1 <> 0 THEN $1 END")},
    {"isnull nullvalue", "any", "boolean", "Whether it is NULL.", SQL("$1 IS NULL")},
    {"isnotnull nonnullvalue", "any", "boolean", "Whether it is not NULL.", SQL("$1 IS NOT NULL")},
    {"istrue", "boolean", "boolean", "Whether it is true.", SQL("coalesce($1, false)")},
    {"isfalse", "boolean", "boolean", "Whether it is false.", SQL("NOT coalesce($1, true)")},
    {"isnottrue", "boolean", "boolean", "Whether it is false or NULL.",
     SQL("NOT coalesce($1, false)")},
    {"isnotfalse", "boolean", "boolean", "Whether it is true or NULL.", SQL("coalesce($1, true)")},
    {"decode", "any, any, any...", "T",
     "After a value come pairs of a key and a result, and perhaps a default. NULL matches NULL.",
     BY(choice_decode)},
    {"greatest", "primitive, primitive...", "T", "The largest; NULL if any is NULL.",
     BY_FORM(choice_extreme, form_extreme, "list_sort([$*], 'DESC', 'NULLS FIRST')[1]")},
    {"least", "primitive, primitive...", "T", "The smallest; NULL if any is NULL.",
     BY_FORM(choice_extreme, form_extreme, "list_sort([$*], 'ASC', 'NULLS FIRST')[1]")},
    {"elt", "int, string...", "string", "The string at that position, from 1.",
     SQL("hive_elt($*)")},
    {"field", "primitive, primitive...", "int", "The position of the first among the rest, or 0. Only a value of its own type matches.",
     BY_SQL(choice_field,
            "CASE WHEN $1 IS NULL THEN 0 ELSE coalesce(list_position($2, $1), 0) END")},
    {"typeof", "any", "string", "The name of its type.", BY(textual_typeof)},
    {"assert_true", "boolean", "void", "NULL if it is true; otherwise the query fails.",
     BY_SQL(choice_assert_true,
            "CASE WHEN $1 THEN NULL ELSE error('ASSERT_TRUE(): assertion failed.') END")},
    {0},
};
/* clang-format on */
