/* What the parser refuses, where it says the fault is, and both sides of each of its limits. */
#include "sql/statement.h"
#include "support/suite.h"

#define WHEN "CREATE TRIGGER p.t WHEN "
#define TABLE "CREATE EXTERNAL TABLE t "

static GError *error_of(const char *sql)
{
    GError *error = NULL;
    g_autoptr(Statement) statement = statement_parse(sql, &error);
    ck_assert((statement == NULL) == (error != NULL));
    return error;
}

static const struct {
    const char *sql, *message;
} syntax_errors[] = {
    {"CREATE RESOURCE PLAM p", "line 1, column 17: syntax error at 'PLAM': expected PLAN"},
    {"DROP POOL p", "line 1, column 12: syntax error at the end of the statement: expected '.'"},
    {"DROP POOL p.a b",
     "line 1, column 15: syntax error at 'b': expected '.' or the end of the statement"},
    {WHEN "BYTES_READ > 1\r\n  DO STOP",
     "line 2, column 6: syntax error at 'STOP': expected KILL, LOG or MOVE"},
    {WHEN "BYTES_READ <> 1 DO KILL",
     "line 1, column 36: syntax error at '<>': expected '>', '>=', '<', '<=' or '='"},
    {"ALTER POOL p.a SET ALLOC_FRACTION=-1",
     "line 1, column 35: syntax error at '-': expected a number"},
    {"ALTER POOL p.a SET ALLOC_FRACTION=.5",
     "line 1, column 35: syntax error at '.': expected a number"},
    {"ALTER POOL p.a SET SCHEDULING_POLICY=fair",
     "line 1, column 38: syntax error at 'fair': expected a quoted string"},
    {"CREATE RESOURCE PLAN p WITH DEFAULT POOL=a",
     "line 1, column 29: syntax error at 'DEFAULT': expected QUERY_PARALLELISM"},
    {"SHOW RESOURCE PLAN table", "line 1, column 20: syntax error at 'table': expected a name\n"
                                 "Hint: That word is reserved. As a name it needs backticks."},
    {"SHOW RESOURCE PLANS; USE a",
     "line 1, column 22: syntax error at 'USE': expected the end of the statement"},
    {"DROP POOL `éé`.'a'", "line 1, column 16: syntax error at 'a': expected a name"},
    {"\xEF\xBB\xBF"
     "DROP POOL 'a'",
     "line 1, column 11: syntax error at 'a': expected a name"},
    {"KILL QUERY\n'a",
     "line 2, column 1: syntax error: this quote never ends: expected a closing '"},
    {"USE `a``", "line 1, column 5: syntax error: this quote never ends: expected a closing `"},
    {"USE a /* b *", "line 1, column 7: syntax error: this comment never ends: expected */"},
    {"USE \x1b",
     "line 1, column 5: syntax error at '\\x1b': expected a name, a value or an operator"},
    {"KILL QUERY “a”",
     "line 1, column 12: syntax error at '“': expected a name, a value or an operator\n"
     "Hint: Strings take plain quotes, and names with such letters take backticks."},
    {"SET = 1", "line 1, column 4: syntax error: expected name=value"},
};

TEST_EACH(a_syntax_error_gives_its_place_and_what_was_expected, syntax_errors)
{
    g_autoptr(GError) error = error_of(syntax_errors[_i].sql);
    ck_assert_pstr_eq(error ? error->message : NULL, syntax_errors[_i].message);
    ck_assert_str_eq(error_sqlstate(error), "42000");
}

static const struct {
    const char *sql;
    ErrorCode code;
    const char *part;
} refusals[] = {
    {"ALTER POOL p.a SET ALLOC_FRACTION=100.1", ERR_INVALID, "column 35: expected a fraction"},
    {"ALTER POOL p.a SET ALLOC_FRACTION=1e999", ERR_INVALID, "a percentage up to 100"},
    {"ALTER POOL p.a SET ALLOC_FRACTION=0.5x", ERR_INVALID, "expected a fraction"},
    {"ALTER POOL p.a SET QUERY_PARALLELISM=1.5", ERR_INVALID, "expected a whole number"},
    {"ALTER POOL p.a SET MAX_QUEUED=5kb", ERR_INVALID, "Invalid count unit kb"},
    {"CREATE POOL p.a WITH PATH=b", ERR_SYNTAX, "at 'PATH'"},
    {"CREATE RESOURCE PLAN p WITH QUERY_PARALLELISM=1, QUERY_PARALLELISM=2", ERR_SYNTAX, "at ','"},
    {WHEN "BYTES_READ > '10k' DO KILL", ERR_INVALID, "column 38: Invalid size unit k"},
    {WHEN "BYTES_READ > 1.5GB DO KILL", ERR_INVALID, "Invalid size '1.5GB'"},
    {WHEN "BYTES_READ > '-1000' DO KILL", ERR_INVALID, "Invalid size '-1000'"},
    {WHEN "BYTES_READ > 9000PB DO KILL", ERR_INVALID, "too large"},
    {WHEN "ELAPSED_TIME > '10 millis' DO KILL", ERR_INVALID, "Invalid time unit millis"},
    {WHEN "FINGERPRINT = 'ab' DO KILL", ERR_INVALID, "column 39: a fingerprint is 16 hexadecimal"},
    {WHEN "FINGERPRINT = 1234567890123456 DO KILL", ERR_INVALID, "digits in quotes"},
    {WHEN "FINGERPRINT > '00000000000000ab' DO KILL", ERR_INVALID, "only be compared with ="},
    {"KILL QUERIES FOR FINGERPRINT '00000000000000ag'", ERR_INVALID, "16 hexadecimal digits"},
    {WHEN "CREATED_FILES > 1kb DO KILL", ERR_INVALID, "Invalid count unit kb"},
    {WHEN "ELAPSD_TIME > 1 DO KILL", ERR_INVALID,
     "column 25: Unknown counter ELAPSD_TIME\nHint: The nearest known counter is ELAPSED_TIME."},
    {"DROP POOL p.` `", ERR_INVALID, "a name cannot be empty"},
    {"DROP USER MAPPING '' IN p", ERR_INVALID, "a name cannot be empty"},
    {"DROP POOL p.`a..b`", ERR_INVALID, "a part of a pool path cannot be empty"},
    {"DROP POOL p.a.`.b`", ERR_INVALID, "a part of a pool path cannot be empty"},
    {"upsert into t values (1)", ERR_UNSUPPORTED, "column 1: UPSERT is not supported"},
    {"CREATE GLOBAL TEMPORARY VIEW v AS SELECT 1", ERR_UNSUPPORTED, "TEMPORARY VIEW is not"},
    {"EXPLAIN LOCKS SELECT 1", ERR_UNSUPPORTED, "EXPLAIN LOCKS is not supported"},
    {"EXPLAIN UPSERT INTO t VALUES (1)", ERR_UNSUPPORTED, "UPSERT is not supported"},
    {"SET ROLE r", ERR_UNSUPPORTED, "SET ROLE is not supported"},
    {"GRANT SELECT ON URI '/a' TO USER a", ERR_INVALID, "only privilege on a URI"},
    {"GRANT SELECT (a) ON DATABASE d TO USER a", ERR_INVALID, "needs ON TABLE"},
    {"GRANT UPDATE (a) ON t TO USER a", ERR_UNSUPPORTED, "Only SELECT"},
    {"GRANT LOCK ON t TO USER a", ERR_UNSUPPORTED, "The privilege lock is not supported"},
    {"GRANT CREATE ON t TO USER a", ERR_INVALID, "a privilege on a database"},
    {"GRANT SELECT TO USER a", ERR_SYNTAX, "needs ON TABLE or ON DATABASE"},
    {"GRANT r TO a", ERR_SYNTAX, "expected GROUP, USER or ROLE"},
    {"CREATE TABLE t (a INT) STORED BY ICEBERG STORED AS TEXTFILE", ERR_UNSUPPORTED,
     "stored as TEXTFILE"},
    {"CREATE TABLE t (a INT) STORED BY KUDU", ERR_UNSUPPORTED, "storage handler kudu"},
    {"CREATE TABLE t", ERR_INVALID, "needs a list of columns"},
    {"CREATE TABLE t (a INT) AS SELECT 1", ERR_INVALID, "takes its columns from the query"},
    {"CREATE TABLE t (a INT) PARTITIONED BY SPEC (week(a))", ERR_UNSUPPORTED, "transform week"},
    {"CREATE TABLE t (a INT) PARTITIONED BY SPEC (bucket(0, a))", ERR_INVALID, "above 0"},
    {"CREATE TABLE t (a INT) PARTITIONED BY SPEC (day(2, a))", ERR_INVALID, "only a column"},
    {TABLE "(a INT) LOCATION '/a' AS SELECT 1", ERR_INVALID, "takes its columns from the query"},
    {"ALTER TABLE t EXECUTE fast_forward('a')", ERR_UNSUPPORTED, "EXECUTE fast_forward"},
    {"ALTER TABLE t EXECUTE expire_snapshots(12)", ERR_INVALID, "takes a time"},
    {"ALTER TABLE t EXECUTE set_current_snapshot('x')", ERR_INVALID, "takes a snapshot's id"},
    {"ALTER TABLE t EXECUTE rollback()", ERR_SYNTAX, "column 32: syntax error at ')'"},
    {"ALTER TABLE t EXECUTE rollback(1) x", ERR_SYNTAX, "expected the end"},
    {"DESCRIBE HISTORY t BETWEEN now()", ERR_SYNTAX, "expected AND"},
    {"DESCRIBE HISTORY t FROM 1) UNION (SELECT 2", ERR_SYNTAX, "at ')'"},
    {TABLE "(a ARRAY<INT, INT>)", ERR_INVALID, "Invalid type ARRAY<INT,INT>"},
    {TABLE "(a MONEY)", ERR_UNSUPPORTED, "column 28: The type MONEY is not supported"},
    {TABLE "LIKE FILE JSON '/a'", ERR_UNSUPPORTED, "LIKE json is not supported; only LIKE PARQUET"},
    {TABLE "(a DECIMAL(5,6))", ERR_INVALID, "Invalid type DECIMAL(5,6)"},
    {TABLE "(a INT) STORED AS RCFILE LOCATION '/a'", ERR_UNSUPPORTED,
     "the format RCFILE is not supported"},
    {TABLE "(a INT) STORED AS PARQUET LOCATION '/a\\0b'", ERR_INVALID, "NUL"},
};

TEST_EACH(a_bad_value_is_refused_with_the_reason, refusals)
{
    GError *error = error_of(refusals[_i].sql);
    assert_error(&error, refusals[_i].code, refusals[_i].part);
}

static void assert_boundary(const char *inside, const char *outside, ErrorCode code,
                            const char *part)
{
    GError *error = error_of(inside);
    assert_no_error(error);
    error = error_of(outside);
    assert_error(&error, code, part);
}

static const struct {
    const char *option, *inside, *outside, *part;
} ranges[] = {
    {"QUERY_PARALLELISM", "2147483647", "2147483648", "from 0 to 2147483647"},
    {"MAX_FRACTION", "0.001", "0.0009", "at least 0.001"},
    {"MEMORY_LIMIT", "32MB", "33554431", "MEMORY_LIMIT must be at least 32MB"},
    {"QUERY_MEMORY_LIMIT", "1PB", "1025TB", "QUERY_MEMORY_LIMIT must be at most 1PB"},
    {"QUEUE_TIMEOUT", "1ms", "999us", "QUEUE_TIMEOUT must be at least 1ms"},
    {"USER_PARALLELISM", "1", "0", "USER_PARALLELISM must be at least 1"},
    {"MAX_READ_RATE", "'1kb/S'", "'1023/s'", "MAX_READ_RATE must be at least 1KB/s"},
    {"MAX_WRITE_RATE", "50MB", "0", "MAX_WRITE_RATE must be at least 1KB/s"},
    {"MAX_WRITE_RATE", "'50 MB /s'", "'50MB/min'", "Invalid rate unit MB/min"},
    {"MEMORY_LIMIT", "'50MB'", "'50MB/s'", "Invalid size unit MB/s"},
    {"MAX_QUEUED", "2147483647", "2147483648", "MAX_QUEUED must be at most 2147483647"},
};

TEST_EACH(a_pool_option_has_a_range, ranges)
{
    assert_boundary(format("ALTER POOL p.a SET %s=%s", ranges[_i].option, ranges[_i].inside),
                    format("ALTER POOL p.a SET %s=%s", ranges[_i].option, ranges[_i].outside),
                    ERR_INVALID, ranges[_i].part);
}

/* The statement is `before`, `opening` so many times, `middle`, `closing` as often, `after`. */
static const struct {
    const char *before, *opening, *middle, *closing, *after;
    int most;
    const char *part;
} growths[] = {
    {"SHOW RESOURCE PLAN ", "x", "", "", "", MAX_NAME_CHARS, "a name has at most 128"},
    {"DROP TRIGGER p.`", "é", "", "", "`", MAX_NAME_CHARS, "a name has at most 128"},
    {"DROP USER MAPPING '", "x", "", "", "' IN p", MAX_NAME_CHARS, "a name has at most 128"},
    {"DROP POOL p.", "a.", "bb", "", "", (MAX_PATH_CHARS - 2) / 2, "a pool path has at most 1024"},
    {WHEN, "(", "QUEUE_TIME > 1", ")", " DO LOG", MAX_CONDITION_NESTING, "nests at most 32 deep"},
    {WHEN, "NOT ", "QUEUE_TIME > 1", "", " DO LOG", MAX_CONDITION_NESTING, "nests at most 32 deep"},
    /* Each repeat has 20 characters and the last comparison 24. */
    {WHEN, "(QUEUE_TIME > 1) OR ", "QUEUE_TIME > 10000000000", "", " DO LOG",
     (MAX_EXPRESSION_CHARS - 24) / 20, "a condition has at most 1024"},
};

static const char *grown(int row, int count)
{
    return format("%s%s%s%s%s", growths[row].before, repeated(growths[row].opening, count),
                  growths[row].middle, repeated(growths[row].closing, count), growths[row].after);
}

TEST_EACH(names_paths_and_conditions_have_limits, growths)
{
    const char *longest = grown(_i, growths[_i].most);
    assert_boundary(longest, grown(_i, growths[_i].most + 1), ERR_LIMIT, growths[_i].part);
    assert_boundary(longest, grown(_i, 100000), ERR_LIMIT, growths[_i].part);
}

TEST(an_error_quotes_only_the_start_of_a_long_token)
{
    GError *error = error_of(format("SHOW '%s'", repeated("é", 5000)));
    assert_error(&error, ERR_SYNTAX, format("at '%s...: expected", repeated("é", 19)));
}
