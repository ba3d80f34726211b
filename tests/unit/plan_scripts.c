#include "base/text.h"
#include "server/statement/plans/script.h"
#include "support/admin.h"
#include "support/dump.h"
#include "support/random.h"
#include "support/random_sql.h"
#include "wm/plan/ddl.h"
#include "wm/plan/edit_install.h"

#define SEEDS 20
#define STATEMENTS 400

/* NULL if the script is refused, or else the differences. */
static const char *apply(const char *script, GError **error)
{
    g_auto(Edit) edit = {0};
    edit_init(&edit, admin.plans, admin.host);
    g_autoptr(Plan) plan = script_read_plan(script, &edit, error);
    if (!plan || !edit_install(&edit, plan, error))
        return NULL;
    ck_assert_int_eq(edit.changes->len == 0, edit.lines->len == 0);
    admin.active_changed = edit.active_changed;
    return kept(text_join(edit.lines, "\n"));
}

/* Every field but the status. */
static const char *dump_of(const Plan *plan)
{
    g_autoptr(GHashTable) plans = plans_new();
    plans_add(plans, plan_copy(plan, plan->name));
    return kept(dump_plans(plans));
}

static void check_round_trips(void)
{
    g_autoptr(GPtrArray) plans = plan_sorted(admin.plans);
    for (guint i = 0; i < plans->len; i++) {
        const char *script = kept(ddl_script(plans->pdata[i]));
        g_auto(Edit) edit = {0};
        edit_init(&edit, admin.plans, admin.host);
        GError *error = NULL;
        g_autoptr(Plan) read = script_read_plan(script, &edit, &error);
        if (!read)
            ck_abort_msg("%s in\n%.2000s", error->message, script);
        if (!g_str_equal(dump_of(read), dump_of(plans->pdata[i])))
            ck_abort_msg("This gives another plan:\n%.2000s", script);
    }
}

static const char *odd_name(GRand *random)
{
    static const char *const bits[] = {"``",  "'",  "\"", "\\",   ";",   "--", "/*",
                                       "\n#", " ",  "É",  "中",   "1",   "e5", "_to_",
                                       "%s",  "\t", "to", "user", "a.b", "x"};
    const char *name = "";
    for (int count = random_between(random, 1, 3); count; count--)
        name = format("%s%s", name, RANDOM_OF(random, bits));
    return name;
}

static const char *any_fraction(GRand *random)
{
    static const double scales[] = {1e-9, 0.01, 1, 100};
    return kept(text_from_double(g_rand_double(random) * RANDOM_OF(random, scales)));
}

/* Statements beyond those of random_statement: any numbers, and the plan's own options. */
static const char *rare_statement(GRand *random)
{
    int n = random_between(random, 1, 5000);
    const char *const forms[] = {
        "ALTER RESOURCE PLAN day UNSET QUERY_PARALLELISM",
        format("ALTER RESOURCE PLAN day SET QUERY_PARALLELISM = %d", n % 6),
        format("ALTER POOL day.a SET ALLOC_FRACTION = %s, MAX_FRACTION = %s", any_fraction(random),
               any_fraction(random)),
        format("ALTER POOL night.a SET MEMORY_LIMIT = %d000000, QUERY_MEMORY_LIMIT = %d MB, "
               "QUEUE_TIMEOUT = %d00, MAX_QUEUED = %d, USER_PARALLELISM = %d",
               n, n, n, n, n),
        "CREATE POOL day.`a. b` WITH ALLOC_FRACTION = 0, QUERY_PARALLELISM = 1",
        "CREATE TRIGGER night.spaced WHEN `queue_time` > 5 min OR BYTES_READ < \" 1 kb\" DO LOG",
    };
    return RANDOM_OF(random, forms);
}

/* Odd seeds put odd names in the place of the plain ones. */
TEST_TIMES(any_plan_round_trips_through_its_ddl, SEEDS)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    static const char *const plain[] = {"day", "a", "x", "slow", "'ann'"};
    const char *odd[G_N_ELEMENTS(plain)];
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        odd[i] = _i % 2 ? format("`%s`", odd_name(random)) : plain[i];

    g_autoptr(GRegex) words = g_regex_new("('ann'|\\w+)", 0, 0, NULL);
    int accepted = 0;
    for (int n = 0; n < STATEMENTS; n++) {
        const char *sql =
            random_one_in(random, 6) ? rare_statement(random) : random_statement(random);
        g_auto(GStrv) parts = g_regex_split(words, sql, 0);
        for (char **part = parts; *part; part++)
            for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
                if (g_str_equal(*part, plain[i]))
                    plan_set_text(part, odd[i]);
        g_autoptr(GError) error = NULL;
        if (try_statement(kept(g_strjoinv("", parts)), &error)) {
            accepted++;
            check_round_trips();
        }
    }
    ck_assert_int_gt(accepted, STATEMENTS / 20);
}

TEST(the_guides_plan_is_printed_as_it_is_enforced)
{
    run(guide_plan);
    run("ALTER RESOURCE PLAN high_concurr_rp RENAME TO p; ALTER RESOURCE PLAN p ENABLE");
    ck_assert_pstr_eq(
        run("SHOW CREATE RESOURCE PLAN p"),
        "CREATE RESOURCE PLAN p WITH QUERY_PARALLELISM = 15;\n"
        "ALTER RESOURCE PLAN p UNSET DEFAULT POOL;\n"
        "DROP POOL p.default;\n"
        "CREATE POOL p.bi_pool WITH ALLOC_FRACTION = 0.75, QUERY_PARALLELISM = 5;\n"
        "CREATE POOL p.etl_pool WITH ALLOC_FRACTION = 0.25, QUERY_PARALLELISM = 10;\n"
        "CREATE APPLICATION MAPPING 'tableau' IN p TO bi_pool;\n"
        "CREATE TRIGGER p.slow_query WHEN execution_time_ms > 60000 DO MOVE TO etl_pool;\n"
        "ALTER TRIGGER p.slow_query ADD TO POOL bi_pool;");
}

static const char *const status_changes[] = {"VALIDATE", "ENABLE", "ENABLE ACTIVATE"};

TEST_EACH(a_script_that_was_applied_or_run_changes_nothing_more, status_changes)
{
    ck_assert_ptr_nonnull(apply(guide_plan, NULL));
    const char *change = format("ALTER RESOURCE PLAN high_concurr_rp %s", status_changes[_i]);
    run(change);
    ck_assert_pstr_eq(apply(guide_plan, NULL), "");
    ck_assert_pstr_eq(apply(format("%s%s", guide_plan, change), NULL), "");
    ck_assert(!admin.active_changed);
    run("ALTER RESOURCE PLAN high_concurr_rp DISABLE");
    ck_assert_pstr_eq(apply(guide_plan, NULL), "");
}

TEST(a_script_raises_a_status_and_never_lowers_one)
{
    run("CREATE RESOURCE PLAN a; ALTER RESOURCE PLAN a ENABLE ACTIVATE; CREATE RESOURCE PLAN b");
    ck_assert_pstr_eq(apply("CREATE RESOURCE PLAN b; ALTER RESOURCE PLAN b ENABLE", NULL),
                      "+ ALTER RESOURCE PLAN b ENABLE;");
    ck_assert_pstr_eq(apply("CREATE RESOURCE PLAN a; ALTER RESOURCE PLAN a ENABLE", NULL), "");
    apply("CREATE RESOURCE PLAN b WITH QUERY_PARALLELISM = 2", NULL);
    ck_assert(!admin.active_changed);
    ck_assert_pstr_eq(statuses(), "a=ACTIVE b=ENABLED");
    apply("CREATE RESOURCE PLAN c LIKE b; ALTER RESOURCE PLAN c ENABLE ACTIVATE", NULL);
    ck_assert(admin.active_changed);
    ck_assert_pstr_eq(statuses(), "a=ENABLED b=ENABLED c=ACTIVE");
    ck_assert_int_eq(plan_named("c")->parallelism, 2);
}

TEST(a_draft_and_its_archive_stay_inside_the_script)
{
    ck_assert_pstr_eq(apply("\xEF\xBB\xBF# a title\r\ncreate resource plan draft;;\r\n"
                            "show resource plans; replace resource plan p with draft -- done",
                            NULL),
                      "+ CREATE RESOURCE PLAN p;");
    ck_assert_pstr_eq(statuses(), "p=DISABLED");
}

static const struct {
    const char *script;
    ErrorCode code;
    const char *message;
} faults[] = {
    {"-- nothing", ERR_INVALID, "describes no plan"},
    {"CREATE RESOURCE PLAN p; CREATE RESOURCE PLAN q", ERR_INVALID, "leaves p and q"},
    {"\xEF\xBB\xBF/* é */ CREATE RESOURCE PLAN p;; DROP PLAN p", ERR_SYNTAX, "line 1, column 39:"},
    {"CREATE RESOURCE PLAN p;\r\n\r\nCREATE TRIGGER p.t\r\n  WHEN nope > 1 DO KILL", ERR_INVALID,
     "line 4, column 8: Unknown counter"},
    {"CREATE RESOURCE PLAN p;\n  DROP POOL p.x", ERR_NOT_FOUND, "line 2, column 3: Cannot find"},
    {"CREATE RESOURCE PLAN p;\nDROP POOL 'x", ERR_SYNTAX, "line 2, column 11:"},
    {"CREATE RESOURCE PLAN p;\nSELECT 1", ERR_INVALID, "line 2, column 1: a plan's script"},
    {"CREATE RESOURCE PLAN p; ROLLBACK RESOURCE PLAN", ERR_INVALID, "a plan's script"},
    {"DROP RESOURCE PLAN p", ERR_PLAN_NOT_FOUND, "must create the plan"},
    {"CREATE RESOURCE PLAN p LIKE q", ERR_PLAN_NOT_FOUND, "q does not exist"},
    {"CREATE RESOURCE PLAN p; ALTER POOL p.default SET ALLOC_FRACTION = 0.5", ERR_INVALID,
     "p is invalid"},
};

TEST_EACH(a_faulty_script_changes_nothing, faults)
{
    run("CREATE RESOURCE PLAN p WITH QUERY_PARALLELISM = 3");
    const char *before = kept(dump_plans(admin.plans));
    GError *error = NULL;
    ck_assert_ptr_null(apply(faults[_i].script, &error));
    assert_error(&error, faults[_i].code, faults[_i].message);
    ck_assert_pstr_eq(kept(dump_plans(admin.plans)), before);
}
