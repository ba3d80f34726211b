/* Statements without their literals, and their fingerprints. */
#include <string.h>

#include "sql/normalize.h"
#include "support/suite.h"

static const char *normal(const char *text)
{
    return kept(normalize_text(text, "d"));
}

/* Each of the spellings has the form that comes first. */
static const char *const alike[][6] = {
    {"select a from d.t where b = ?", "SELECT A FROM T WHERE B=1",
     "select/* x */`a`\nfrom `D`.`t` -- y\n where b == 'it\\'s' ;",
     "select a from t where b = DATE '2020-01-01'", "select a from t where b = \"x\" 'y'",
     "select a from t where b = NULL"},
    {"select ?, ?, ?, ?", "select 1, -2, +3.5, .5", "select - -.5, 1., 1e-3, 2.5E+3BD",
     "select 1L, 2y, 0xFF, 1e3BD", "select true, X'ff', _UTF8 'a', timestamp'2020-01-01 00:00:00'"},
    {"select a - ?, f(a) + ?, b[?] - ? * ?", "select a-1, f(a)+1, b[0]-1*2",
     "select a - -1, f (a) + +1, b [1] - 1 * -2"},
    {"select a between ? and ?, case when b then ? else ? end - ?",
     "select a between -1 and -2, case when b then -1 else -2 end - 3"},
    {"select substring(a from ? for ?) from d.t for system_version as of ?",
     "select substring(a from -1 for -2) from t for system_version as of -3"},
    {"select a is not null, b is true, not ?", "select a IS NOT NULL, b IS TRUE, NOT false"},
    {"select a in (?), (a, b) not in ((?, ?))", "select a in (1), (a, b) not in ((1, 2))",
     "select a in (1, -2, null, 'x'), (a, b) not in ((1, 2), (3, 4))"},
    {"select a in (?, b), c in (select ?, ?)", "select a in (1, b, 2, b), c in (select 1, 2)"},
    {"insert into d.t(a, b) values (?, cast(? as int))",
     "insert into t (a, b) values (1, cast('1' as int))",
     "insert into t(a, b) values (null, cast(1 as int)), (-2, cast(2 as int));"},
    {"select * from (values (?)) v", "select * from (values (1), (2), (3)) v"},
    {"values ((?, ?)) order by 1", "values ((1, 2), (3, 4)) order by 1"},
    {"select a + interval ? day limit ?, ?", "select a + interval 1 day limit 1, 2",
     "select a + INTERVAL '-30' DAYS limit 5, 10"},
    {"select a from d.t group by 1, rollup(2, 3) order by 2 desc, ? * a, f(?, ?)",
     "select a from t group by 1, rollup (2, 3) order by 2 desc, 5 * a, f(1, 2)"},
    {"select cast(? as decimal(10, 2)), a <> ?", "select cast(1 as DECIMAL(10,2)), a != 1"},
    {"select `select`, t.order, `a b`, `1`, `é`, date, 1a", "select `SELECT`, t.`order`, "
                                                            "`A B`, `1`, `É`, `date`, `1A`"},
    {"select extract(year from a), a is distinct from b from d.t, d.u x left join e.v on a = b, "
     "d.w lateral view explode(m) z as k, v",
     "select extract(year from a), a is distinct from b from t, u x left join e.v on a = b, w "
     "lateral view explode(m) z as k, v"},
    {"select * from (d.a join [shuffle] d.b using (k)), unnest(x), lateral (select ?), d.c",
     "select * from (a join [shuffle] b using (k)), unnest(x), lateral (select 1), c"},
    {"with t as (select * from d.t), u(a) as (from t select a) select * from u",
     "with t as (select * from t), u (a) as (from t select a) select * from u"},
    {"select * from (with t as (select ?) select * from t) x, d.t",
     "select * from (with t as (select 1) select * from t) x, t"},
    {"merge into d.t using d.s on a = b when matched then update set a = ?, b = ?",
     "merge into t using s on a = b when matched then update set a = 1, b = 2"},
    {"from d.s insert overwrite table d.t partition(p = ?) select a insert overwrite directory ?",
     "from s insert overwrite table t partition (p = 1) select a insert overwrite directory '/x'"},
    {"use d; create table t location ? as select ? from u",
     "CREATE TABLE t LOCATION '/secret' AS SELECT 1 FROM u"},
    {"use d; explain select ?", "EXPLAIN SELECT 1"},
    {"select ?", "select 'secret", "select /* secret", "select `secret"},
};

TEST_EACH(spellings_and_literals_do_not_matter, alike)
{
    for (size_t i = 1; i < G_N_ELEMENTS(alike[_i]) && alike[_i][i]; i++)
        ck_assert_str_eq(normal(alike[_i][i]), alike[_i][0]);
}

static const char *const unlike[][2] = {
    {"select a, b from t group by 1", "select a, b from t group by 2"},
    {"select a, b from t order by a, 1;", "select a, b from t order by a, 2;"},
    {"select a from t group by grouping sets ((1))",
     "select a from t group by grouping sets ((2))"},
    {"select a - 1", "select a + 1"},
    {"select -a", "select a"},
    {"select a is null", "select a is true"},
    {"select null", "select `null`"},
    {"select f(1)", "select f(1, 1)"},
    {"select a1", "select a2"},
    {"select `a.b`", "select a.b"},
    {"select a in (b)", "select a in (b, c)"},
    {"values (1)", "values (1, 2)"},
    {"select a + interval 1 day", "select a + interval 1 month"},
};

TEST_EACH(all_else_matters, unlike)
{
    ck_assert_str_ne(normal(unlike[_i][0]), normal(unlike[_i][1]));
}

TEST(the_database_matters_only_to_names_that_lack_one)
{
    ck_assert_str_eq(kept(normalize_text("select * from t", "a b")), "select * from `a b`.t");
    ck_assert_str_eq(kept(normalize_text("select * from d.t", "e")), normal("select * from t"));
    ck_assert_str_ne(kept(normalize_text("describe t", "e")), normal("describe t"));
}

/* Users' triggers name these. Never change one. */
static const char *const pinned[][2] = {
    {"SELECT 1", "e1c71d1661ae46e0"},
    {"SELECT origin, count(*) FROM flights WHERE delay > -5 AND day IN (DATE '2020-01-01', NULL) "
     "GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
     "d32daeb525bf43e2"},
    {"WITH c AS (SELECT * FROM e.t) INSERT INTO `U` SELECT CAST(a AS DECIMAL(9, 2)) FROM c",
     "68ce512c75864783"},
    {"CREATE TABLE t AS VALUES (1, 'a'), (2, 'b')", "627f668f3a8033f3"},
};

TEST_EACH(fingerprints_are_the_same_in_every_release, pinned)
{
    FingerprintText text = fingerprint_format(normalize_fingerprint(normal(pinned[_i][0])));
    ck_assert_str_eq(text.digits, pinned[_i][1]);
}

/* One generator draws what a query says, and another how it is spelled. */
typedef struct {
    GRand *meaning;
    GRand *spelling;
    GString *text;
    GString *choices; /* of the first */
} Writer;

#define PICK(writer, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[g_rand_int_range(                                              \
        (writer)->spelling, 0, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static int choose(Writer *writer, int count)
{
    int choice = g_rand_int_range(writer->meaning, 0, count);
    g_string_append_c(writer->choices, (char)('a' + choice));
    return choice;
}

static void say(Writer *writer, const char *text)
{
    for (; *text; text++)
        g_string_append_c(writer->text,
                          g_rand_boolean(writer->spelling) ? g_ascii_toupper(*text) : *text);
    g_string_append(writer->text, PICK(writer, " ", "\n\t", " /* 77 */", " -- '77\n"));
}

static void say_name(Writer *writer, const char *stem)
{
    const char *quote = PICK(writer, "", "`");
    g_autofree char *name = g_strdup_printf("%s%s%d%s", quote, stem, choose(writer, 3), quote);
    say(writer, name);
}

static void say_literal(Writer *writer)
{
    say(writer, PICK(writer, "77", "-77", "+ 77.5", ".77", "77L", "77e-2", "'77'", "\"(77,\"",
                     "'\\'77' '77'", "date '1977-01-01'", "null", "true"));
}

static void say_query(Writer *writer, int depth);

/* NOLINTBEGIN(misc-no-recursion) */
static void say_value(Writer *writer, int depth)
{
    static const char *const operators[] = {"+", "-", "*", "<", "and", "like"};
    int form = choose(writer, depth ? 6 : 2);
    if (form < 2) {
        form ? say_name(writer, "c") : say_literal(writer);
        return;
    }
    if (form == 2)
        say_name(writer, "f");
    say(writer, "(");
    (form == 3 ? say_query : say_value)(writer, depth - 1);
    if (form == 4) {
        say(writer, operators[choose(writer, G_N_ELEMENTS(operators))]);
        say_value(writer, depth - 1);
    } else if (form == 5) {
        say(writer, "in (");
        for (int left = g_rand_int_range(writer->spelling, 1, 5); left--;) {
            say_literal(writer);
            say(writer, left ? "," : ")");
        }
    }
    say(writer, ")");
}

static void say_query(Writer *writer, int depth)
{
    static const char *const endings[] = {"", "group by 1", "group by 2", "order by 1, 2 desc"};
    say(writer, "select");
    say_value(writer, depth);
    say(writer, PICK(writer, "from", "from d.", "from `d` ."));
    say_name(writer, "t");
    say(writer, "where");
    say_value(writer, depth);
    say(writer, endings[choose(writer, G_N_ELEMENTS(endings))]);
}
/* NOLINTEND(misc-no-recursion) */

TEST(random_queries_share_a_form_exactly_if_they_say_the_same)
{
    g_autoptr(GHashTable) forms = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) meanings = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GRand) spelling = g_rand_new_with_seed(1);
    for (guint32 round = 0; round < 3000; round++) {
        g_autoptr(GRand) meaning = g_rand_new_with_seed(round / 3);
        Writer writer = {meaning, spelling, g_string_new(NULL), g_string_new(NULL)};
        say_query(&writer, 2);
        say(&writer, PICK(&writer, "", ";"));
        const char *text = kept(g_string_free(writer.text, FALSE));
        char *choices = kept(g_string_free(writer.choices, FALSE));
        char *form = (char *)normal(text);
        const char *known_form = g_hash_table_lookup(forms, choices);
        const char *known_choices = g_hash_table_lookup(meanings, form);
        if (strstr(form, "77") || (known_form && !g_str_equal(known_form, form)) ||
            (known_choices && !g_str_equal(known_choices, choices)))
            ck_abort_msg("%s\nbecame\n%s", text, form);
        g_hash_table_insert(forms, choices, form);
        g_hash_table_insert(meanings, form, choices);
    }
    ck_assert_uint_gt(g_hash_table_size(forms), 500);
}

TEST(any_text_has_a_form_of_bounded_size_without_its_values)
{
    static const char *const pieces[] = {
        "(",    ")",  "[",    "]",     ",",      ".",  "-",   ";",  "in", "values", "from", "with",
        "'77'", "as", "join", "77777", "select", "by", "`a`", "``", "a",  "é",      "days", "into"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(round % 2 ? "select" : "");
        for (int i = 0; i < 30; i++)
            g_string_append_printf(text, " %s",
                                   pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *form = normalize_text(text->str, "d");
        if (strstr(form, "77") || !g_utf8_validate(form, -1, NULL))
            ck_abort_msg("%s\nbecame\n%s", text->str, form);
    }
    const char *deep = format("select %s1%s", repeated("a in (", 5000), repeated(")", 5000));
    ck_assert_uint_eq(strlen(normal(deep)), strlen(deep));
    const char *wide = format("select * from t%s", repeated(", t", 50000));
    ck_assert_uint_lt(strlen(kept(normalize_text(wide, repeated("d", 100)))), 2 * strlen(wide));
}
