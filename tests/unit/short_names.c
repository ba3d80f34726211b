#include "server/core/auth/kerberos/short_names.h"

#include "support/suite.h"

/* The server's realm is HOME. */
static const struct {
    const char *rules, *principal, *user;
} names[] = {
    {"DEFAULT", "ann@HOME", "ann"},
    {"DEFAULT/L", "Ann@HOME", "ann"},
    {"RULE:[1:$1@$0](.*@AWAY)s/@.*/_away/ DEFAULT", "ann@AWAY", "ann_away"},
    {"RULE:[2:$2.$1]", "ann/etl@HOME", "etl.ann"},
    {"RULE:[1:$1]s/a/o/", "banana@HOME", "bonana"},
    {"RULE:[1:$1]s/a/o/g/L", "Banana@HOME", "bonono"},
    {"RULE:[1:$1]s/(a)(n)/$2\\$$10/", "ann@HOME", "n$a0n"},
    {"RULE:[1:$1](an)s/.*/x/\tRULE:[1:$1](a|ann)s/^/y/", "ann@HOME", "yann"},
};

static const struct {
    const char *rules, *principal, *cause;
} refusals[] = {
    {"DEFAULT", "ann@AWAY", "no rule"},
    {"DEFAULT", "ann@home", "no rule"},
    {"DEFAULT", "ann/admin@HOME", "no rule"},
    {"RULE:[1:$1]", "ann@AWAY", "no rule"},
    {"RULE:[1:$1@$0](.*@AWAY)s/@.*//", "ann@AWAY.EVIL", "no rule"},
    {"DEFAULT", "Ann@HOME", "lower case"},
    {"DEFAULT", "ann @HOME", "lower case"},
    {"DEFAULT/L", "\xe2\x84\xaaim@HOME", "lower case"},
    {"RULE:[1:$1@$0] DEFAULT", "ann@HOME", "no simple name"},
    {"RULE:[1:$1]s/.*//", "ann@HOME", "no simple name"},
    {"RULE:[1:$1@$0]s/@.*//", "ann\\@HOME@AWAY", "this form"},
    {"RULE:[2:$1]", "a/b/c@HOME", "this form"},
    {"RULE:[2:$1]", "WELLKNOWN/ANONYMOUS@HOME", "this form"},
    {"DEFAULT", "\xff@HOME", "this form"},
    {"DEFAULT", "ann", "this form"},
};

static const struct {
    const char *rules, *message;
} faults[] = {
    {"", "rule 1: expected"},
    {"DEFAULT default", "rule 2: expected"},
    {"RULE:[1:$1](ann", "rule 2: expected"},
    {"RULE:[3:$1]", "1 or 2 components"},
    {"RULE:[1:$2]", "$0 to $1"},
    {"RULE:[1:$]", "$0 to $1"},
    {"RULE:[1:$1]s/a/$1/", "stands for nothing"},
    {"RULE:[1:$1]s/a/\\/", "stands for nothing"},
};

TEST_EACH(rules_give_a_name, names)
{
    g_autoptr(ShortNames) rules = short_names_parse(names[_i].rules, "HOME", NULL);
    g_autofree char *user = short_names_apply(rules, names[_i].principal, NULL);
    ck_assert_pstr_eq(user, names[_i].user);
}

TEST_EACH(nobody_gets_a_name_by_accident, refusals)
{
    GError *error = NULL;
    g_autoptr(ShortNames) rules = short_names_parse(refusals[_i].rules, "HOME", NULL);
    ck_assert_ptr_null(short_names_apply(rules, refusals[_i].principal, &error));
    assert_error(&error, ERR_DENIED, refusals[_i].cause);
}

TEST_EACH(a_bad_rule_is_named, faults)
{
    GError *error = NULL;
    ck_assert_ptr_null(short_names_parse(faults[_i].rules, "HOME", &error));
    assert_error(&error, ERR_INVALID, faults[_i].message);
}
