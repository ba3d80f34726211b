#include "sql/query/function/generator.h"
#include "sql/query/function/nested.h"
#include "sql/query/function/row.h"
#include "sql/query/print/form/forms.h"

/* clang-format off */
const Function collection_rows[] = {
    {"array", "any?...", "array<T>", "An array of those.", BY(nested_array)},
    {"map", "any?...", "map<K,V>", "A map of keys and values in turn. A NULL key is refused.",
     BY_FORM(nested_map, form_map, NULL)},
    {"struct", "any...", "struct", "A struct with the fields col1, col2 and so on.",
     BY(nested_struct)},
    {"named_struct", "any...", "struct", "A struct of names and values in turn.",
     BY(nested_named_struct)},
    {"size", "array", "int", "The number of entries; -1 for NULL.", SQL("coalesce(len($1), -1)")},
    {"size", "map", "int", LIKEWISE, SQL("coalesce(CAST(cardinality($1) AS INTEGER), -1)")},
    {"size", "void", "int", LIKEWISE, SQL("-1")},
    {"map_keys", "map", "array<K>", "The keys; none for NULL.",
     BY_SQL(nested_map_part, "coalesce(map_keys($1), [])")},
    {"map_values", "map", "array<V>", "The values; none for NULL.",
     BY_SQL(nested_map_part, "coalesce(map_values($1), [])")},
    {"array_contains", "array, any", "boolean", "Whether it holds the value; never NULL.",
     BY_FORM(nested_contains, form_contains, "coalesce(list_contains($1, $2), false)")},
    {"sort_array", "array", "same", "Ascending, with NULLs first at any depth. Maps go by size, then by their sorted entries.",
     FORM(form_sort, "list_sort($1, 'ASC', 'NULLS FIRST')")},
    {"array_min", "array", "element", "The smallest element.", SQL("list_min($1)")},
    {"array_max", "array", "element", "The largest element.", SQL("list_max($1)")},
    {"array_distinct", "array", "same", "The first of each value.", FORM(form_distinct, NULL)},
    {"array_union", "array, array", "same", "The values of either, once each.",
     BY_FORM(nested_two_arrays, form_union, NULL)},
    {"array_intersect", "array, array", "same", "The values of both, once each.",
     BY_FORM(nested_two_arrays, form_sift, "IS NOT NULL")},
    {"array_except", "array, array", "same", "The values of the first alone, once each.",
     BY_FORM(nested_two_arrays, form_sift, "IS NULL")},
    {"array_slice", "array, int, int", "same",
     "From an index, that many elements; none if there are too few.",
     SQL("CASE WHEN $2 < 0 OR $3 < 0 THEN error('array_slice takes no negative numbers') "
         "WHEN $2 > len($1) - $3 THEN [] ELSE list_slice($1, $2 + 1, $2 + $3) END")},
    {"slice", "array, int, int", "same",
     "From a position, counted from 1 or back from -1, at most that many elements.",
     SQL("CASE WHEN $2 = 0 OR $3 < 0 THEN error('slice takes no position 0 and no negative length') "
         "WHEN $2 < -len($1) THEN [] "
         "ELSE list_slice(list_slice($1, $2, len($1)), 1, $3) END")},
    {"array_join", "array, string, string?", "string",
     "The elements with the second between them. NULLs are skipped, or written as the third.",
     BY_SQL(nested_array_join, "CASE WHEN len($1) > 0 THEN hive_join($1, $2, $3) END")},
    {0},
};

const Function generator_rows[] = {
    {"explode", "array", "col", "A row for each entry.",
     BY_SQL(generator_explode, "list_transform($1, lambda _e: row(_e))")},
    {"explode", "map", "key, value", LIKEWISE, BY_SQL(generator_explode, "map_entries($1)")},
    {"posexplode", "array", "pos, val", "The same, numbered from 0.",
     BY_SQL(generator_posexplode, "list_transform($1, lambda _e, _i: row(_i - 1, _e))")},
    {"inline", "array", "the fields", "A row for each struct.", BY(generator_inline)},
    {"stack", "int, any...", "col0, col1, ...", "The values, dealt into that many rows.",
     BY(generator_stack)},
    {"json_tuple", "string, string...", "c0, c1, ...", "One row, with those keys of a JSON object.",
     BY_SQL(generator_tuple, "hive_json_keys($*)")},
    {"parse_url_tuple", "string, string...", "c0, c1, ...",
     "One row, with those parts of a URL. `QUERY:key` is the value of one key.",
     BY_SQL(generator_tuple, "hive_url_parts($*)")},
    {0},
};
/* clang-format on */
