/*
 * The functions that mean something else in Impala, or that Hive lacks. A test holds docs/impala.md
 * to this table.
 */
#include "sql/query/function/impala.h"
#include "sql/query/function/aggregate.h"
#include "sql/query/function/numeric.h"
#include "sql/query/function/row.h"
#include "sql/query/function/textual.h"
#include "sql/query/print/form/forms.h"

#define IN_RANGE(time) "impala_timestamp(" time ")"
#define MOVED(how, size) "impala_add_" how "(CAST($1 AS TIMESTAMP), $2, " size ")"
#define MOVES_TIME(names, help, moved)                                                             \
    {                                                                                              \
        names, "timestamp, bigint", "timestamp", help, SQL(IN_RANGE(moved))                        \
    }
#define MOVES(names, help, moved)                                                                  \
    MOVES_TIME(names, help, moved),                                                                \
    {                                                                                              \
        names, "date, bigint", "date", LIKEWISE, SQL(moved)                                        \
    }
#define OF_DAY(names, result, help, sql)                                                           \
    {names, "timestamp", result, help, SQL(sql)},                                                  \
    {                                                                                              \
        names, "date", result, LIKEWISE, SQL(sql)                                                  \
    }
#define OF_DAYS(names, result, help, sql)                                                          \
    {names, "timestamp, timestamp", result, help, SQL(sql)},                                       \
    {                                                                                              \
        names, "date, date", result, LIKEWISE, SQL(sql)                                            \
    }
#define OF_CLOCK(name, help, rest)                                                                 \
    {name, "timestamp", "int", help, SQL(name "($1)" rest)},                                       \
    {                                                                                              \
        name, "text", "int", LIKEWISE, SQL(name "(impala_text_to_clock($1))" rest)                 \
    }
#define BY_UNIT "impala_by_unit(CAST($1 AS TIMESTAMP), $2, $3, $4)"
#define START_OF_TIME IN_RANGE("make_timestamp(" BY_UNIT ")")
#define START_OF_DATE "impala_date(CAST(make_timestamp(" BY_UNIT ") AS DATE))"
#define MONTHS_BETWEEN "impala_months_between(CAST($1 AS DATE), CAST($2 AS DATE))"
#define ORDER_OF "CASE WHEN $1 < $2 THEN -1 WHEN $1 > $2 THEN 1 WHEN $1 = $2 THEN 0 END"
#define EXTREME(next_wins)                                                                         \
    "list_reduce([$*], lambda _e, _i: CASE WHEN _i IS NULL OR " next_wins " THEN _i ELSE _e END)"
#define TRIMMED(name) SQL(name "($1, coalesce($2, ''))")
#define LIMIT_OF(name, type, value)                                                                \
    {                                                                                              \
        name, "", type, value ".", SQL(value)                                                      \
    }

/* clang-format off */
static const Function numbers[] = {
    {"abs", "integer", "the next wider", "The absolute value; NULL for the least `BIGINT`.",
     BY_SQL(impala_abs, "abs(nullif($1, -9223372036854775808))")},
    {"abs", "decimal", "same", LIKEWISE, SQL("abs($1)")},
    {"abs", "double", "double", LIKEWISE, BY_SQL(numeric_keep_float, "abs($1)")},
    {"sign", "double", "double", "-1, 0 or 1.", SQL("sign($1)")},
    {"negative", "integer", "same", "`-a`, in the type of `a`.", BY(impala_negative)},
    {"negative", "decimal", "same", LIKEWISE, SQL("\"-\"($1)")},
    {"negative", "double", "double", LIKEWISE, BY_SQL(numeric_keep_float, "\"-\"($1)")},
    {"fmod", "double, double", "double", "The remainder; a `FLOAT` unless an argument needs more.",
     BY(impala_fmod)},
    {"pmod", "bigint, bigint", "bigint", "The remainder, with the sign of the divisor.",
     SQL("hive_bigint_remainder(hive_bigint_add(hive_bigint_remainder($1, $2), $2), $2)")},
    {"pmod", "double, double", "double", LIKEWISE, SQL("($1 % $2 + $2) % $2")},
    {"quotient", "bigint, bigint", "bigint", "The whole parts, divided as by `DIV`.",
     SQL("hive_bigint_divide($1, $2)")},
    {"quotient", "double, double", "bigint", LIKEWISE,
     SQL("hive_bigint_divide(hive_double_to_bigint($1), hive_double_to_bigint($2))")},
    {"round dround", "double, bigint=0", "double",
     "Rounded to that many places; a half goes away from zero.", SQL("impala_round($1, $2)")},
    {"round dround", "decimal, int=0", "decimal", LIKEWISE, BY_FORM(impala_round, form_round, NULL)},
    {"truncate dtrunc trunc", "double", "double", "Cut to a whole number, or to that many places.",
     SQL("trunc($1)")},
    {"truncate dtrunc trunc", "decimal, int=0", "decimal", LIKEWISE,
     BY_FORM(impala_truncate, form_trunc, "trunc")},
    {"truncate dtrunc trunc", "integer, int", "decimal", LIKEWISE,
     BY_FORM(impala_truncate, form_trunc, "trunc")},
    {"floor dfloor", "double", "double", "The next whole number down.", SQL("floor($1)")},
    {"floor dfloor", "decimal", "decimal", LIKEWISE, BY_SQL(numeric_whole_part, "floor($1)")},
    {"ceil ceiling dceil", "double", "double", "The next whole number up.", SQL("ceil($1)")},
    {"ceil ceiling dceil", "decimal", "decimal", LIKEWISE, BY_SQL(numeric_whole_part, "ceil($1)")},
    {"pow power dpow fpow", "double, double", "double", "The first to the power of the second.",
     SQL("pow($1, $2)")},
    {"sqrt dsqrt", "double", "double", "The square root; NaN below zero.", SQL("impala_sqrt($1)")},
    {"dexp", "double", "double", "e to that power.", SQL("exp($1)")},
    {"ln dlog1", "double", "double", "The natural logarithm; NaN below zero.", SQL("impala_log($1)")},
    {"log", "double, double", "double", "The logarithm of the second.",
     SQL("impala_divide(impala_log($2), impala_log($1))")},
    {"log2", "double", "double", "The logarithm to base 2.", SQL("impala_log($1) / ln(2)")},
    {"log10 dlog10", "double", "double", "The logarithm to base 10.", SQL("impala_log10($1)")},
    {"factorial", "bigint", "bigint", "The factorial; an error past 20.",
     SQL("CASE WHEN $1 > 20 THEN error('factorial is too large for a BIGINT') WHEN $1 < 0 THEN 1 "
         "ELSE factorial(CAST($1 AS INTEGER)) END")},
    {"asin", "double", "double", "The arc sine; NaN outside -1 to 1.", SQL("impala_asin($1)")},
    {"acos", "double", "double", "The arc cosine, likewise.", SQL("impala_acos($1)")},
    {"cot", "double", "double", "The cotangent.", SQL("impala_tan(pi() / 2 - $1)")},
    {"radians", "double", "double", "Degrees as radians.", SQL("$1 * pi() / 180")},
    {"rand random", "bigint?", "double",
     "A random number from 0 up to 1. A seed is refused, unless it is the time.", BY(impala_rand)},
    {"width_bucket", "primitive, primitive, primitive, int", "bigint",
     "Which of that many equal buckets between two rising bounds holds the first, from 1.",
     BY_SQL(impala_width_bucket,
            "CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL OR $4 IS NULL THEN NULL "
            "WHEN $2 >= $3 OR $4 <= 0 "
            "THEN error('width_bucket needs rising bounds and a positive count') "
            "WHEN $1 < $2 THEN 0 WHEN $1 >= $3 THEN $4 + 1 ELSE $5 END")},
    {"precision scale", "decimal", "int", "That of its type.", BY(impala_type_size)},
    {"precision scale", "integer", "int", LIKEWISE, BY(impala_type_size)},
    {"shiftleft", "integer, int", "same", "The bits moved left, or right by a negative count.",
     BY_SQL(impala_with_width, "impala_shift($1, $2, $3)")},
    {"shiftright", "integer, int", "same", "The bits moved right, with zeros coming in.",
     BY_SQL(impala_with_width, "impala_shift($1, -CAST($2 AS BIGINT), $3)")},
    {"rotateleft", "integer, int", "same", "The bits rotated left.",
     BY_SQL(impala_with_width, "impala_rotate($1, $2, $3)")},
    {"rotateright", "integer, int", "same", "The bits rotated right.",
     BY_SQL(impala_with_width, "impala_rotate($1, -CAST($2 AS BIGINT), $3)")},
    {"countset", "integer, int=1", "int", "How many bits have that value.",
     BY_SQL(impala_with_width, "CASE WHEN $2 = 1 THEN bit_count($1) WHEN $2 = 0 THEN $3 - bit_count($1) "
            "WHEN $2 IS NOT NULL THEN error('countset counts 0 or 1') END")},
    {"getbit", "integer, int", "tinyint", "The bit at a position, from 0.",
     BY_SQL(impala_with_width, "CAST(impala_set_bit($1, $2, 0, $3) <> $1 AS INTEGER)")},
    {"setbit", "integer, int, int=1", "same", "With that bit set to 0 or 1.",
     BY_SQL(impala_with_width, "impala_set_bit($*)")},
    LIMIT_OF("min_tinyint", "tinyint", "-128"),
    LIMIT_OF("max_tinyint", "tinyint", "127"),
    LIMIT_OF("min_smallint", "smallint", "-32768"),
    LIMIT_OF("max_smallint", "smallint", "32767"),
    LIMIT_OF("min_int", "int", "-2147483648"),
    LIMIT_OF("max_int", "int", "2147483647"),
    LIMIT_OF("min_bigint", "bigint", "-9223372036854775808"),
    LIMIT_OF("max_bigint", "bigint", "9223372036854775807"),
    {0},
};

static const Function values[] = {
    {"if", "primitive, any, any", "T", "The second if the first is true, else the third.",
     BY(impala_if)},
    {"coalesce", "any...", "T", "The first that is not NULL.", BY_SQL(impala_coalesce, "coalesce($*)")},
    {"nvl ifnull isnull", "any, any", "T", LIKEWISE, BY_SQL(impala_coalesce, "coalesce($*)")},
    {"greatest", "primitive...", "T", "As in Hive, and of one value too. NaN wins only if it is first.",
     BY_SQL(impala_extreme, EXTREME("_i > _e AND NOT isnan(_i)"))},
    {"least", "primitive...", "T", LIKEWISE,
     BY_SQL(impala_extreme, EXTREME("_i < _e AND NOT isnan(_e)"))},
    {"typeof", "any", "string", "The name of its type, in upper case.", BY(impala_type_name)},
    {"fnv_hash", "text", "bigint", "The FNV hash of its bytes in Impala.", SQL("impala_fnv($1)")},
    {"fnv_hash", "primitive", "bigint", LIKEWISE, SQL("impala_fnv($1)")},
    {"murmur_hash", "text", "bigint", "The same, by MurmurHash2.", SQL("impala_murmur($1)")},
    {"murmur_hash", "primitive", "bigint", LIKEWISE, SQL("impala_murmur($1)")},
    {"current_catalog", "", "string", "The database in use.", BY(textual_session_fact)},
    {0},
};

static const Function strings[] = {
    {"length char_length character_length", "string", "int", "The number of bytes.",
     BY_SQL(impala_length, "CASE WHEN $2 THEN length($1) ELSE strlen($1) END")},
    {"length bytes", "binary", "int", LIKEWISE, SQL("octet_length($1)")},
    {"utf8_length", "string", "int", "The number of characters.", SQL("length($1)")},
    {"upper ucase", "string", "string", "With A to Z in upper case.",
     BY_SQL(impala_with_mode, "impala_upper($*)")},
    {"lower lcase", "string", "string", "With A to Z in lower case.",
     BY_SQL(impala_with_mode, "impala_lower($*)")},
    {"initcap", "string", "string", "The same, with a capital at the start and after white space.",
     BY_SQL(impala_with_mode, "impala_initcap($*)")},
    {"upper_ascii ucase_ascii", "string", "string", "As upper, on A to Z in any mode.",
     SQL("impala_upper($1, false)")},
    {"lower_ascii lcase_ascii", "string", "string", "As lower, likewise.", SQL("impala_lower($1, false)")},
    {"initcap_ascii", "string", "string", "As initcap, likewise.", SQL("impala_initcap($1, false)")},
    {"upper_utf8 ucase_utf8", "string", "string", "As upper, on all letters.",
     SQL("impala_upper($1, true)")},
    {"lower_utf8 lcase_utf8", "string", "string", "As lower, likewise.", SQL("impala_lower($1, true)")},
    {"initcap_utf8", "string", "string", "As initcap, likewise.", SQL("impala_initcap($1, true)")},
    {"concat", "string...", "string", "Joined; NULL if any is NULL.", BY(impala_concat)},
    {"concat", "binary...", "binary", LIKEWISE, BY(impala_concat)},
    {"substr substring", "string, bigint, bigint=2147483647", "string",
     "From a position, at most that many bytes; empty at position 0.",
     BY_SQL(impala_with_mode, "impala_substr($*)")},
    {"utf8_substr utf8_substring", "string, bigint, bigint=2147483647", "string",
     "The same, in characters.", SQL("impala_substr($*, true)")},
    {"left strleft", "string, bigint", "string", "That many bytes from the start.",
     BY_SQL(impala_with_mode, "impala_substr($1, 1, $2, $3)")},
    {"right strright", "string, bigint", "string", "That many bytes from the end.",
     BY_SQL(impala_with_mode, "impala_right($*)")},
    {"trim btrim utf8_trim utf8_btrim", "string, string= ", "string",
     "Without spaces, or the given characters, at both ends. NULL trims nothing.", TRIMMED("trim")},
    {"ltrim utf8_ltrim", "string, string= ", "string", "The same, at the start.", TRIMMED("ltrim")},
    {"rtrim utf8_rtrim", "string, string= ", "string", "The same, at the end.", TRIMMED("rtrim")},
    {"lpad", "string, int, string", "string",
     "Padded at the start, or cut, to that many bytes; NULL if that is negative.",
     SQL("impala_pad($*, true)")},
    {"rpad", "string, int, string", "string", "The same, padded at the end.",
     SQL("impala_pad($*, false)")},
    {"reverse", "string", "string", "The bytes backwards.",
     BY_SQL(impala_with_mode, "CASE WHEN $2 THEN hive_reverse($1) ELSE impala_reverse($1) END")},
    {"utf8_reverse", "string", "string", "The characters backwards.", SQL("hive_reverse($1)")},
    {"replace", "string, string, string", "string",
     "With the third in place of each second, unless that is empty.", SQL("replace($*)")},
    {"translate", "string, string, string", "string",
     "With each byte of the second swapped for the third's, or dropped if that has none.",
     SQL("impala_translate($*)")},
    {"instr", "string, string, bigint=1, bigint=1", "int",
     "Where the second comes for the nth time in the first, from a position on, or back from a "
     "negative one; else 0.", BY_SQL(impala_with_mode, "impala_instr($*)")},
    {"locate", "string, string, bigint=1", "int",
     "The position of the first in the second, from a position on, or 0.",
     BY_SQL(impala_with_mode, "impala_instr($2, $1, CASE WHEN $3 < 0 THEN 0 ELSE $3 END, 1, $4)")},
    {"find_in_set", "string, string", "int", "The place of the first in a list with commas, or 0.",
     SQL("CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN "
         "coalesce(list_position(string_split(regexp_replace($2, ',$', ''), ','), $1), 0) END")},
    {"ascii", "string", "int", "The first byte.", SQL("hive_ascii($1) & 255")},
    {"chr", "int", "string", "The byte with that code; empty outside 0 to 255.", SQL("impala_chr($1)")},
    {"unhex", "string", "string", "The bytes of pairs of hexadecimal digits; empty for other text.",
     SQL("impala_unhex($1)")},
    {"levenshtein le_dst", "string, string", "int", "The edit distance in bytes.",
     SQL("impala_edits($*, false)")},
    {"damerau_levenshtein dle_dst", "string, string", "int", "The same, where a swap is one edit.",
     SQL("impala_edits($*, true)")},
    {"jaro_similarity jaro_sim", "string, string", "double", "Jaro's similarity.",
     SQL("impala_jaro($*, 0, 1)")},
    {"jaro_distance jaro_dst", "string, string", "double", "One less that.",
     SQL("1 - impala_jaro($*, 0, 1)")},
    {"jaro_winkler_similarity jw_sim", "string, string, double=0.1, double=0.7", "double",
     "Jaro's, raised by a factor for a common start if it is above a threshold.",
     SQL("impala_jaro($*)")},
    {"jaro_winkler_distance jw_dst", "string, string, double=0.1, double=0.7", "double",
     "One less that.", SQL("1 - impala_jaro($*)")},
    {"parse_url", "string, string", "string",
     "A URL's PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, FILE, QUERY or REF.", SQL("impala_url_part($*)")},
    {"parse_url", "string, string, string", "string", "With QUERY, the value of one key.",
     SQL("CASE WHEN $2 = 'QUERY' THEN impala_url_key($1, $3) END")},
    {"get_json_object", "string, string", "string",
     "What a path such as `$.a[0].b`, `$.a[*]` or `$.*` finds; NULL if the JSON is malformed.",
     SQL("impala_json_path($*)")},
    {"mask mask_first_n mask_last_n mask_show_first_n mask_show_last_n", "primitive...", "same",
     "As in Hive, on a `STRING` or a `BIGINT`. Text that is not ASCII needs `UTF8_MODE`.",
     BY_SQL(impala_mask, "CASE WHEN strlen($1) <> length($1) THEN "
            "error('A mask of text that is not ASCII needs SET UTF8_MODE=true') ELSE $1 END")},
    {"mask_hash", "primitive", "same", "As in Hive, on a `STRING` or a `BIGINT`.", BY(impala_mask)},
    {"prettyprint_bytes", "bigint", "string", "As `1.50 KB`.", SQL("impala_size_text($1)")},
    {0},
};

static const Function patterns[] = {
    {"like", "string, string", "boolean", "`a LIKE b`, where a backslash escapes any character.",
     FORM(form_impala_like, "LIKE")},
    {"ilike", "string, string", "boolean", "The same, ignoring case.", FORM(form_impala_like, "ILIKE")},
    {"rlike regexp regexp_like", "string, string", "boolean", "Whether the pattern matches anywhere.",
     SQL("regexp_matches($1, $2)")},
    {"regexp_like", "string, string, string", "boolean", "The same, with the flags c, i, m and n.",
     SQL("impala_count_matches($1, $2, 1, $3) > 0")},
    {"regexp_extract", "string, string, bigint", "string",
     "A group of the first and longest match; empty if there is none.", SQL("impala_extract($*)")},
    {"regexp_replace", "string, string, string", "string",
     "With each match replaced. In the replacement, `\\1` is a group.", SQL("impala_replace($*)")},
    {"regexp_match_count", "string, string, int=1, string=c", "int",
     "The matches from a position on, with those flags.",
     SQL("impala_count_matches($1, $2, coalesce($3, 1), coalesce($4, 'c'))")},
    {"regexp_escape", "string", "string", "A pattern that matches just that text.",
     SQL("regexp_replace($1, '[][.\\\\+*?^$(){}=!<>|:-]', '\\\\\\0', 'g')")},
    {0},
};

static const Function times[] = {
    {"to_date", "timestamp", "string", "The date, as text.", BY(impala_to_date)},
    OF_DAY("year", "int", "The year.", "year($1)"),
    OF_DAY("quarter", "int", "The quarter, from 1.", "quarter($1)"),
    OF_DAY("month", "int", "The month, from 1.", "month($1)"),
    OF_DAY("weekofyear week", "int", "The ISO week.", "week($1)"),
    OF_DAY("day dayofmonth", "int", "The day of the month.", "day($1)"),
    OF_DAY("dayofweek", "int", "1 for Sunday, to 7 for Saturday.", "dayofweek($1) + 1"),
    OF_DAY("dayofyear", "int", "The day of the year, from 1.", "dayofyear($1)"),
    OF_DAY("dayname", "string", "The weekday, in English.", "dayname($1)"),
    OF_DAY("monthname", "string", "The month, in English.", "monthname($1)"),
    OF_DAY("last_day", "same", "The start of the last day of its month.", "last_day($1)"),
    OF_CLOCK("hour", "The hour. Text may be a bare time, as `13:14:15`.", ""),
    OF_CLOCK("minute", "The minute.", ""),
    OF_CLOCK("second", "The second.", ""),
    OF_CLOCK("millisecond", "The millisecond, from 0 to 999.", " % 1000"),
    {"extract", "timestamp, string", "bigint",
     "Its year, quarter, month, week, day, dayofweek, doy, hour, minute, second or epoch, or the "
     "millisecond or microsecond of its minute.", BY_SQL(impala_extract, BY_UNIT)},
    {"extract", "date, string", "bigint", LIKEWISE, BY_SQL(impala_extract, BY_UNIT)},
    {"date_part", "string, timestamp", "bigint", LIKEWISE, BY_SQL(impala_extract, BY_UNIT)},
    {"date_part", "string, date", "bigint", LIKEWISE, BY_SQL(impala_extract, BY_UNIT)},
    {"date_trunc", "string, timestamp", "timestamp",
     "The start of its millennium, century, decade, year, quarter, month, week, day, hour, minute, "
     "second, milliseconds or microseconds.", BY_SQL(impala_date_trunc, START_OF_TIME)},
    {"date_trunc", "string, date", "date", LIKEWISE, BY_SQL(impala_date_trunc, START_OF_DATE)},
    {"trunc", "timestamp, string", "timestamp",
     "The start of its year (YYYY), quarter (Q), month (MM), week (DAY), day (DD), hour (HH) or "
     "minute (MI). The weeks WW and W count from the first day of the year and of the month.",
     BY_SQL(impala_trunc_time, START_OF_TIME)},
    {"trunc", "date, string", "date", LIKEWISE, BY_SQL(impala_trunc_time, START_OF_DATE)},
    {"next_day", "timestamp, string", "timestamp", "The same time on the next such weekday.",
     SQL(IN_RANGE("impala_next_day($1, $2)"))},
    {"next_day", "date, string", "date", LIKEWISE,
     SQL("impala_date(CAST(impala_next_day(CAST($1 AS TIMESTAMP), $2) AS DATE))")},
    MOVES("years_add", "That many years later.", MOVED("months", "12, false")),
    MOVES("years_sub", "That many years earlier.", MOVED("months", "-12, false")),
    MOVES("months_add add_months", "That many months later. A month's last day stays the last.",
          MOVED("months", "1, true")),
    MOVES("months_sub", "That many months earlier, likewise.", MOVED("months", "-1, true")),
    MOVES("weeks_add", "That many weeks later.", MOVED("micros", "604800000000")),
    MOVES("weeks_sub", "That many weeks earlier.", MOVED("micros", "-604800000000")),
    MOVES("days_add date_add adddate", "That many days later.", MOVED("micros", "86400000000")),
    MOVES("days_sub date_sub subdate", "That many days earlier.", MOVED("micros", "-86400000000")),
    {"date_add adddate date_sub subdate", "primitive, interval_day_time", "same",
     "As + or - with the interval.", BY(impala_date_add)},
    {"date_add adddate date_sub subdate", "primitive, interval_year_month", "same", LIKEWISE,
     BY(impala_date_add)},
    MOVES_TIME("hours_add", "That many hours later.", MOVED("micros", "3600000000")),
    MOVES_TIME("hours_sub", "That many hours earlier.", MOVED("micros", "-3600000000")),
    MOVES_TIME("minutes_add", "That many minutes later.", MOVED("micros", "60000000")),
    MOVES_TIME("minutes_sub", "That many minutes earlier.", MOVED("micros", "-60000000")),
    MOVES_TIME("seconds_add", "That many seconds later.", MOVED("micros", "1000000")),
    MOVES_TIME("seconds_sub", "That many seconds earlier.", MOVED("micros", "-1000000")),
    MOVES_TIME("milliseconds_add", "That many milliseconds later.", MOVED("micros", "1000")),
    MOVES_TIME("milliseconds_sub", "That many milliseconds earlier.", MOVED("micros", "-1000")),
    MOVES_TIME("microseconds_add", "That many microseconds later.", MOVED("micros", "1")),
    MOVES_TIME("microseconds_sub", "That many microseconds earlier.", MOVED("micros", "-1")),
    OF_DAYS("datediff", "int", "The days from the second's date to the first's.",
            "CAST($1 AS DATE) - CAST($2 AS DATE)"),
    OF_DAYS("months_between", "double", "The same in months, with 31 days to a part of one.",
            MONTHS_BETWEEN),
    OF_DAYS("int_months_between", "int", "The whole months of that.", "trunc(" MONTHS_BETWEEN ")"),
    {"timestamp_cmp", "timestamp, timestamp", "int", "-1, 0 or 1, as the first is earlier or later.",
     SQL(ORDER_OF)},
    {"date_cmp", "date, date", "int", LIKEWISE, SQL(ORDER_OF)},
    {"from_timestamp", "timestamp, string", "string", "Written in a pattern.",
     BY_SQL(impala_with_pattern, "impala_format_time($1, $2)")},
    {"from_unixtime", "bigint, string=yyyy-MM-dd HH:mm:ss", "string",
     "Seconds since 1970, written in a pattern in UTC.",
     BY_SQL(impala_with_pattern, "impala_format_time(impala_time_of_seconds($1, $3), $2)")},
    {"to_timestamp", "string, string", "timestamp", "Text that starts with a pattern; else NULL.",
     BY_SQL(impala_with_pattern, "impala_parse_time($1, $2)")},
    {"to_timestamp", "bigint", "timestamp", "That many seconds after 1970, in UTC.",
     BY_SQL(impala_with_zone, "impala_time_of_seconds($*)")},
    {"unix_timestamp", "", "bigint", "The seconds from 1970 to `now()`, as if that were in UTC.",
     BY_SQL(impala_unix_now, "impala_seconds($*)")},
    {"unix_timestamp", "timestamp", "bigint", "The seconds from 1970 to a time in UTC.",
     BY_SQL(impala_with_zone, "impala_seconds($*)")},
    {"unix_timestamp", "string, string", "bigint", "The same, of text in a pattern.",
     BY_SQL(impala_with_pattern, "impala_seconds(impala_parse_time($1, $2), $3)")},
    {"utc_to_unix_micros", "timestamp", "bigint", "The microseconds from 1970 to a time in UTC.",
     SQL("epoch_us($1)")},
    {"unix_micros_to_utc_timestamp", "bigint", "timestamp", "The time that many microseconds after 1970.",
     SQL(IN_RANGE("impala_add_micros(TIMESTAMP '1970-01-01', $1, 1)"))},
    {"from_utc_timestamp", "timestamp, string", "timestamp", "A time in UTC, as a zone's local time.",
     SQL("impala_to_local($1, $2)")},
    {"to_utc_timestamp", "timestamp, string", "timestamp",
     "A zone's local time, in UTC; NULL if the clocks skipped it, or showed it twice.",
     SQL("impala_to_utc($1, $2)")},
    {0},
};

static const Function aggregates[] = {
    {"sum", "double", "double", "The sum.", SQL("sum{$1}")},
    {"sum", "integer", "bigint", LIKEWISE, BY_SQL(aggregate_sum_integer, "sum{$1}")},
    {"sum", "decimal", "decimal(38,s)", LIKEWISE, BY(impala_sum)},
    {"avg", "double", "double", "The mean. That of decimals has at least 6 places.", SQL("avg{$1}")},
    {"avg", "integer", "double", LIKEWISE, SQL("hive_avg{$1}")},
    {"avg", "decimal", "decimal", LIKEWISE, BY(impala_avg)},
    {"avg", "timestamp", "timestamp", LIKEWISE, SQL("avg{$1}")},
    {"min", "any", "same", "The smallest, or NaN if there is one.",
     BY_SQL(impala_min, "CASE WHEN isnan(max{$1}) THEN max{$1} ELSE min{$1} END")},
    {"variance", "double", "double", "The variance of a sample.", SQL("var_samp{$1}")},
    {"stddev", "double", "double", "The standard deviation of a sample.", SQL("stddev_samp{$1}")},
    {"ndv", "primitive, int?", "bigint", "The distinct values, counted exactly.",
     BY_SQL(aggregate_ndv, "count{$1}")},
    {"appx_median", "primitive", "same", "The middle value, or the larger of two; found exactly.",
     SQL("quantile_disc{$1, -0.5}")},
    {0},
};

static const Function windows[] = {
    {"row_number", "", "bigint", "The row's number, from 1.", SQL("row_number{}")},
    {"rank", "", "bigint", "The rank, with gaps after ties.", SQL("rank{}")},
    {"dense_rank", "", "bigint", "The rank, without gaps.", SQL("dense_rank{}")},
    {"ntile", "bigint", "bigint", "Which of that many equal groups holds the row.", SQL("ntile{$1}")},
    {0},
};

const FunctionGroup impala_function_groups[] = {
    {"Numbers", FUNCTION_SCALAR, numbers},
    {"Any values", FUNCTION_SCALAR, values},
    {"Strings", FUNCTION_SCALAR, strings},
    {"Matching", FUNCTION_SCALAR, patterns},
    {"Dates and times", FUNCTION_SCALAR, times},
    {"Aggregates", FUNCTION_AGGREGATE, aggregates},
    {"Windows", FUNCTION_WINDOW, windows},
    {0},
};
/* clang-format on */
