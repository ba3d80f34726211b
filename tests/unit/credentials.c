/* Passwords and keys in statements, and the values that SCRUB looks for. */
#include <string.h>

#include "base/credentials.h"
#include "base/needle.h"
#include "support/suite.h"

/* What is kept, or NULL if it is the same. */
static const char *const statements[][2] = {
    {"X ('a'='b', 'fs.s3a.secret.key' = 'k\\'k', 'c'='d')",
     "X ('a'='b', 'fs.s3a.secret.key' = '***', 'c'='d')"},
    {"X (\"my.PASSWORD\" /* ' */ = \"k\" 'k')", "X (\"my.PASSWORD\" /* ' */ = \"***')"},
    {"X ('fs.azure.account.key.a.blob.core.windows.net'='k')",
     "X ('fs.azure.account.key.a.blob.core.windows.net'='***')"},
    {"X ('a'='b, 's3.secret-access-key'='k')", "X ('a'='b, 's3.secret-access-key'='***')"},
    {"X ('a.password='k')", "X ('a.password='***')"},
    {"X ('a.password'='k k", "X ('a.password'='***"},
    {"X ('a.password'=k/k )", "X ('a.password'=*** )"},
    {"X '{\"client_secret\": \"k\"}', 1", "X '{\"client_secret\": \"***\"}', 1"},
    {"UPDATE t SET password = 'k' WHERE a = 1", "UPDATE t SET password = '***' WHERE a = 1"},
    {"X password NOT IN ('k', \"k\") OR a = 'b'", "X password NOT IN ('***', \"***\") OR a = 'b'"},
    {"X 'k' <> t.pwd OR `secret` LIKE 'k%'", "X '***' <> t.pwd OR `secret` LIKE '***'"},
    {"X password = sha2('k', 256), a = 'b'", "X password = sha2('***', 256), a = 'b'"},
    {"X lower(password) = 'k'", "X lower(password) = '***'"},
    {"X 'a', password, f('b') FROM t WHERE pwd IN (SELECT c FROM u)", NULL},
    {"set hiveconf:fs.s3a.access.key k; k", "set hiveconf:fs.s3a.access.key ***"},
    {"SETT fs.s3a.secret.key = k", "SETT fs.s3a.secret.key = ***"},
    {"X 's3a://id:k/k@bucket/a', 'b'", "X 's3a://***@bucket/a', 'b'"},
    {"X 'https://k@host/a?x=1&sig=k&y=2'", "X 'https://***@host/a?x=1&sig=***&y=2'"},
    {"X 'jdbc:a://h;pwd=#k', 2", "X 'jdbc:a://h;pwd=***', 2"},
    {"X AES_ENCRYPT(f(a, ','), unhex('k)')), b", "X AES_ENCRYPT(f(a, ','), ***), b"},
    {"X aes_decrypt (aes_encrypt(a, 'k'), 'k')", "X aes_decrypt (aes_encrypt(a, ***), ***)"},
    {"X `aes_encrypt`(a, 'k')", "X `aes_encrypt`(a, ***)"},
    {"X aes_encrypt('a, 'k')", "X aes_encrypt(***"},
    {"X IDENTIFIED WITH p BY 'k' Y", "X IDENTIFIED WITH p BY '***' Y"},
    {"X WITH PASSWORD 'k'", "X WITH PASSWORD '***'"},
    {"/* a */ Scurb k", "/* a */ Scurb ***"},
    /* A comment or a string cannot hide the rest of its statement from the audit log. */
    {"/* password=' */ DROP TABLE t", "/* password='****/ DROP TABLE t"},
    {"X 'aes_encrypt(a, ' FROM t", NULL},
    {"X 'hdfs://node:8020/a@b', 'abfs://container@account/a'", NULL},
    {"SELECT password, account_key FROM t WHERE a.password = b.password AND token = 'a'", NULL},
};

TEST(secrets_are_hidden_and_nothing_else)
{
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        ck_assert_str_eq(kept(credentials_hide(statements[i][0], NULL)),
                         statements[i][1] ? statements[i][1] : statements[i][0]);
}

TEST(any_text_can_be_searched)
{
    static const char *const parts[] = {
        "'", "\"", "`", "\\", "/*", "*/",  "--", "\n",  "#",        " ",           "(",
        ")", ",",  "=", ":",  "@",  "://", "a",  "set", "password", "aes_encrypt", "identified by",
        "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 12); left--;)
            g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_autoptr(GString) found = g_string_new(NULL);
        g_autofree char *exact = g_strdup(text->str);
        g_autofree char *hidden = credentials_hide(exact, found);
        if (!g_utf8_validate(hidden, -1, NULL) || (!found->len && !g_str_equal(hidden, exact)))
            ck_abort_msg("%s became %s", exact, hidden);
    }
}

TEST(an_error_loses_what_it_repeats_of_a_secret)
{
    ck_assert_str_eq(
        kept(credentials_hide_echoes("error at 'HUNTE...': no 'k' here", "'hunter2''k' ")),
        "error at *** no *** here");
}

TEST(values_that_overlap_are_scrubbed_whole)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autofree char *longest = g_strnfill(NEEDLE_MAX_CHARACTERS, 'x');
    g_ptr_array_add(values, "smith");
    g_ptr_array_add(values, "ann.smith@example.com");
    g_ptr_array_add(values, "Straße");
    g_ptr_array_add(values, longest);
    g_autoptr(Needle) needle = needle_new(values, NULL);
    char text[] = "ann.smith@example.com, STRASSE, an..., ann.s...";
    ck_assert(needle_scrub(needle, text));
    ck_assert_str_eq(text, "***, ***, an..., ***...");
    ck_assert(needle_is_in(needle, "\xff\0smith", 7));
}
