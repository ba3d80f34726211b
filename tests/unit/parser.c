/* Each statement form, and what the parser takes from it. */
#include "sql/statement.h"
#include "support/suite.h"

static Statement *parse(const char *sql)
{
    GError *error = NULL;
    Statement *statement = statement_parse(sql, &error);
    assert_no_error(error);
    return until_test_ends(statement, (GDestroyNotify)statement_free);
}

static const struct {
    const char *sql;
    CommandKind kind;
    const char *plan, *other_plan, *pool, *name;
} plan_forms[] = {
    {"CREATE RESOURCE PLAN p", CMD_CREATE_PLAN, "p", NULL, NULL, NULL},
    {"CREATE RESOURCE PLAN IF NOT EXISTS p LIKE q", CMD_CREATE_PLAN, "p", "q", NULL, NULL},
    {"ALTER RESOURCE PLAN p VALIDATE", CMD_VALIDATE_PLAN, "p", NULL, NULL, NULL},
    {"ALTER RESOURCE PLAN p ENABLE", CMD_ENABLE_PLAN, "p", NULL, NULL, NULL},
    {"ALTER RESOURCE PLAN p ACTIVATE", CMD_ACTIVATE_PLAN, "p", NULL, NULL, NULL},
    {"ALTER RESOURCE PLAN p DISABLE;", CMD_DISABLE_PLAN, "p", NULL, NULL, NULL},
    {"ALTER RESOURCE PLAN p RENAME TO q", CMD_RENAME_PLAN, "p", "q", NULL, NULL},
    {"ALTER RESOURCE PLAN p SET DEFAULT POOL = a.b", CMD_ALTER_PLAN, "p", NULL, NULL, NULL},
    {"ALTER RESOURCE PLAN p UNSET DEFAULT POOL", CMD_ALTER_PLAN, "p", NULL, NULL, NULL},
    {"REPLACE RESOURCE PLAN p WITH q", CMD_REPLACE_PLAN, "p", "q", NULL, NULL},
    {"REPLACE ACTIVE RESOURCE PLAN WITH q", CMD_REPLACE_PLAN, NULL, "q", NULL, NULL},
    {"DROP RESOURCE PLAN IF EXISTS p", CMD_DROP_PLAN, "p", NULL, NULL, NULL},
    {"SHOW RESOURCE PLANS", CMD_SHOW_PLANS, NULL, NULL, NULL, NULL},
    {"SHOW RESOURCE PLAN p", CMD_SHOW_PLAN, "p", NULL, NULL, NULL},
    {"ENABLE WORKLOAD MANAGEMENT", CMD_ENABLE_MANAGEMENT, NULL, NULL, NULL, NULL},
    {"DISABLE WORKLOAD MANAGEMENT", CMD_DISABLE_MANAGEMENT, NULL, NULL, NULL, NULL},
    {"CREATE POOL p.a.b WITH ALLOC_FRACTION=1", CMD_CREATE_POOL, "p", NULL, "a.b", NULL},
    {"ALTER POOL p.a SET PATH = b.c", CMD_ALTER_POOL, "p", NULL, "a", NULL},
    {"ALTER POOL p.a UNSET SCHEDULING_POLICY", CMD_ALTER_POOL, "p", NULL, "a", NULL},
    {"ALTER POOL p.a ADD TRIGGER t", CMD_ATTACH_TRIGGER, "p", NULL, "a", "t"},
    {"ALTER POOL p.a DROP TRIGGER t", CMD_DETACH_TRIGGER, "p", NULL, "a", "t"},
    {"DROP POOL p.a.b.c", CMD_DROP_POOL, "p", NULL, "a.b.c", NULL},
    {"CREATE TRIGGER p.t WHEN BYTES_READ > 1 DO KILL", CMD_CREATE_TRIGGER, "p", NULL, NULL, "t"},
    {"ALTER TRIGGER p.t WHEN BYTES_READ > 1 DO LOG", CMD_ALTER_TRIGGER, "p", NULL, NULL, "t"},
    {"ALTER TRIGGER p.t ADD TO POOL a.b", CMD_ATTACH_TRIGGER, "p", NULL, "a.b", "t"},
    {"ALTER TRIGGER p.t DROP FROM UNMANAGED", CMD_DETACH_TRIGGER, "p", NULL, NULL, "t"},
    {"ALTER TRIGGER p.t ADD TO RESOURCE PLAN", CMD_ATTACH_TRIGGER, "p", NULL, NULL, "t"},
    {"DROP TRIGGER p.t", CMD_DROP_TRIGGER, "p", NULL, NULL, "t"},
    {"CREATE USER MAPPING ' Ann ' IN p TO a.b", CMD_CREATE_MAPPING, "p", NULL, "a.b", "ann"},
    {"ALTER GROUP MAPPING \"ops\" IN p UNMANAGED", CMD_ALTER_MAPPING, "p", NULL, NULL, "ops"},
    {"CREATE APPLICATION MAPPING x_to_y IN p.a", CMD_CREATE_MAPPING, NULL, NULL, "p.a", "x_to_y"},
    {"CREATE USER MAPPING 'dom\\ann' IN p TO a", CMD_CREATE_MAPPING, "p", NULL, "a", "dom\\ann"},
    {"DROP USER MAPPING 'ann' IN p", CMD_DROP_MAPPING, NULL, NULL, "p", "ann"},
    {"drop pool Plan.Default.Pool.Kill", CMD_DROP_POOL, "plan", NULL, "default.pool.kill", NULL},
    {"DROP POOL `table`.`a``b`.`Ünï`", CMD_DROP_POOL, "table", NULL, "a`b.ünï", NULL},
    {"DROP POOL 2024q1.30min", CMD_DROP_POOL, "2024q1", NULL, "30min", NULL},
    {"DROP POOL p.`a.b`", CMD_DROP_POOL, "p", NULL, "a.b", NULL},
    {"\xEF\xBB\xBF-- a\r\nDROP /* b; */ POOL\xC2\xA0p . a -- c", CMD_DROP_POOL, "p", NULL, "a",
     NULL},
};

TEST_EACH(plan_statements_parse_with_and_without_explain, plan_forms)
{
    for (int explain = 0; explain <= 1; explain++) {
        const Statement *statement =
            parse(format("%s%s", explain ? "EXPLAIN " : "", plan_forms[_i].sql));
        ck_assert_int_eq(statement->kind, STATEMENT_PLAN);
        ck_assert_int_eq(statement->explain, explain);
        ck_assert_int_eq(statement->command.kind, plan_forms[_i].kind);
        ck_assert_pstr_eq(statement->command.plan, plan_forms[_i].plan);
        ck_assert_pstr_eq(statement->command.other_plan, plan_forms[_i].other_plan);
        ck_assert_pstr_eq(statement->command.pool, plan_forms[_i].pool);
        ck_assert_pstr_eq(statement->command.name, plan_forms[_i].name);
    }
}

static const struct {
    const char *words;
    bool enable, replace;
} activations[] = {
    {"ACTIVATE", false, false},
    {"ENABLE ACTIVATE", true, false},
    {"ACTIVATE ENABLE", true, false},
    {"ACTIVATE WITH REPLACE", false, true},
    {"ENABLE ACTIVATE WITH REPLACE", true, true},
    {"ACTIVATE WITH REPLACE ENABLE", true, true},
};

TEST_EACH(activation_takes_enable_on_either_side, activations)
{
    const Command *command =
        &parse(format("ALTER RESOURCE PLAN p %s", activations[_i].words))->command;
    ck_assert_int_eq(command->kind, CMD_ACTIVATE_PLAN);
    ck_assert_int_eq(command->enable, activations[_i].enable);
    ck_assert_int_eq(command->replace, activations[_i].replace);
}

static const struct {
    const char *typed;
    double stored;
} fractions[] = {
    {"0", 0},     {"0.75", 0.75},  {"1", 1},   {"1.0", 1},      {"1.5", 0.015},
    {"75", 0.75}, {"33.3", 0.333}, {"100", 1}, {"25e-2", 0.25},
};

TEST_EACH(a_fraction_above_one_is_a_percentage, fractions)
{
    const Statement *statement =
        parse(format("ALTER POOL p.a SET ALLOC_FRACTION=%s", fractions[_i].typed));
    ck_assert_double_eq(statement->command.fraction.value, fractions[_i].stored);
}

TEST(pool_options_come_in_any_order_and_the_last_wins)
{
    const Command *command =
        &parse("CREATE POOL p.a WITH QUERY_PARALLELISM=1, USER_PARALLELISM=2, MAX_QUEUED=0, "
               "QUEUE_TIMEOUT=30 s, MEMORY_LIMIT='8GB', QUERY_MEMORY_LIMIT=512mb, MAX_FRACTION=50, "
               "SCHEDULING_POLICY='Fifo', QUERY_PARALLELISM=7")
             ->command;
    ck_assert(!command->fraction.given);
    ck_assert_int_eq(command->parallelism.value, 7);
    ck_assert_double_eq(command->max_fraction.value, 0.5);
    ck_assert_str_eq(command->policy.value, "Fifo");
    ck_assert_int_eq(command->limits[LIMIT_USER_PARALLELISM].value, 2);
    ck_assert(command->limits[LIMIT_MAX_QUEUED].given);
    ck_assert_int_eq(command->limits[LIMIT_QUEUE_TIMEOUT].value, 30000);
    ck_assert_int_eq(command->limits[LIMIT_MEMORY].value, 8 * GIB);
    ck_assert_int_eq(command->limits[LIMIT_QUERY_MEMORY].value, 512 * MIB);
}

static const struct {
    const char *typed, *shown, *meaning;
} conditions[] = {
    {"execution_time_ms>60000", "execution_time_ms > 60000", "EXECUTION_TIME_MS > 60000"},
    {"bytes_read > 10Gb", "bytes_read > 10Gb", "BYTES_READ > 10737418240"},
    {"BYTES_WRITTEN > \"1 KB\"", "BYTES_WRITTEN > \"1 KB\"", "BYTES_WRITTEN > 1024"},
    {"ELAPSED_TIME >= '30min'", "ELAPSED_TIME >= '30min'", "ELAPSED_TIME >= 1800000"},
    {"ELAPSED_TIME > 2 -- long\r\n hours", "ELAPSED_TIME > 2 hours", "ELAPSED_TIME > 7200000"},
    {"`TOTAL_TASKS` = 0", "TOTAL_TASKS = 0", "TOTAL_TASKS = 0"},
    {"QUEUE_TIME<1 or QUEUE_TIME<=2 and not QUEUE_TIME=3",
     "QUEUE_TIME < 1 OR QUEUE_TIME <= 2 AND NOT QUEUE_TIME = 3",
     "QUEUE_TIME < 1;QUEUE_TIME <= 2;QUEUE_TIME = 3;NOT;AND;OR"},
    {"( QUEUE_TIME>1 OR QUEUE_TIME>2 ) AND QUEUE_TIME>3",
     "(QUEUE_TIME > 1 OR QUEUE_TIME > 2) AND QUEUE_TIME > 3",
     "QUEUE_TIME > 1;QUEUE_TIME > 2;OR;QUEUE_TIME > 3;AND"},
};

TEST_EACH(a_condition_keeps_its_text_and_gets_base_units, conditions)
{
    const Command *command =
        &parse(format("CREATE TRIGGER p.t WHEN %s DO MOVE TO a.`b`", conditions[_i].typed))
             ->command;
    ck_assert_str_eq(command->expression, conditions[_i].shown);
    ck_assert_str_eq(kept(condition_encode(command->condition)), conditions[_i].meaning);
    ck_assert_int_eq(command->action, ACTION_MOVE);
    ck_assert_str_eq(command->destination, "a.b");
}

static const struct {
    const char *sql;
    StatementKind kind;
    const char *database, *name, *value;
} other_forms[] = {
    {"", STATEMENT_EMPTY, NULL, NULL, NULL},
    {" -- nothing\n;", STATEMENT_EMPTY, NULL, NULL, NULL},
    {"select 'the rest is not read", STATEMENT_QUERY, NULL, NULL, NULL},
    {"/* a */ WITH t AS (SELECT 1) SELECT * FROM t", STATEMENT_QUERY, NULL, NULL, NULL},
    {"(SELECT 1)", STATEMENT_QUERY, NULL, NULL, NULL},
    {"VALUES (1)", STATEMENT_QUERY, NULL, NULL, NULL},
    {"FROM t SELECT a", STATEMENT_QUERY, NULL, NULL, NULL},
    {"DROP TABLE IF EXISTS Sales.T", STATEMENT_DROP_TABLE, "sales", "t", NULL},
    {"DESCRIBE t", STATEMENT_DESCRIBE, NULL, "t", NULL},
    {"DESC SYS.WM_POOLS", STATEMENT_DESCRIBE, "sys", "wm_pools", NULL},
    {"SHOW TABLES", STATEMENT_SHOW_TABLES, NULL, NULL, NULL},
    {"SHOW TABLES IN sys", STATEMENT_SHOW_TABLES, "sys", NULL, NULL},
    {"SHOW SCHEMAS", STATEMENT_SHOW_DATABASES, NULL, NULL, NULL},
    {"USE `default`", STATEMENT_USE, "default", NULL, NULL},
    {"SET hivevar:wmPool = it's a=b ;", STATEMENT_SET, NULL, "hivevar:wmpool", "it's a=b"},
    {"SET a.b", STATEMENT_SET, NULL, "a.b", NULL},
    {"SET a=", STATEMENT_SET, NULL, "a", ""},
    {"KILL QUERIES FOR USER 'Ann'", STATEMENT_KILL_USER, NULL, "ann", NULL},
    {"KILL QUERIES FOR FINGERPRINT '00000000000000AB'", STATEMENT_KILL_FINGERPRINT, NULL,
     "00000000000000ab", NULL},
    {"KILL QUERIES IN POOL a.b", STATEMENT_KILL_POOL, NULL, "a.b", NULL},
    {"MOVE QUERY 'q1' TO a.b", STATEMENT_MOVE_QUERY, NULL, "a.b", NULL},
};

TEST_EACH(other_statements_parse, other_forms)
{
    const Statement *statement = parse(other_forms[_i].sql);
    ck_assert_int_eq(statement->kind, other_forms[_i].kind);
    ck_assert_pstr_eq(statement->database, other_forms[_i].database);
    ck_assert_pstr_eq(statement->name, other_forms[_i].name);
    ck_assert_pstr_eq(statement->value, other_forms[_i].value);
}

TEST(kill_query_takes_several_ids)
{
    const Statement *statement = parse("KILL QUERY 'a' \"b\", 'c'");
    ck_assert_int_eq(statement->kind, STATEMENT_KILL_QUERY);
    ck_assert_uint_eq(statement->query_ids->len, 3);
    ck_assert_str_eq(statement->query_ids->pdata[2], "c");
}

TEST(create_external_table_gives_columns_and_location)
{
    static const char *const expected[][2] = {
        {"date", "timestamp"}, {"user", "decimal(12,2)"}, {"n", "double"}, {"a b", "varchar(9)"}};
    const Statement *statement =
        parse("CREATE EXTERNAL TABLE IF NOT EXISTS db.t (Date TIMESTAMP COMMENT 'it\\'s', "
              "user DECIMAL(12, 2), n DOUBLE\r\n  PRECISION, `a b` varchar(9)) COMMENT 'c' "
              "STORED AS Parquet LOCATION '/Data/\\u00e9'");
    ck_assert_int_eq(statement->kind, STATEMENT_CREATE_TABLE);
    ck_assert(statement->tolerant);
    ck_assert_str_eq(statement->draft->location, "/Data/é");
    ck_assert_str_eq(statement->draft->comment, "c");
    ck_assert_uint_eq(statement->draft->columns->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < statement->draft->columns->len; i++) {
        const Column *column = statement->draft->columns->pdata[i];
        ck_assert_str_eq(column->name, expected[i][0]);
        ck_assert_str_eq(kept(datatype_format(column->type)), expected[i][1]);
        ck_assert_pstr_eq(column->comment, i == 0 ? "it's" : NULL);
    }
}
