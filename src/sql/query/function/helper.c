#include "sql/query/function/helper.h"

#include "sql/query/print/form/forms.h"

static const Function helpers[] = {
    [HELPER_ARRAY] = {.help = "An array of the values.", .sql = "[$*]"},
    [HELPER_STRUCT] = {.help = "A struct of the values.", .sql = "row($*)"},
    [HELPER_SPREAD] = {.help = "One row, with a column for each element of an array.",
                       .form = form_spread},
    [HELPER_NULL_OF] = {.help = "NULL, whatever the value.",
                        .sql = "CASE WHEN $1 IS NULL THEN NULL END"},
    [HELPER_NULL_IF_EQUAL] = {.help = "As nullif, for two values of one type.",
                              .sql = "CASE WHEN $1 = $2 THEN NULL ELSE $1 END"},
    [HELPER_CONTAINS_EQUAL] = {.help = "Whether any element of an array is = to the value.",
                               .form = form_contains_equal},
    [HELPER_MAP_EACH] = {.help = "The second, which reads EXPR_EACH, for each element of an array.",
                         .form = form_map_each},
    [HELPER_ENTRIES] = {.help = "A struct for each key of a map and its value.",
                        .sql = "list_transform(map_entries($1), lambda _e: row(_e.key, _e.value))"},
    [HELPER_PAIRS] = {.help = "The keys and values of str_to_map, in one array.",
                      .sql = "coalesce(hive_pairs($1, coalesce($2, ','), coalesce($3, ':')), [])"},
    [HELPER_JOIN] = {.help = "The strings of an array, with a separator, and null for NULL.",
                     .sql = "hive_join($1, $2, 'null')"},
    [HELPER_LIKE_ESCAPED] = {.help = "a LIKE b ESCAPE c.", .sql = "like_escape($1, $2, $3)"},
    [HELPER_ILIKE_ESCAPED] = {.help = "The same in any case.", .sql = "ilike_escape($1, $2, $3)"},
    [HELPER_BOOLEAN_WORD] = {.help = "true or false, in lower case.", .sql = "$1"},
    [HELPER_HEX_BYTES] = {.help = "Each byte in hexadecimal, with spaces between.",
                          .sql = "rtrim(regexp_replace(lower(hex($1)), '..', '\\0 ', 'g'))"},
    [HELPER_PADDED] = {.help = "A string, filled with spaces to a length.",
                       .sql = "rpad($1, $2, ' ')"},
    [HELPER_TRIMMED_FRACTION] = {.help = "A decimal's text, without the zeros at its end.",
                                 .sql = "rtrim(rtrim($1, '0'), '.')"},
    [HELPER_AFFIXED] = {.help = "A number's text between two others, with its sign first.",
                        .sql =
                            "CASE WHEN $1 IN ('NaN', chr(65533)) THEN $1 WHEN starts_with($1, '-') "
                            "THEN '-' || $2 || substr($1, 2) || $3 ELSE $2 || $1 || $3 END"},
    [HELPER_HASH_CODE] = {.help = "Java's hash code of Hive's object, whose type the second names.",
                          .sql = "hive_hash_code($1, $2)"},
    [HELPER_MURMUR_CODE] = {.help = "Hive's MurmurHash3 of a primitive value.",
                            .sql = "hive_murmur_code($1)"},
    [HELPER_FIRST_CODE] = {.help = "The code of the first character, or NULL.",
                           .sql = "nullif(unicode($1), -1)"},
    [HELPER_OR_ELSE] = {.help = "The first, or the second for NULL.", .sql = "coalesce($1, $2)"},
    [HELPER_NUMBER_OR_ZERO] =
        {.help = "Text as a double, or 0 if it is no number.",
         .sql = "CASE WHEN $1 IS NOT NULL THEN coalesce(hive_text_to_double($1), 0) END"},
    [HELPER_MASK_TEXT] = {.help = "Text, masked.", .sql = "hive_mask_text($*)"},
    [HELPER_MASK_INTEGER] = {.help = "An integer, masked.", .sql = "hive_mask_integer($*)"},
    [HELPER_MASK_DATE] = {.help = "A date, masked.", .sql = "hive_mask_date($*)"},
    [HELPER_BLANKS] = {.help = "An array of so many NULL strings.",
                       .sql = "list_resize(CAST([] AS VARCHAR[]), $1)"},
    [HELPER_GRAMS] = {.help = "The n-grams of an array of sentences, by a context.",
                      .sql = "flatten(list_transform($1, lambda _e: hive_grams(_e, $2)))"},
    [HELPER_SIMPLE_TIME] = {.help = "As date_format, by SimpleDateFormat.",
                            .sql = "hive_format_time_simply($1, $2)"},
    [HELPER_SIMPLE_SECONDS] = {.help = "As from_unixtime, likewise.",
                               .sql = "hive_format_seconds_simply($1, $2)"},
    [HELPER_SIMPLE_READ] = {.help = "As unix_timestamp, likewise.",
                            .sql = "hive_parse_seconds_simply($1, $2)"},
    [HELPER_WRITE_TEMPLATE] = {.help = "A timestamp, written in a FORMAT of a dialect.",
                               .sql = "hive_write_template($*)"},
    [HELPER_READ_TEMPLATE] = {.help = "The reverse.", .sql = "hive_read_template($*)"},
    [HELPER_SECONDS_IN_UTC] = {.help = "A time in UTC, as seconds since 1970.",
                               .sql = "hive_seconds_in_utc($1)"},
    [HELPER_WHOLE_TIME] = {.help = "Text as a timestamp, only if all of it is one.",
                           .sql = "hive_text_to_whole_time($1)"},
    [HELPER_DECIMAL_PMOD] =
        {.help = "A remainder, plus the third if its sign is not that of the second.",
         .sql = "CASE WHEN $1 <> 0 AND ($1 < 0) <> ($2 < 0) THEN $1 + $3 ELSE $1 END"},
    [HELPER_REAL_BUCKET] = {.help = "The bucket of a value between two bounds, among so many.",
                            .sql = "hive_double_to_int(floor($4 * ($1 - $2) / ($3 - $2) + 1))"},
    [HELPER_EXACT_DIFFERENCE] = {.help = "a - b with every place; it fails if that overflows.",
                                 .sql = "$1 - $2"},
    [HELPER_SCALED_DIFFERENCE] = {.help = "(a - b) * c, likewise.", .sql = "($1 - $2) * $3"},
    [HELPER_NEXT_WHOLE] = {.help = "The least whole number above the value.",
                           .sql = "floor($1) + 1"},
    [HELPER_WITHIN] = {.help = "The value, or NULL if it is further from 0 than the second.",
                       .sql = "CASE WHEN abs($1) <= $2 THEN $1 END"},
    [HELPER_FRACTION] = {.help = "The value; it fails unless that is from 0 to 1.",
                         .sql = "hive_fraction($1)"},
    [HELPER_FRACTIONS] = {.help = "The same for each element of an array.",
                          .sql = "list_transform($1, lambda _e: hive_fraction(_e))"},
    [HELPER_QUANTILE] = {.help = "Hive's estimate from a histogram, at a fraction.",
                         .sql = "hive_quantile($1, $2)"},
    [HELPER_QUANTILES] = {.help = "The same for an array of fractions.",
                          .sql = "CASE WHEN $1 IS NOT NULL THEN list_transform($2, lambda _e: "
                                 "hive_quantile($1, _e)) END"},
    [HELPER_LATER_ELEMENT] = {.help = "The element at a fraction of an array, or the later of two.",
                              .sql =
                                  "list_transform([row($1, $2)], lambda _e: "
                                  "_e[1][CAST(ceil((len(_e[1]) - 1) * _e[2]) AS BIGINT) + 1])[1]"},
    [HELPER_LATER_ELEMENTS] =
        {.help = "The same for an array of fractions.",
         .sql = "list_transform([row($1, $2)], lambda _e: CASE WHEN len(_e[1]) > 0 THEN "
                "list_transform(_e[2], lambda _i: "
                "_e[1][CAST(ceil((len(_e[1]) - 1) * _i) AS BIGINT) + 1]) END)[1]"},
    [HELPER_COUNT] = {.help = "Aggregate: the values that are not NULL.", .sql = "count{$1}"},
    [HELPER_SUM] = {.help = "Aggregate: a sum of decimals, which may pass its type unnoticed.",
                    .sql = "sum{$1}"},
    [HELPER_CHECKED_SUM] = {.help = "Aggregate: the same, or NULL if it does not fit.",
                            .form = form_checked_sum},
    [HELPER_HISTOGRAM] = {.help = "Aggregate: how often each value comes.", .sql = "histogram{$1}"},
    [HELPER_BINS] =
        {.help = "Aggregate: Hive's histogram with so many bins, in the order of the third.",
         .sql = "hive_histogram{$1, $2, $3}"},
    [HELPER_FRAME_BINS] = {.help = "Aggregate: the same, in the order of a window's frame.",
                           .sql = "hive_bins(list{$1}, $2)"},
    [HELPER_SORTED_VALUES] =
        {.help = "Aggregate: an array of the values that are not NULL, by WITHIN GROUP.",
         .form = form_sorted_values},
};

const Function *helper_function(Helper helper)
{
    return &helpers[helper];
}
