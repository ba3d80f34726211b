#include "sql/query/function/aggregate.h"
#include "sql/query/function/row.h"
#include "sql/query/print/form/forms.h"

#define IF_SECOND_VARIES(value) "CASE WHEN regr_sxx{$1, $2} <> 0 THEN " value " END"
#define VALUES_IN_ARRAY "coalesce(list_filter(list{$1}, lambda _e: _e IS NOT NULL), [])"
#define UNLESS_NAN(value) SQL("nullif(" value ", " NOT_A_NUMBER ")")
#define CONTINUOUS BY_FORM(aggregate_within_group, form_quantile, "quantile_cont")
#define DISCRETE BY_FORM(aggregate_percentile_disc, form_quantile, "quantile_disc")
#define GRAMS "array<struct<ngram:array<string>,estfrequency:double>>"
#define MOST_FREQUENT                                                                              \
    "list_transform(list_slice(list_sort(list_transform("                                          \
    "map_entries(list_histogram(flatten(list{$1}))), "                                             \
    "lambda _e: row(-CAST(_e.value AS DOUBLE), _e.key))), 1, $2), "                                \
    "lambda _e: row(string_split(_e[2], chr(0)), -_e[1]))"

/* clang-format off */
const Function aggregate_rows[] = {
    {"count", "", "bigint", "`count(*)`: the rows.", SQL("count{*}")},
    {"count", "any", "bigint", "The values that are not NULL.", SQL("count{$1}")},
    {"count", "any, any...", "bigint", "With DISTINCT, the combinations that hold no NULL.",
     BY(aggregate_count_distinct)},
    {"ndv", "primitive", "bigint", "The distinct values, counted exactly.",
     BY_SQL(aggregate_ndv, "count{$1}")},
    {"sum", "double", "double", "The sum.", SQL("sum{$1}")},
    {"sum", "integer", "bigint", LIKEWISE, BY_SQL(aggregate_sum_integer, "sum{$1}")},
    {"sum", "decimal", "decimal(p+10,s)", LIKEWISE, BY(aggregate_sum_decimal)},
    {"sum", "text", "double", "The same, where text that is no number counts as 0.",
     BY_SQL(aggregate_sum_text, "sum{$1}")},
    {"avg", "double", "double", "The mean.", SQL("avg{$1}")},
    {"avg", "integer", "double", LIKEWISE, SQL("hive_avg{$1}")},
    {"avg", "decimal", "decimal(p+4,s+4)", LIKEWISE, BY(aggregate_avg_decimal)},
    {"min", "any", "same", "The smallest.", SQL("min{$1}")},
    {"max", "any", "same", "The largest.", FORM(form_max, "max{$1}")},
    {"first", "any", "same", "The value of the row that is read first, which may be any.", SQL("first{$1}")},
    {"any_value", "any", "same", "One value that is not NULL.", SQL("any_value{$1}")},
    {"var_pop variance variance_pop", "double", "double", "The variance of a population.",
     SQL("var_pop{$1}")},
    {"var_samp variance_samp", "double", "double", "The variance of a sample.", SQL("var_samp{$1}")},
    {"stddev_pop stddev std", "double", "double", "The standard deviation of a population.",
     SQL("stddev_pop{$1}")},
    {"stddev_samp", "double", "double", "The standard deviation of a sample.",
     SQL("stddev_samp{$1}")},
    {"sum avg var_pop variance var_samp stddev_pop stddev std stddev_samp", "timestamp", "double",
     "Of the seconds since 1970, with each time taken to be in UTC.", BY(aggregate_of_times)},
    {"covar_pop", "double, double", "double", "The covariance of a population.",
     SQL("covar_pop{$1, $2}")},
    {"covar_samp", "double, double", "double", "The covariance of a sample.",
     SQL("covar_samp{$1, $2}")},
    {"corr", "double, double", "double", "Pearson's correlation; NULL if either does not vary.",
     UNLESS_NAN("corr{$1, $2}")},
    {"regr_slope", "double, double", "double", "The slope of the first against the second.",
     FORM(form_regression, IF_SECOND_VARIES("regr_slope{$1, $2}"))},
    {"regr_intercept", "double, double", "double", "The intercept of that line.",
     FORM(form_regression,
          IF_SECOND_VARIES("regr_avgy{$1, $2} - regr_slope{$1, $2} * regr_avgx{$1, $2}"))},
    {"regr_r2", "double, double", "double", "Its coefficient of determination.",
     UNLESS_NAN("regr_r2{$1, $2}")},
    {"regr_count", "double, double", "bigint", "The pairs that hold no NULL.",
     SQL("regr_count{$1, $2}")},
    {"regr_avgx", "primitive, primitive", "as avg", "The mean of the second, in those pairs.",
     BY(aggregate_paired_mean)},
    {"regr_avgy", "primitive, primitive", "as avg", "The mean of the first, in those pairs.",
     BY(aggregate_paired_mean)},
    {"regr_sxx", "double, double", "double", "The sum of the second's squared distances from its mean.",
     SQL("regr_sxx{$1, $2}")},
    {"regr_syy", "double, double", "double", "The same for the first.", SQL("regr_syy{$1, $2}")},
    {"regr_sxy", "double, double", "double", "The sum of the products of both distances.",
     SQL("regr_sxy{$1, $2}")},
    {"percentile", "double, double", "double", "The value at a fraction of the rows, interpolated.",
     BY_FORM(aggregate_percentile, form_quantile, "quantile_cont")},
    {"percentile", "double, array", "array<double>", LIKEWISE,
     BY_FORM(aggregate_percentile, form_quantile, "quantile_cont")},
    {"percentile_approx", "double, double, int?", "double",
     "Hive's estimate, from a histogram with as many bins as the third asks. Past 1,000, or "
     "with `OVER`, every value has one.", BY(aggregate_percentile_approx)},
    {"percentile_approx", "double, array, int?", "array<double>", LIKEWISE,
     BY(aggregate_percentile_approx)},
    {"percentile_cont", "double", "double", "With `WITHIN GROUP (ORDER BY x)`, as percentile.",
     CONTINUOUS},
    {"percentile_cont", "array", "array<double>", LIKEWISE, CONTINUOUS},
    {"percentile_cont", "double, double", "double", "As percentile.", CONTINUOUS},
    {"percentile_cont", "double, array", "array<double>", LIKEWISE, CONTINUOUS},
    {"percentile_disc", "double", "double",
     "The same, but the later of the two values between which that lies. With `OVER`, which Hive "
     "lacks here, the first value to reach the fraction.",
     DISCRETE},
    {"percentile_disc", "array", "array<double>", LIKEWISE, DISCRETE},
    {"percentile_disc", "double, double", "double", LIKEWISE, DISCRETE},
    {"percentile_disc", "double, array", "array<double>", LIKEWISE, DISCRETE},
    {"histogram_numeric", "double, int", "array<struct<x:double,y:double>>",
     "The centres and heights of that many bins of uneven width.",
     BY(aggregate_histogram)},
    {"ngrams", "array, int, int, int?", GRAMS,
     "Of the runs of n words in an array or in `sentences`, the k most frequent, counted exactly.",
     BY_SQL(aggregate_ngrams, MOST_FREQUENT)},
    {"context_ngrams", "array, array, int, int?", GRAMS,
     "The same, of the words that stand where the second has NULL, in runs that match the rest.",
     BY_SQL(aggregate_ngrams, MOST_FREQUENT)},
    {"collect_list", "any", "array<T>", "The values that are not NULL, in no fixed order.",
     BY_SQL(aggregate_collect, VALUES_IN_ARRAY)},
    {"collect_set", "any", "array<T>", "The same, once each.",
     BY_SQL(aggregate_collect, VALUES_IN_ARRAY)},
    {"group_concat", "string", "string", "The values, with a comma and a space between.",
     SQL("string_agg{$1, ', '}")},
    {"group_concat", "string, string", "string", "The values, with a constant between.",
     SQL("string_agg{$1, coalesce($2, ', ')}")},
    {0},
};

const Function window_rows[] = {
    {"row_number", "", "int", "The row's number, from 1.", SQL("row_number{}")},
    {"rank", "", "int", "The rank, with gaps after ties.", SQL("rank{}")},
    {"dense_rank", "", "int", "The rank, without gaps.", SQL("dense_rank{}")},
    {"percent_rank", "", "double", "The rank, from 0 to 1.", SQL("percent_rank{}")},
    {"cume_dist", "", "double", "The share of rows up to this one and its ties.",
     SQL("cume_dist{}")},
    {"ntile", "int", "int", "Which of that many equal groups holds the row.", SQL("ntile{$1}")},
    {"lead", "any, int=1, any?", "same", "The value that many rows on, or else the third.",
     BY_SQL(aggregate_offset, "lead{$1, $2, $3}")},
    {"lag", "any, int=1, any?", "same", "The value that many rows back, or else the third.",
     BY_SQL(aggregate_offset, "lag{$1, $2, $3}")},
    {"first_value", "any, boolean=false", "same", "The frame's first value; true skips NULLs.",
     BY_SQL(aggregate_edge_value, "first_value{$1}")},
    {"last_value", "any, boolean=false", "same", "The frame's last value; true skips NULLs.",
     BY_SQL(aggregate_edge_value, "last_value{$1}")},
    {0},
};
/* clang-format on */
