/* Seeded sweeps of the readers behind Hive's functions. The golden cases hold the single facts. */
#include "base/json.h"
#include "sql/query/function/java/document.h"
#include "sql/query/function/java/regex.h"
#include "sql/query/function/java/rounding.h"
#include "sql/query/function/java/search.h"
#include "sql/query/function/java/time_pattern.h"
#include "support/suite.h"

#define ROUNDS 3000

static char *scramble(GRand *chance, const char *spaced_parts)
{
    g_auto(GStrv) parts = g_strsplit(spaced_parts, " ", -1);
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(chance, 1, 8); count > 0; count--)
        g_string_append(text, parts[g_rand_int_range(chance, 0, (int)g_strv_length(parts))]);
    return g_string_free(text, false);
}

TEST(replacing_each_match_with_itself_changes_nothing)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < ROUNDS; i++) {
        g_autofree char *pattern =
            scramble(chance, "a é . * + ? | ( ) [ ] ^ $ - && \\ \\d \\W \\b \\p (?i) (?m) (?= {2}");
        g_autofree char *text = scramble(chance, "a é 1 - \n \r");
        g_autoptr(GError) error = NULL;
        g_autoptr(GRegex) regex = java_regex_compile(pattern, strlen(pattern), &error);
        ck_assert(!regex != !error);
        g_autoptr(GString) out = g_string_new(NULL);
        if (!regex)
            continue;
        ck_assert(java_regex_replace(regex, text, strlen(text), "$0", 2, out, NULL));
        ck_assert_str_eq(out->str, text);
    }
}

TEST(a_written_time_reads_back)
{
    static const char *const patterns[] = {"yyyyMMddHHmmssSSSSSS", "uuuu-D k:m:s.SSSSSSSSS XXX",
                                           "EEEE, d MMM y h:mm:ss.SSSSSS a Z"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int i = 0; i < ROUNDS; i++) {
        const char *text = patterns[i % G_N_ELEMENTS(patterns)];
        g_autoptr(TimePattern) pattern = time_pattern_new(text, strlen(text), TIME_TO_READ, NULL);
        int64_t micros = g_rand_int_range(chance, -719000, 2932000) * G_TIME_SPAN_DAY +
                         (int64_t)g_rand_double_range(chance, 0, G_TIME_SPAN_DAY);
        int64_t read = 0;
        bool is_instant = false;
        g_autoptr(GString) out = g_string_new(NULL);
        ck_assert(time_pattern_write(pattern, zone_utc(), micros, out, NULL));
        ck_assert_msg(time_pattern_read(pattern, out->str, out->len, &read, &is_instant, NULL),
                      "%s", out->str);
        ck_assert_int_eq(read, micros);
    }
}

TEST(a_double_rounds_as_its_digits_do)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (int i = 0; i < ROUNDS; i++) {
        int thousandths = g_rand_int_range(chance, 0, 20000000) * 5;
        int hundredths = (thousandths + 5) / 10;
        ck_assert(rounding_double(-thousandths / 1000.0, 2, ROUND_HALF_UP) == -hundredths / 100.0);
        g_autoptr(GString) out = g_string_new(NULL);
        rounding_append_double(out, thousandths / 1000.0, 2, ROUND_HALF_UP);
        ck_assert_str_eq(out->str, format("%d.%02d", hundredths / 100, hundredths % 100));
    }
}

TEST(json_that_is_written_reads_back)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);
    for (int i = 0; i < ROUNDS; i++) {
        g_autofree char *inside =
            scramble(chance, "[ ] { } , \"a\": \" \\ \t é 1 - .5 null 99999999999999999999");
        g_autofree char *text = g_strdup_printf("[%s]", inside);
        g_autoptr(json_t) document = document_read(text, strlen(text));
        g_autoptr(GString) out = g_string_new(NULL);
        if (!document_write(document, out))
            continue;
        g_autoptr(json_t) again = document_read(out->str, out->len);
        ck_assert_msg(json_equal(document, again), "%s", text);
    }
}
