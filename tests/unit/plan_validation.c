/* VALIDATE, the automatic default pool, and SHOW RESOURCE PLAN. */
#include "support/admin.h"

#define POOL(path, fraction, parallelism)                                                          \
    "CREATE POOL p." #path " WITH ALLOC_FRACTION=" #fraction ", QUERY_PARALLELISM=" #parallelism ";"
#define SET_DEFAULT(options) "ALTER POOL p.default SET " options ";"
#define SET_PARALLELISM(count) "ALTER RESOURCE PLAN p SET QUERY_PARALLELISM=" #count ";"
#define TRIGGER(rule) "CREATE TRIGGER p.t WHEN " rule ";"
#define ADD_TO(scope) "ALTER TRIGGER p.t ADD TO " scope ";"
#define NO_DEFAULT "ALTER RESOURCE PLAN p UNSET DEFAULT POOL;"
#define ROOT_SUM "Sum of root children pools' alloc fraction should be 1.0 got: "
#define SLOT_SUM "Sum of all pools' query parallelism: "

/* Each script starts from a new plan, whose automatic pool has a parallelism of 4. */
static const struct {
    const char *script, *findings;
} verdicts[] = {
    {"", ""},
    {NO_DEFAULT "DROP POOL p.default", ""},
    {SET_DEFAULT("QUERY_PARALLELISM=0"), "Invalid query parallelism for pool: default"},
    {SET_DEFAULT("ALLOC_FRACTION=0.7") POOL(a, 0.1, 1), ROOT_SUM "0.8"},
    {SET_DEFAULT("ALLOC_FRACTION=0.999995"), ""},
    {SET_DEFAULT("ALLOC_FRACTION=0.99998"), ROOT_SUM "0.99998"},
    {SET_DEFAULT("ALLOC_FRACTION=99") POOL(a, 1, 1),
     ROOT_SUM "1.99 (ALLOC_FRACTION=1 means 100%; write 0.01 for 1%)"},
    {POOL(a, 0.8, 1) POOL(b, 0.4, 1), ROOT_SUM "1.2"},
    {POOL(default.x, 0.3, 1) POOL(default.y, 0.7, 1), ""},
    {POOL(default.x, 0.3, 1) POOL(default.y, 0.75, 1),
     "Sum of children pools' alloc fraction should be at most 1.0 got: 1.05 for pool: default"},
    {SET_PARALLELISM(6) POOL(default.x, 0.5, 2), ""},
    {SET_PARALLELISM(5) POOL(default.x, 0.5, 2),
     SLOT_SUM "6 exceeds resource plan query parallelism: 5"},
    {SET_PARALLELISM(5), "warn: " SLOT_SUM "4 is less than resource plan query parallelism: 5"},
    {SET_DEFAULT("QUERY_PARALLELISM=256"), ""},
    {SET_DEFAULT("QUERY_PARALLELISM=257"),
     SLOT_SUM "257 exceeds the server's max_executors setting: 256"},
    {SET_DEFAULT("MEMORY_LIMIT=1GB, QUERY_MEMORY_LIMIT=1GB"), ""},
    {SET_DEFAULT("MEMORY_LIMIT=4GB, MAX_READ_RATE=1MB"), ""},
    {SET_DEFAULT("MEMORY_LIMIT=4097MB"),
     "warn: Sum of all pools' MEMORY_LIMIT: 4097MB exceeds the server's memory_limit: 4096MB, so a "
     "query may be killed inside its pool's limit"},
    {SET_DEFAULT("MEMORY_LIMIT=1GB, QUERY_MEMORY_LIMIT=1025MB"),
     "QUERY_MEMORY_LIMIT exceeds MEMORY_LIMIT for pool: default"},
    {TRIGGER("BYTES_READ > 1 DO MOVE TO gone"), ""},
    {TRIGGER("BYTES_READ > 1 DO MOVE TO gone") ADD_TO("POOL default"),
     "Trigger t moves queries to pool gone, which does not exist"},
    {TRIGGER("BYTES_READ > 1 DO MOVE TO gone") ADD_TO("RESOURCE PLAN"),
     "Trigger t moves queries to pool gone, which does not exist"},
    {TRIGGER("BYTES_READ > 1 DO MOVE TO default") ADD_TO("UNMANAGED"),
     "warn: Trigger t is added to UNMANAGED, where a MOVE has no effect"},
    {TRIGGER("BYTES_READ > 1 DO KILL"), ""},
    {TRIGGER("BYTES_READ > 1 DO KILL") NO_DEFAULT,
     "warn: Trigger t is attached to nothing, so it kills queries that no mapping covers"},
    {TRIGGER("BYTES_READ > 1 OR shuffle_bytes > 1GB DO LOG"),
     "warn: Trigger t uses the counter SHUFFLE_BYTES, which no configured engine reports"},
    {SET_PARALLELISM(9) SET_DEFAULT("ALLOC_FRACTION=0.5"),
     ROOT_SUM "0.5\nwarn: " SLOT_SUM "4 is less than resource plan query parallelism: 9"},
};

TEST_EACH(validate_lists_errors_then_warnings_and_only_errors_block, verdicts)
{
    const char *findings = verdicts[_i].findings;
    run("CREATE RESOURCE PLAN p");
    run(verdicts[_i].script);
    ck_assert_str_eq(run("ALTER RESOURCE PLAN p VALIDATE"), findings);
    ck_assert_int_eq(try_statement("ALTER RESOURCE PLAN p ENABLE", NULL),
                     !*findings || g_str_has_prefix(findings, "warn: "));
}

TEST(a_new_plan_has_an_automatic_default_pool)
{
    run("CREATE RESOURCE PLAN bare; CREATE RESOURCE PLAN sized WITH QUERY_PARALLELISM=9;"
        "ALTER RESOURCE PLAN sized SET QUERY_PARALLELISM=20");
    ck_assert_str_eq(plan_named("bare")->default_pool, "default");
    ck_assert_double_eq(pool_named("bare", "default")->fraction, 1);
    ck_assert_int_eq(pool_named("bare", "default")->parallelism, 4);
    ck_assert_int_eq(pool_named("sized", "default")->parallelism, 9);
}

static const struct {
    const char *script, *taken;
} yields[] = {
    {POOL(a, 0.7, 3), "ALLOC_FRACTION=0.3, QUERY_PARALLELISM=4."},
    {POOL(a, 75, 3) POOL(b, 25, 3), "ALLOC_FRACTION=0.0, QUERY_PARALLELISM=4."},
    {SET_PARALLELISM(7) POOL(a, 0.5, 3) POOL(a.x, 0.5, 2),
     "ALLOC_FRACTION=0.5, QUERY_PARALLELISM=2."},
    {SET_PARALLELISM(99) POOL(a, 0.5, 3), "ALLOC_FRACTION=0.5, QUERY_PARALLELISM=4."},
};

TEST_EACH(the_untouched_automatic_pool_takes_what_is_left_at_enable, yields)
{
    run(format("CREATE RESOURCE PLAN p; %s ALTER RESOURCE PLAN p VALIDATE", yields[_i].script));
    const Pool *pool = pool_named("p", "default");
    ck_assert_double_eq(pool->fraction, 1);
    run("ALTER RESOURCE PLAN p ENABLE");
    assert_contains(admin.notices, yields[_i].taken);
    ck_assert_str_eq(format("ALLOC_FRACTION=%.1f, QUERY_PARALLELISM=%d.", pool->fraction,
                            (int)pool->parallelism),
                     yields[_i].taken);
}

TEST(the_automatic_pool_is_dropped_when_no_parallelism_is_left)
{
    run("CREATE RESOURCE PLAN p WITH QUERY_PARALLELISM=3;" POOL(a, 0.9, 3));
    refuse("ALTER RESOURCE PLAN p ENABLE", ERR_INVALID, "0.9 (no parallelism is left");
    run("ALTER POOL p.a SET ALLOC_FRACTION=1; ALTER RESOURCE PLAN p ENABLE");
    assert_contains(admin.notices, "was dropped. Unmapped queries run unmanaged.");
    ck_assert_ptr_null(plan_pool(plan_named("p"), "default"));
    ck_assert_ptr_null(plan_named("p")->default_pool);
}

static const char *const touches[] = {
    SET_DEFAULT("QUERY_PARALLELISM=4"),
    POOL(default.x, 0.5, 1),
    "CREATE USER MAPPING 'ann' IN p TO default;",
    "ALTER RESOURCE PLAN p SET DEFAULT POOL=default;",
    TRIGGER("BYTES_READ > 1 DO KILL") ADD_TO("POOL default"),
    TRIGGER("BYTES_READ > 1 DO MOVE TO default"),
};

TEST_EACH(an_automatic_pool_that_was_touched_does_not_yield, touches)
{
    run(format("CREATE RESOURCE PLAN p; %s" POOL(a, 0.5, 1), touches[_i]));
    refuse("ALTER RESOURCE PLAN p ENABLE", ERR_INVALID, ROOT_SUM "1.5");
}

TEST(the_automatic_pool_yields_only_once)
{
    run("CREATE RESOURCE PLAN p;" POOL(a, 0.5, 1) "ALTER RESOURCE PLAN p ENABLE ACTIVATE;"
                                                  "ALTER RESOURCE PLAN p DISABLE;" POOL(b, 0.25,
                                                                                        1));
    refuse("ALTER RESOURCE PLAN p ENABLE", ERR_INVALID, ROOT_SUM "1.25");
}

TEST(the_automatic_pool_yields_when_its_plan_replaces_the_active_one)
{
    run("CREATE RESOURCE PLAN live; ALTER RESOURCE PLAN live ENABLE ACTIVATE;"
        "CREATE RESOURCE PLAN p LIKE live;" POOL(a, 0.75, 1) "REPLACE ACTIVE RESOURCE PLAN WITH p");
    ck_assert_double_eq(pool_named("live", "default")->fraction, 0.25);
    ck_assert_double_eq(pool_named("live_old_0", "default")->fraction, 1);
}

TEST(show_draws_the_plan_as_hive_does)
{
    run("CREATE RESOURCE PLAN p;" POOL(web, 0.8, 5) POOL(web.small, 0.25, 1)
            POOL(web.wide, 0.5, 2));
    run("ALTER POOL p.default SET ALLOC_FRACTION=0.2, SCHEDULING_POLICY='Fifo', MAX_FRACTION=0.5,"
        "  MEMORY_LIMIT=2048MB, QUEUE_TIMEOUT=120s;"
        "ALTER RESOURCE PLAN p SET DEFAULT POOL=web;"
        "CREATE TRIGGER p.slow WHEN ELAPSED_TIME > '1min' DO MOVE TO default;"
        "CREATE TRIGGER p.big WHEN BYTES_READ > 10GB DO KILL;"
        "CREATE TRIGGER p.note WHEN QUEUE_TIME > 5 DO LOG;"
        "CREATE TRIGGER p.spare WHEN ROWS_RETURNED > 9 DO KILL;"
        "ALTER POOL p.web ADD TRIGGER slow; ALTER POOL p.web ADD TRIGGER big;"
        "ALTER TRIGGER p.big ADD TO UNMANAGED; ALTER TRIGGER p.note ADD TO RESOURCE PLAN;"
        "CREATE APPLICATION MAPPING 'app' IN p TO web; CREATE GROUP MAPPING 'bi' IN p TO web;"
        "CREATE GROUP MAPPING 'ops' IN p UNMANAGED");
    for (int i = 7; i > 0; i--)
        run(format("CREATE USER MAPPING 'u%d' IN p TO web", i));
    ck_assert_str_eq(run("SHOW RESOURCE PLAN p"),
                     "p[status=DISABLED,parallelism=null,defaultPool=web]\n"
                     " +  web[allocFraction=0.8,schedulingPolicy=null,parallelism=5]\n"
                     "     |  trigger big: if (BYTES_READ > 10GB) { KILL }\n"
                     "     |  trigger slow: if (ELAPSED_TIME > '1min') { MOVE TO default }\n"
                     "     |  mapped for users: u1, u2, u3, u4, u5 and 2 others\n"
                     "     |  mapped for groups: bi\n"
                     "     |  mapped for applications: app\n"
                     "     |  mapped for default\n"
                     "     +  wide[allocFraction=0.5,schedulingPolicy=null,parallelism=2]\n"
                     "     +  small[allocFraction=0.25,schedulingPolicy=null,parallelism=1]\n"
                     " +  default[allocFraction=0.2,schedulingPolicy=Fifo,parallelism=4]\n"
                     "     |  limits: MAX_FRACTION=0.5, MEMORY_LIMIT=2GB, QUEUE_TIMEOUT=2min\n"
                     " +  <unmanaged queries>\n"
                     "     |  trigger big: if (BYTES_READ > 10GB) { KILL }\n"
                     "     |  mapped for groups: ops\n"
                     " +  <all queries>\n"
                     "     |  trigger note: if (QUEUE_TIME > 5) { LOG }\n"
                     " +  <global triggers>\n"
                     "     |  trigger spare: if (ROWS_RETURNED > 9) { KILL }");
}

TEST(a_server_with_a_cluster_warns_that_rates_stop_short_of_it)
{
    admin.host.has_cluster = true;
    run("CREATE RESOURCE PLAN p; ALTER POOL p.default SET MAX_WRITE_RATE='1MB/s'");
    g_autoptr(Validation) validation = validate_plan(plan_named("p"), admin.host);
    ck_assert_uint_eq(validation->warnings->len, 1);
    ck_assert_str_eq(validation->warnings->pdata[0],
                     "The MAX_WRITE_RATE of pool default does not hold for its queries on Trino");
}
