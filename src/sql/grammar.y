/* Penstock's own statements. Actions fill in the Statement, whose arena holds every string. */

%require "3.8"
%define api.pure full
%define api.prefix {sql_grammar_}
%define api.token.raw
%define parse.error custom
%define parse.lac full
%param {Parse *parse}
%expect 0

%code requires {
#include "sql/parse.h"
}

%code provides {
/* The grammar's number for a keyword or symbol in upper case, or 0. */
int grammar_find_token(const char *text);

/* Defined in statement.c. */
int sql_grammar_lex(SQL_GRAMMAR_STYPE *value, Parse *parse);
}

%code {
#include "base/error.h"
#include "sql/access.h"
#include "sql/constraint_clause.h"
#include "sql/definition.h"
#include "sql/iceberg.h"
#include "sql/layout_clause.h"
#include "sql/policy_clause.h"
#include "sql/spark_clause.h"
#include "sql/verb.h"
#include "table/policy.h"

#define IS_INSERT(query_start) token_is(verb_of((query_start).text), "INSERT")
#define S (parse->statement)
#define D (parse->statement->draft)
#define C (parse->statement->command)
#define REQUIRE(succeeded) do { if (!(succeeded)) YYABORT; } while (0)
#define ONCE(token, clause) REQUIRE(definition_take_clause(parse, token, clause))
#define NEEDLESS(reason) (S->kind = STATEMENT_NEEDLESS, S->value = (reason))
#define BEGIN_CONSTRAINT(token, kind) REQUIRE(constraint_clause_begin(parse, token, kind))
#define PHRASE(result, phrase) REQUIRE(((result) = (phrase)).text)

static void yyerror(Parse *parse, const char *message);
}

%union {
    Token token;
    Phrase phrase;
    int number;
}

%token END 0 "the end of the statement"
%token <token> WORD "a name" QUOTED_NAME QUANTITY STRING "a quoted string" NUMBER "a number"
%token <token> LEFT "(" RIGHT ")" COMMA "," DOT "." COLON ":" SEMICOLON ";" MINUS "-"
%token <token> GREATER ">" AT_LEAST ">=" LESS "<" AT_MOST "<=" UNEQUAL "<>" NOT_EQUAL "!=" EQUAL "="

/* Reserved: as a name, each needs backticks. */
%token <token> K_ALTER "ALTER" K_AND "AND" K_APPLICATION "APPLICATION" K_CREATE "CREATE"
%token <token> K_DROP "DROP" K_EXISTS "EXISTS" K_FROM "FROM" K_GROUP "GROUP" K_IF "IF" K_IN "IN"
%token <token> K_LIKE "LIKE" K_NOT "NOT" K_OR "OR" K_ORDER "ORDER" K_SELECT "SELECT" K_SET "SET"
%token <token> K_TABLE "TABLE" K_TO "TO" K_TRIGGER "TRIGGER" K_USER "USER" K_WHEN "WHEN"
%token <token> K_WITH "WITH" K_ON "ON" K_COLUMN "COLUMN" K_PARTITION "PARTITION"

/* A keyword only where it opens or drops a constraint, which the lexer sees by looking ahead. */
%token <token> K_CONSTRAINT "CONSTRAINT"

/* Unreserved. They must stay last, and be listed in the rule of that name or in `describing`. */
%token <token> K_ACTIVATE "ACTIVATE" K_ACTIVE "ACTIVE" K_ADD "ADD" K_ADMIN "ADMIN" K_ADVISE "ADVISE"
%token <token> K_AFTER "AFTER" K_AGGREGATE "AGGREGATE" K_ALL "ALL" K_ALLOC_FRACTION "ALLOC_FRACTION"
%token <token> K_ANALYTIC "ANALYTIC" K_ANALYZE "ANALYZE" K_APPLY "APPLY" K_ARCHIVE "ARCHIVE"
%token <token> K_SCRUB "SCRUB"
%token <token> K_AS "AS" K_ASC "ASC" K_BACKUP "BACKUP" K_BETWEEN "BETWEEN" K_BUCKETS "BUCKETS"
%token <token> K_BY "BY" K_CACHE "CACHE" K_CACHED "CACHED" K_CASCADE "CASCADE" K_CATALOGS "CATALOGS"
%token <token> K_CHANGE "CHANGE" K_CHECK "CHECK" K_CLUSTERED "CLUSTERED" K_COLLECTION "COLLECTION"
%token <token> K_COLUMNS "COLUMNS" K_COMMENT "COMMENT" K_COMPACT "COMPACT" K_COMPUTE "COMPUTE"
%token <token> K_CONCATENATE "CONCATENATE" K_CORES "CORES" K_CRON "CRON" K_CURRENT "CURRENT"
%token <token> K_DATA "DATA" K_DATABASE "DATABASE" K_DATABASES "DATABASES"
%token <token> K_DBPROPERTIES "DBPROPERTIES" K_DEFAULT "DEFAULT" K_DEFINED "DEFINED"
%token <token> K_DELETE "DELETE" K_DELIMITED "DELIMITED" K_DESC "DESC" K_DESCRIBE "DESCRIBE"
%token <token> K_DIRECTORIES "DIRECTORIES" K_DISABLE "DISABLE" K_DO "DO" K_ENABLE "ENABLE"
%token <token> K_ENFORCED "ENFORCED" K_ESCAPED "ESCAPED" K_EXCHANGE "EXCHANGE" K_EXECUTE "EXECUTE"
%token <token> K_EXPLAIN "EXPLAIN" K_EXTENDED "EXTENDED" K_EXTERNAL "EXTERNAL" K_FIELDS "FIELDS"
%token <token> K_FILE "FILE" K_FILEFORMAT "FILEFORMAT" K_FILES "FILES" K_FIRST "FIRST" K_FOR "FOR"
%token <token> K_FINGERPRINT "FINGERPRINT"
%token <token> K_FILTER "FILTER" K_FILTERS "FILTERS" K_MASK "MASK" K_MASKS "MASKS"
%token <token> K_POLICIES "POLICIES"
%token <token> K_FORCE "FORCE" K_FOREIGN "FOREIGN" K_FORMAT "FORMAT" K_FORMATTED "FORMATTED"
%token <token> K_FUNCTION "FUNCTION" K_FUNCTIONS "FUNCTIONS" K_GRANT "GRANT" K_GRANTS "GRANTS"
%token <token> K_HISTORY "HISTORY" K_INCREMENTAL "INCREMENTAL" K_INPUTFORMAT "INPUTFORMAT"
%token <token> K_INSERT "INSERT" K_INTO "INTO" K_INVALIDATE "INVALIDATE" K_IS "IS" K_ITEMS "ITEMS"
%token <token> K_KEY "KEY" K_KEYS "KEYS" K_KILL "KILL" K_LEXICAL "LEXICAL" K_LIMIT "LIMIT"
%token <token> K_LINES "LINES" K_LOAD "LOAD" K_LOCATION "LOCATION" K_LOG "LOG" K_MACRO "MACRO"
%token <token> K_MANAGED "MANAGED" K_MANAGEDLOCATION "MANAGEDLOCATION" K_MANAGEMENT "MANAGEMENT"
%token <token> K_MAP "MAP" K_MAPPING "MAPPING" K_MATERIALIZED "MATERIALIZED"
%token <token> K_MAX_FRACTION "MAX_FRACTION" K_MAX_QUEUED "MAX_QUEUED"
%token <token> K_MAX_READ_RATE "MAX_READ_RATE" K_MAX_WRITE_RATE "MAX_WRITE_RATE"
%token <token> K_MEMORY_LIMIT "MEMORY_LIMIT" K_MERGE "MERGE" K_METADATA "METADATA" K_MOVE "MOVE"
%token <token> K_MSCK "MSCK" K_NORELY "NORELY" K_NOSCAN "NOSCAN" K_NOVALIDATE "NOVALIDATE"
%token <token> K_NULL "NULL" K_OPTIMIZE "OPTIMIZE" K_OPTION "OPTION" K_OPTIONS "OPTIONS"
%token <token> K_OUTPUTFORMAT "OUTPUTFORMAT" K_OVERWRITE "OVERWRITE" K_OWNER "OWNER"
%token <token> K_PARTITIONED "PARTITIONED" K_PARTITIONS "PARTITIONS" K_PATH "PATH" K_PLAN "PLAN"
%token <token> K_PLANS "PLANS" K_POOL "POOL" K_PRIMARY "PRIMARY" K_PRIVILEGES "PRIVILEGES"
%token <token> K_PROFILE "PROFILE"
%token <token> K_PURGE "PURGE" K_QUERIES "QUERIES" K_QUERY "QUERY"
%token <token> K_QUERY_MEMORY_LIMIT "QUERY_MEMORY_LIMIT" K_QUERY_PARALLELISM "QUERY_PARALLELISM"
%token <token> K_QUEUE_TIMEOUT "QUEUE_TIMEOUT" K_REBUILD "REBUILD" K_RECOVER "RECOVER"
%token <token> K_REFERENCES "REFERENCES" K_REFRESH "REFRESH" K_RELY "RELY" K_RENAME "RENAME"
%token <token> K_REPAIR "REPAIR" K_REPLACE "REPLACE" K_REPLICATION "REPLICATION" K_RESET "RESET"
%token <token> K_RESOURCE "RESOURCE" K_RESTRICT "RESTRICT" K_REVOKE "REVOKE" K_REWRITE "REWRITE"
%token <token> K_ROLE "ROLE" K_ROLES "ROLES" K_ROLLBACK "ROLLBACK" K_ROUTE "ROUTE" K_ROW "ROW"
%token <token> K_SCHEDULE "SCHEDULE" K_SCHEDULING_POLICY "SCHEDULING_POLICY" K_SCHEMA "SCHEMA"
%token <token> K_SCHEMAS "SCHEMAS" K_SERDE "SERDE" K_SERDEPROPERTIES "SERDEPROPERTIES"
%token <token> K_SESSION "SESSION" K_SESSIONS "SESSIONS" K_SHOW "SHOW" K_SIMULATE "SIMULATE"
%token <token> K_SKEWED "SKEWED" K_SORT "SORT" K_SORTED "SORTED" K_SPEC "SPEC"
%token <token> K_STATISTICS "STATISTICS" K_STATS "STATS" K_STORED "STORED" K_SYNC "SYNC"
%token <token> K_TABLES "TABLES" K_TABLESAMPLE "TABLESAMPLE" K_TBLPROPERTIES "TBLPROPERTIES"
%token <token> K_TEMPORARY "TEMPORARY" K_TERMINATED "TERMINATED" K_TIME "TIME" K_TOUCH "TOUCH"
%token <token> K_TRANSACTIONAL "TRANSACTIONAL" K_TRUNCATE "TRUNCATE" K_TYPE "TYPE"
%token <token> K_UNARCHIVE "UNARCHIVE" K_UNCACHED "UNCACHED" K_UNIQUE "UNIQUE"
%token <token> K_UNMANAGED "UNMANAGED" K_UNSET "UNSET" K_UPDATE "UPDATE" K_URI "URI" K_USE "USE"
%token <token> K_USER_PARALLELISM "USER_PARALLELISM" K_USING "USING" K_VALIDATE "VALIDATE"
%token <token> K_VALUES "VALUES" K_VERSION "VERSION" K_VIEW "VIEW" K_VIEWS "VIEWS" K_WAIT "WAIT"
%token <token> K_WHERE "WHERE" K_WORKLOAD "WORKLOAD" K_ZONE "ZONE" K_ZORDER "ZORDER"

%type <token> type_word type_end name_token unreserved reserved reserved_privilege query_start
%type <token> reserved_function write_start period_word buckets skew
%type <token> plain_token describing default_value default_start brackets trait selection
%type <phrase> constraint_name member_path
%type <phrase> name_word handler option_name table_pattern
%type <phrase> grant_word principal_name route_name text function_name partition_value new_comment
%type <phrase> name path column_name type comment quantity condition conjunction negation
%type <number> comparator limit entity attachment if_exists if_not_exists principal_kind
%type <number> partition_test table_or_view

%%

input:
    %empty
    | ";"
    | statement
    | statement ";"
    | query_start { S->kind = IS_INSERT($1) ? STATEMENT_WRITE : STATEMENT_QUERY; YYACCEPT; }
    | write_start { S->kind = STATEMENT_WRITE; YYACCEPT; }
    | "SET" { S->kind = STATEMENT_SET; REQUIRE(parse_set(parse, $1)); YYACCEPT; }
    | "RESET" { S->kind = STATEMENT_RESET; REQUIRE(parse_reset(parse, $1)); YYACCEPT; }
    | "UNSET" { S->kind = STATEMENT_RESET; REQUIRE(parse_reset(parse, $1)); YYACCEPT; }
    ;

query_start: "SELECT" | "WITH" | "VALUES" | "FROM" | "(" ;
write_start: "INSERT" | "UPDATE" | "DELETE" | "MERGE" | "OPTIMIZE" | "LOAD" "DATA" { $$ = $1; } ;

statement:
    planning_statement
    | route_statement
    | catalog_statement
    | incident_statement
    | access_statement
    | policy_statement
    | replay_statement
    | "BACKUP" { S->kind = STATEMENT_BACKUP; }
    | "SCRUB" scrubbed_values { S->kind = STATEMENT_SCRUB; }
    ;

scrubbed_values: scrubbed_value | scrubbed_values "," scrubbed_value ;

scrubbed_value:
    STRING {
        const char *value = parse_decoded_string(parse, $1).text;
        REQUIRE(value);
        g_ptr_array_add(S->values, (char *)value);
    }
    ;

catalog_statement:
    database_statement
    | table_statement
    | view_statement
    | macro_statement
    | iceberg_statement
    | partition_statement
    | upkeep_statement
    | statistics_statement
    | catalog_question
    ;

planning_statement:
    plan_statement { S->kind = STATEMENT_PLAN; }
    | "APPLY" "RESOURCE" "PLAN" "FROM" STRING
        { S->kind = STATEMENT_APPLY; REQUIRE(S->value = parse_decoded_string(parse, $5).text); }
    | "ROLLBACK" "RESOURCE" "PLAN" version { S->kind = STATEMENT_ROLLBACK; }
    | schedule_statement
    ;

version: %empty | "TO" "VERSION" NUMBER { REQUIRE(parse_integer(parse, $3, &S->version)); } ;

/* Plans */

plan_statement:
    "CREATE" "RESOURCE" "PLAN" if_not_exists plan plan_origin
        { C.kind = CMD_CREATE_PLAN; C.tolerant = $4; }
    | "ALTER" "RESOURCE" "PLAN" plan plan_change
    | "DROP" "RESOURCE" "PLAN" if_exists plan { C.kind = CMD_DROP_PLAN; C.tolerant = $4; }
    | "REPLACE" "RESOURCE" "PLAN" plan "WITH" other_plan { C.kind = CMD_REPLACE_PLAN; }
    | "REPLACE" "ACTIVE" "RESOURCE" "PLAN" "WITH" other_plan { C.kind = CMD_REPLACE_PLAN; }
    | "SHOW" "RESOURCE" "PLANS" { C.kind = CMD_SHOW_PLANS; }
    | "SHOW" "RESOURCE" "PLAN" plan { C.kind = CMD_SHOW_PLAN; }
    | "SHOW" "CREATE" "RESOURCE" "PLAN" plan { C.kind = CMD_SHOW_CREATE_PLAN; }
    | "ENABLE" "WORKLOAD" "MANAGEMENT" { C.kind = CMD_ENABLE_MANAGEMENT; }
    | "DISABLE" "WORKLOAD" "MANAGEMENT" { C.kind = CMD_DISABLE_MANAGEMENT; }
    | pool_statement
    | trigger_statement
    | mapping_statement
    ;

plan: name { C.plan = $1.text; } ;
other_plan: name { C.other_plan = $1.text; } ;
plan_origin: %empty | "WITH" parallelism | "LIKE" other_plan ;
parallelism: "QUERY_PARALLELISM" "=" NUMBER { REQUIRE(parse_integer(parse, $3, &C.parallelism)); } ;

plan_change:
    "VALIDATE" { C.kind = CMD_VALIDATE_PLAN; }
    | "ENABLE" { C.kind = CMD_ENABLE_PLAN; }
    | "DISABLE" { C.kind = CMD_DISABLE_PLAN; }
    | activation
    | "ENABLE" activation { C.enable = true; }
    | activation "ENABLE" { C.enable = true; }
    | "RENAME" "TO" other_plan { C.kind = CMD_RENAME_PLAN; }
    | "SET" plan_options { C.kind = CMD_ALTER_PLAN; }
    | "UNSET" plan_unsets { C.kind = CMD_ALTER_PLAN; }
    ;

activation:
    "ACTIVATE" { C.kind = CMD_ACTIVATE_PLAN; }
    | "ACTIVATE" "WITH" "REPLACE" { C.kind = CMD_ACTIVATE_PLAN; C.replace = true; }
    ;

plan_options: plan_option | plan_options "," plan_option ;
plan_option:
    parallelism
    | "DEFAULT" "POOL" "=" path { C.default_pool = (TextOption){true, $4.text}; }
    ;

plan_unsets: plan_unset | plan_unsets "," plan_unset ;
plan_unset:
    "QUERY_PARALLELISM" { C.parallelism = (IntegerOption){true, UNSET}; }
    | "DEFAULT" "POOL" { C.default_pool = (TextOption){true, NULL}; }
    ;

/* Schedules and routes */

schedule_statement:
    "CREATE" "SCHEDULE" if_not_exists name cron time_zone "ACTIVATE" plan
        { S->kind = STATEMENT_CREATE_SCHEDULE; S->tolerant = $3; S->name = $4.text; }
    | "DROP" "SCHEDULE" if_exists name
        { S->kind = STATEMENT_DROP_SCHEDULE; S->tolerant = $3; S->name = $4.text; }
    ;

cron: "CRON" STRING { REQUIRE(S->value = parse_plain_string(parse, $2).text); } ;
time_zone: %empty | "TIME" "ZONE" STRING { REQUIRE(S->time_zone = parse_plain_string(parse, $3).text); } ;

route_statement:
    "EXPLAIN" "ROUTE" "FOR" "USER" route_name route_application route_plan
        { S->kind = STATEMENT_EXPLAIN_ROUTE; S->name = $5.text; }
    ;

route_name: name | STRING { PHRASE($$, parse_plain_string(parse, $1)); } ;
route_application: %empty | "APPLICATION" route_name { S->value = $2.text; } ;
route_plan: %empty | "IN" plan ;

/* Replays */

replay_statement:
    "SIMULATE" replayed_plan period replay_options { S->kind = STATEMENT_SIMULATE; }
    | "ADVISE" replayed_plan "FOR" STRING period replay_options
        { S->kind = STATEMENT_ADVISE; REQUIRE(S->replay.goals = parse_decoded_string(parse, $4).text); }
    ;

replayed_plan: "RESOURCE" "PLAN" plan | "ACTIVE" "RESOURCE" "PLAN" ;
period: period_start period_end ;
period_start: %empty | "FROM" STRING { REQUIRE(S->replay.from = parse_decoded_string(parse, $2).text); } ;
period_end: %empty | "TO" STRING { REQUIRE(S->replay.to = parse_decoded_string(parse, $2).text); } ;
replay_options: %empty | "WITH" replay_option_list ;
replay_option_list: replay_option | replay_option_list "," replay_option ;
replay_option:
    "CORES" "=" NUMBER { REQUIRE(S->replay.cores = parse_words(parse, $3, NULL).text); }
    | "LOAD" "=" NUMBER { REQUIRE(S->replay.load = parse_words(parse, $3, NULL).text); }
    ;

/* Pools */

pool_statement:
    "CREATE" "POOL" plan_pool "WITH" pool_options { C.kind = CMD_CREATE_POOL; }
    | "ALTER" "POOL" plan_pool "SET" pool_changes { C.kind = CMD_ALTER_POOL; }
    | "ALTER" "POOL" plan_pool "UNSET" pool_unsets { C.kind = CMD_ALTER_POOL; }
    | "ALTER" "POOL" plan_pool "ADD" "TRIGGER" trigger { C.kind = CMD_ATTACH_TRIGGER; }
    | "ALTER" "POOL" plan_pool "DROP" "TRIGGER" trigger { C.kind = CMD_DETACH_TRIGGER; }
    | "DROP" "POOL" plan_pool { C.kind = CMD_DROP_POOL; }
    ;

plan_pool: plan "." pool ;
pool: path { C.pool = $1.text; } ;

pool_options: pool_option | pool_options "," pool_option ;
pool_option:
    "ALLOC_FRACTION" "=" NUMBER { REQUIRE(parse_fraction(parse, $3, &C.fraction)); }
    | "MAX_FRACTION" "=" NUMBER { REQUIRE(parse_max_fraction(parse, $3)); }
    | parallelism
    | "SCHEDULING_POLICY" "=" STRING
        { REQUIRE((C.policy = (TextOption){true, parse_plain_string(parse, $3).text}).value); }
    | limit "=" quantity { REQUIRE(parse_pool_limit(parse, $1, $3)); }
    ;

pool_changes: pool_change | pool_changes "," pool_change ;
pool_change: pool_option | "PATH" "=" path { C.new_path = (TextOption){true, $3.text}; } ;

pool_unsets: pool_unset | pool_unsets "," pool_unset ;
pool_unset:
    "SCHEDULING_POLICY" { C.policy = (TextOption){true, NULL}; }
    | "MAX_FRACTION" { C.max_fraction = (FractionOption){true, UNSET}; }
    | limit { C.limits[$1] = (IntegerOption){true, UNSET}; }
    ;

limit:
    "MEMORY_LIMIT" { $$ = LIMIT_MEMORY; }
    | "QUERY_MEMORY_LIMIT" { $$ = LIMIT_QUERY_MEMORY; }
    | "MAX_QUEUED" { $$ = LIMIT_MAX_QUEUED; }
    | "QUEUE_TIMEOUT" { $$ = LIMIT_QUEUE_TIMEOUT; }
    | "USER_PARALLELISM" { $$ = LIMIT_USER_PARALLELISM; }
    | "MAX_READ_RATE" { $$ = LIMIT_READ_RATE; }
    | "MAX_WRITE_RATE" { $$ = LIMIT_WRITE_RATE; }
    ;

quantity:
    NUMBER { PHRASE($$, parse_words(parse, $1, NULL)); }
    | NUMBER WORD { PHRASE($$, parse_words(parse, $1, &$2)); }
    | QUANTITY { PHRASE($$, parse_words(parse, $1, NULL)); }
    | STRING { PHRASE($$, parse_words(parse, $1, NULL)); }
    ;

/* Triggers */

trigger_statement:
    "CREATE" "TRIGGER" plan_trigger rule { C.kind = CMD_CREATE_TRIGGER; }
    | "ALTER" "TRIGGER" plan_trigger rule { C.kind = CMD_ALTER_TRIGGER; }
    | "ALTER" "TRIGGER" plan_trigger attachment scope { C.kind = $4; }
    | "DROP" "TRIGGER" plan_trigger { C.kind = CMD_DROP_TRIGGER; }
    ;

plan_trigger: plan "." trigger ;
trigger: name { C.name = $1.text; } ;
attachment: "ADD" "TO" { $$ = CMD_ATTACH_TRIGGER; } | "DROP" "FROM" { $$ = CMD_DETACH_TRIGGER; } ;

scope:
    "POOL" pool
    | "UNMANAGED" { C.scope = SCOPE_UNMANAGED; }
    | "RESOURCE" "PLAN" { C.scope = SCOPE_PLAN; }
    ;

rule: "WHEN" condition "DO" action { C.expression = $2.text; } ;

action:
    "KILL" { C.action = ACTION_KILL; }
    | "LOG" { C.action = ACTION_LOG; }
    | "MOVE" "TO" path { C.action = ACTION_MOVE; C.destination = $3.text; }
    ;

condition:
    conjunction
    | condition "OR" conjunction { PHRASE($$, parse_connective(parse, TERM_OR, &$1, $3)); }
    ;

conjunction:
    negation
    | conjunction "AND" negation { PHRASE($$, parse_connective(parse, TERM_AND, &$1, $3)); }
    ;

negation:
    name_token comparator quantity { PHRASE($$, parse_comparison(parse, $1, $2, $3)); }
    | "NOT" { REQUIRE(parse_nest(parse, $1)); } negation
        { PHRASE($$, parse_connective(parse, TERM_NOT, NULL, $3)); }
    | "(" { REQUIRE(parse_nest(parse, $1)); } condition ")"
        { PHRASE($$, parse_brackets(parse, $3)); }
    ;

comparator:
    ">" { $$ = TERM_GREATER; }
    | ">=" { $$ = TERM_AT_LEAST; }
    | "<" { $$ = TERM_LESS; }
    | "<=" { $$ = TERM_AT_MOST; }
    | "=" { $$ = TERM_EQUAL; }
    ;

/* Mappings */

mapping_statement:
    "CREATE" mapping mapping_target mapping_order { C.kind = CMD_CREATE_MAPPING; }
    | "ALTER" mapping mapping_target mapping_order { C.kind = CMD_ALTER_MAPPING; }
    | "DROP" mapping pool { C.kind = CMD_DROP_MAPPING; }
    ;

mapping: entity "MAPPING" mapping_name "IN" { C.entity = $1; } ;

entity:
    "USER" { $$ = ENTITY_USER; }
    | "GROUP" { $$ = ENTITY_GROUP; }
    | "APPLICATION" { $$ = ENTITY_APPLICATION; }
    ;

mapping_name:
    STRING { REQUIRE(C.name = parse_folded_string(parse, $1).text); }
    | name { C.name = $1.text; C.bare_name = true; }
    ;

mapping_target: plan "TO" pool | plan "UNMANAGED" | pool ;
mapping_order: %empty | "WITH" "ORDER" NUMBER { REQUIRE(parse_integer(parse, $3, &C.order)); } ;

/* By hand, in an incident */

incident_statement:
    "KILL" "QUERY" query_ids { S->kind = STATEMENT_KILL_QUERY; }
    | "KILL" "QUERIES" "FOR" "USER" STRING
        { S->kind = STATEMENT_KILL_USER; REQUIRE(S->name = parse_folded_string(parse, $5).text); }
    | "KILL" "QUERIES" "FOR" "FINGERPRINT" quantity {
        S->kind = STATEMENT_KILL_FINGERPRINT;
        REQUIRE(S->name = parse_fingerprint(parse, $5, &S->victim).text);
    }
    | "KILL" "QUERIES" "IN" "POOL" path { S->kind = STATEMENT_KILL_POOL; S->name = $5.text; }
    | "SHOW" "PROFILE" { S->kind = STATEMENT_SHOW_PROFILE; }
    | "SHOW" "PROFILE" STRING
        { S->kind = STATEMENT_SHOW_PROFILE; REQUIRE(S->value = parse_plain_string(parse, $3).text); }
    | "KILL" "SESSION" STRING {
        S->kind = STATEMENT_KILL_SESSION;
        REQUIRE(S->name = parse_folded_string(parse, $3).text);
    }
    | "KILL" "SESSIONS" "FOR" "USER" STRING {
        S->kind = STATEMENT_KILL_SESSIONS;
        REQUIRE(S->name = parse_folded_string(parse, $5).text);
    }
    | "MOVE" "QUERY" query_id "TO" path { S->kind = STATEMENT_MOVE_QUERY; S->name = $5.text; }
    ;

query_ids: query_id | query_ids query_id | query_ids "," query_id ;

query_id:
    STRING {
        const char *id = parse_folded_string(parse, $1).text;
        REQUIRE(id);
        g_ptr_array_add(S->query_ids, (char *)id);
    }
    ;

/* Databases */

database_statement:
    "CREATE" database_word if_not_exists database comment database_location managed_location database_properties
        { S->kind = STATEMENT_CREATE_DATABASE; S->tolerant = $3; D->comment = g_strdup($5.text); }
    | "ALTER" database_word database database_change { S->kind = STATEMENT_ALTER_DATABASE; }
    | "COMMENT" "ON" database_word database "IS" new_comment
        { S->kind = STATEMENT_ALTER_DATABASE; S->alteration = ALTER_COMMENT; S->value = $6.text; }
    | "DROP" database_word if_exists database cascade
        { S->kind = STATEMENT_DROP_DATABASE; S->tolerant = $3; }
    | "USE" database { S->kind = STATEMENT_USE; }
    ;

database_word: "DATABASE" | "SCHEMA" ;
database: name { S->database = $1.text; } ;
database_location: %empty | location ;
database_properties: %empty | "WITH" "DBPROPERTIES" properties ;
database_change:
    "SET" "DBPROPERTIES" properties { S->alteration = ALTER_PROPERTIES; }
    | "SET" location { S->alteration = ALTER_LOCATION; }
    | "SET" "MANAGEDLOCATION" text { S->alteration = ALTER_PROPERTIES; }
    | "SET" "OWNER" "ROLE" principal_name { access_name_owner(parse, PRINCIPAL_ROLE, $4); }
    | new_owner
    ;

/* Managed tables lie in the warehouse, whatever it says. */
managed_location: %empty | "MANAGEDLOCATION" text ;
cascade: %empty | "RESTRICT" | "CASCADE" { S->cascade = true; } ;

/* Tables */

table_statement:
    new_table { REQUIRE(spark_clause_finish(parse)); }
    | new_table view_query { REQUIRE(spark_clause_finish(parse)); YYACCEPT; }
    | "ALTER" "TABLE" table table_change { S->kind = STATEMENT_ALTER_TABLE; }
    | "COMMENT" "ON" table_or_view table "IS" new_comment
        { S->kind = $3; S->alteration = ALTER_COMMENT; S->value = $6.text; }
    | "COMMENT" "ON" "COLUMN" commented_column "IS" new_comment
        { S->kind = STATEMENT_ALTER_TABLE; S->alteration = ALTER_COLUMN_COMMENT; S->value = $6.text; }
    | "DROP" "TABLE" if_exists table purge { S->kind = STATEMENT_DROP_TABLE; S->tolerant = $3; }
    ;

new_table:
    "CREATE" lifetime table_kind if_not_exists table table_shape table_clauses
        { S->kind = STATEMENT_CREATE_TABLE; S->tolerant = $4; }
    | "CREATE" "OR" "REPLACE" table_kind table table_shape table_clauses
        { S->kind = STATEMENT_CREATE_TABLE; S->replace = true; }
    ;

lifetime: %empty | "TEMPORARY" { S->temporary = true; } ;
table_kind:
    "EXTERNAL" "TABLE"
    | "TABLE" { D->managed = true; }
    | "MANAGED" "TABLE" { D->managed = true; }
    | "TRANSACTIONAL" "TABLE" { D->managed = true; }
    ;

table: name { S->name = $1.text; } | database "." name { S->name = $3.text; } ;
other_table:
    name { S->other_name = $1.text; }
    | name "." name { S->other_database = $1.text; S->other_name = $3.text; }
    ;

table_or_view: "TABLE" { $$ = STATEMENT_ALTER_TABLE; } | "VIEW" { $$ = STATEMENT_ALTER_VIEW; } ;
commented_column:
    name "." column_name { S->name = $1.text; S->column = $3.text; }
    | name "." name "." column_name { S->database = $1.text; S->name = $3.text; S->column = $5.text; }
    ;

/* In Hive this only skips the trash, and there is none here. */
purge: %empty | "PURGE" ;

table_shape:
    %empty
    | "(" columns ")"
    | "LIKE" other_table
    | "LIKE" name text { REQUIRE(definition_like_file(parse, $2, $3)); }
    | "LIKE" "FILE" name_word text { REQUIRE(definition_like_file(parse, $3, $4)); }
    ;

name_word: WORD { PHRASE($$, parse_name(parse, $1)); } ;

/* Hive, Impala and Spark each have an order of their own. */
table_clauses: %empty | table_clauses table_clause ;

table_clause:
    "COMMENT" text { ONCE($1, CLAUSE_COMMENT); D->comment = g_strdup($2.text); }
    | "PARTITIONED" "BY" "(" { ONCE($1, CLAUSE_KEYS); parse->data_columns = D->columns->len; } keys ")"
        { D->partition_keys = D->columns->len - parse->data_columns; }
    | "PARTITIONED" "BY" "SPEC" partition_fields { ONCE($1, CLAUSE_KEYS); }
    | "PARTITIONED" "ON" partition_fields { ONCE($1, CLAUSE_KEYS); }
    | "PARTITIONED" "ON" "SPEC" partition_fields { ONCE($1, CLAUSE_KEYS); }
    | buckets { ONCE($1, CLAUSE_BUCKETS); }
    | "CLUSTERED" "ON" { layout_clause_begin(parse, DECLARED_ORDER); } listed_columns
    | sorting
    | caching
    | replication
    | skew { ONCE($1, CLAUSE_SKEW); }
    | "STORED" "AS" "DIRECTORIES" { REQUIRE(layout_clause_directories(parse, $3)); }
    | "ROW" "FORMAT" "DELIMITED" delimiters { ONCE($1, CLAUSE_ROW_FORMAT); }
    | "ROW" "FORMAT" serde { ONCE($1, CLAUSE_ROW_FORMAT); }
    | "WITH" serde_properties
    | "STORED" "AS" file_format { ONCE($1, CLAUSE_STORAGE); }
    | "STORED" "BY" handler { ONCE($2, CLAUSE_HANDLER); REQUIRE(iceberg_clause_handler(parse, $3)); }
    | location
    | "TBLPROPERTIES" properties
    | "USING" name { ONCE($1, CLAUSE_STORAGE); ONCE($1, CLAUSE_USING); REQUIRE(spark_clause_using(parse, $2)); }
    | "OPTIONS" "(" options ")" { ONCE($1, CLAUSE_OPTIONS); }
    ;

options: option | options "," option ;
option: option_name equals text { REQUIRE(spark_clause_option(parse, $1, $3)); } ;
option_name: path | text ;
equals: %empty | "=" ;

handler: name | text ;
keys: key | keys "," key ;
key: column { REQUIRE(iceberg_clause_key(parse)); } | partition_field ;

listed_columns: "(" column_names ")" ;
column_names: listed_column | column_names "," listed_column ;
listed_column: column_name { REQUIRE(layout_clause_add(parse, $1)); } ;

buckets:
    "CLUSTERED" "BY" { layout_clause_begin(parse, DECLARED_BUCKETS); } listed_columns
        bucket_order bucket_count { $$ = $1; }
    ;

bucket_count: "INTO" NUMBER "BUCKETS" { REQUIRE(layout_clause_count(parse, $2)); } ;
sorting: "SORT" "BY" sort_kind sort_order ;
sort_kind: %empty | "LEXICAL" | "ZORDER" ;

/* Impala's hint to keep files in HDFS's memory. */
caching: "UNCACHED" | "CACHED" "IN" text ;
replication: "WITH" "REPLICATION" "=" NUMBER ;
full_caching: caching | caching replication ;

bucket_order: %empty | "SORTED" "BY" sort_order ;
sort_order: { layout_clause_begin(parse, DECLARED_ORDER); } "(" any_sort_keys ")" ;
any_sort_keys: %empty { layout_clause_remove(parse, DECLARED_ORDER); } | sort_keys ;
sort_keys: sort_key | sort_keys "," sort_key ;
sort_key: listed_column | listed_column "ASC" | listed_column "DESC" { layout_clause_descend(parse); } ;

skew:
    "SKEWED" "BY" { layout_clause_begin(parse, DECLARED_SKEW); } listed_columns "ON" "(" skewed_rows ")"
        { $$ = $1; }
    ;

skewed_rows: skewed_row | skewed_rows "," skewed_row ;
skewed_row: new_skewed_row skewed_tuple { REQUIRE(layout_clause_end_row(parse)); } ;
new_skewed_row: %empty { layout_clause_begin_row(parse); } ;
skewed_tuple: skewed_value | "(" skewed_values ")" ;
skewed_values: skewed_value | skewed_values "," skewed_value ;
skewed_value: partition_value { REQUIRE(layout_clause_add(parse, $1)); } ;

delimiters: %empty | delimiters delimiter ;
delimiter:
    "FIELDS" "TERMINATED" "BY" text { definition_set_serde(parse, "field.delim", $4); }
    | "ESCAPED" "BY" text { definition_set_serde(parse, "escape.delim", $3); }
    | "COLLECTION" "ITEMS" "TERMINATED" "BY" text { definition_set_serde(parse, "collection.delim", $5); }
    | "MAP" "KEYS" "TERMINATED" "BY" text { definition_set_serde(parse, "mapkey.delim", $5); }
    | "LINES" "TERMINATED" "BY" text { definition_set_serde(parse, "line.delim", $4); }
    | "NULL" "DEFINED" "AS" text { definition_set_serde(parse, "serialization.null.format", $4); }
    ;

serde: "SERDE" text { REQUIRE(definition_serde(parse, $2)); } ;
file_format:
    name_word { REQUIRE(definition_stored_as(parse, $1)); }
    | "INPUTFORMAT" text "OUTPUTFORMAT" text { REQUIRE(definition_input_format(parse, $2)); }
    ;

location: "LOCATION" text { ONCE($1, CLAUSE_LOCATION); D->location = g_strdup($2.text); } ;

properties: { parse->properties = D->properties; } "(" property_list ")" ;
serde_properties: "SERDEPROPERTIES" { parse->properties = D->serde_properties; } "(" property_list ")" ;
property_list: property | property_list "," property ;
property: text "=" text { REQUIRE(definition_property(parse, $1, $3.text)); } ;
property_names: property_name | property_names "," property_name ;
property_name: text { REQUIRE(definition_property(parse, $1, NULL)); } ;

columns: element | columns "," element ;
element: column | table_constraint ;

column: new_column column_options ;
new_column: column_name type { REQUIRE(parse_column(parse, $1, $2)); } ;
column_options: %empty | column_options column_option ;
column_option:
    "COMMENT" text { definition_column_comment(parse, $2); }
    | "NULL"
    | trait { REQUIRE(constraint_clause_trait(parse, $1)); }
    | column_constraint { constraint_clause_take_column(parse); }
    | constraint_name column_constraint
        { constraint_clause_take_column(parse); constraint_clause_name(parse, $1); }
    ;

column_constraint:
    "NOT" "NULL" { BEGIN_CONSTRAINT($1, CONSTRAINT_NOT_NULL); }
    | "DEFAULT" default_start default_value {
        BEGIN_CONSTRAINT($1, CONSTRAINT_DEFAULT);
        REQUIRE(constraint_clause_text(parse, $2, $3.text ? $3 : $2));
    }
    | "REFERENCES" { BEGIN_CONSTRAINT($1, CONSTRAINT_FOREIGN_KEY); } parent
    | key_kind
    | check
    ;

/* A literal or a call. The second has the last token, if there is more than the first. */
default_start: STRING | NUMBER | QUANTITY | WORD | "NULL" | "-" ;
default_value: %empty { $$ = (Token){0}; } | STRING | NUMBER | QUANTITY | brackets ;
brackets: "(" { REQUIRE(constraint_clause_skip(parse, $1, false)); $$ = parse->last; } ;

check: "CHECK" "(" {
    BEGIN_CONSTRAINT($1, CONSTRAINT_CHECK);
    REQUIRE(constraint_clause_skip(parse, $2, false) && constraint_clause_text(parse, $2, parse->last));
} ;

key_kind:
    "PRIMARY" "KEY" { BEGIN_CONSTRAINT($1, CONSTRAINT_PRIMARY_KEY); }
    | "UNIQUE" { BEGIN_CONSTRAINT($1, CONSTRAINT_UNIQUE); }
    ;

table_constraint:
    table_rule traits
    | constraint_name table_rule traits { constraint_clause_name(parse, $1); }
    ;

table_rule:
    key_kind listed_columns
    | "FOREIGN" "KEY" { BEGIN_CONSTRAINT($1, CONSTRAINT_FOREIGN_KEY); } listed_columns "REFERENCES" parent
    | check
    ;

parent: parent_table listed_columns ;
parent_table:
    name { constraint_clause_parent(parse, NULL, $1); }
    | name "." name { constraint_clause_parent(parse, $1.text, $3); }
    ;

constraint_name: "CONSTRAINT" name { $$ = $2; } ;
traits: %empty | traits trait { REQUIRE(constraint_clause_trait(parse, $2)); } ;
trait:
    "ENABLE" | "DISABLE" | "ENFORCED" | "NOT" "ENFORCED" { $$ = $1; }
    | "VALIDATE" | "NOVALIDATE" | "RELY" | "NORELY"
    ;

column_name: name | reserved { PHRASE($$, parse_name(parse, $1)); } ;
comment: %empty { $$ = (Phrase){0}; } | "COMMENT" text { $$ = $2; } ;
new_comment: text | "NULL" { $$ = (Phrase){0}; } ;

type:
    type_word { PHRASE($$, parse_type(parse, $1, $1)); }
    | type_word type_end { PHRASE($$, parse_type(parse, $1, $2)); }
    ;

type_word: WORD | "MAP" ;

/* Its value is its last token. */
type_end:
    WORD
    | "WITH" { $$ = $1; REQUIRE(parse_unsupported(parse, $1, "columns WITH LOCAL TIME ZONE")); }
    | "(" NUMBER ")" { $$ = $3; }
    | "(" NUMBER "," NUMBER ")" { $$ = $5; }
    | "<" members ">" { $$ = $3; }
    ;

members: member | members "," member ;
member: member_type | column_name ":" member_type { REQUIRE(parse_field_name(parse, $1)); } ;
member_type: type_word | type_word type_end ;

/* What a table and a view both allow. */
common_change:
    "RENAME" "TO" other_table { S->alteration = ALTER_NAME; }
    | "SET" "TBLPROPERTIES" properties { S->alteration = ALTER_PROPERTIES; }
    | "UNSET" "TBLPROPERTIES" if_exists { parse->properties = D->properties; } "(" property_names ")"
        { S->alteration = ALTER_PROPERTIES; S->tolerant = $3; }
    | new_owner
    ;

new_owner: "SET" "OWNER" "USER" principal_name { access_name_owner(parse, PRINCIPAL_USER, $4); } ;

table_change:
    common_change
    | "SET" location { S->alteration = ALTER_LOCATION; }
    | "SET" "PARTITION" "SPEC" partition_fields { S->alteration = ALTER_PARTITION_SPEC; }
    | "SET" "PARTITION" "SPEC" "(" ")" { S->alteration = ALTER_PARTITION_SPEC; }
    | "PARTITION" "COLUMN" "(" column ")" {
        S->alteration = ALTER_CHANGE_COLUMN;
        S->column = g_string_chunk_insert(S->arena, ((Column *)D->columns->pdata[0])->name);
    }
    | "DROP" "COLUMN" column_name { S->alteration = ALTER_DROP_COLUMN; S->column = $3.text; }
    | "DROP" name { S->alteration = ALTER_DROP_COLUMN; S->column = $2.text; }
    | "ADD" table_constraint { S->alteration = ALTER_ADD_CONSTRAINT; }
    | "DROP" "CONSTRAINT" name { S->alteration = ALTER_DROP_CONSTRAINT; S->value = $3.text; }
    | storage_change
    ;

/* What Hive also allows for one partition. */
storage_change:
    layout_change { S->alteration = ALTER_LAYOUT; }
    | "SET" serde_properties { S->alteration = ALTER_SERDE_PROPERTIES; }
    | "SET" "ROW" "FORMAT" "DELIMITED" delimiters { S->alteration = ALTER_SERDE_PROPERTIES; }
    | "UNSET" "SERDEPROPERTIES" { parse->properties = D->serde_properties; } "(" property_names ")"
        { S->alteration = ALTER_SERDE_PROPERTIES; S->tolerant = true; }
    | "SET" new_format { S->alteration = ALTER_FORMAT; REQUIRE(definition_choose_format(parse)); }
    | "ADD" if_not_exists "COLUMNS" "(" columns ")" column_place column_cascade
        { S->alteration = ALTER_ADD_COLUMNS; S->tolerant = $2; }
    | "ADD" "COLUMN" "IF" "NOT" "EXISTS" column { S->alteration = ALTER_ADD_COLUMNS; S->tolerant = true; }
    | "ADD" if_not_exists "COLUMNS" columns { S->tolerant = $2; S->alteration = ALTER_ADD_COLUMNS; }
    | "ADD" "COLUMN" column column_place { S->alteration = ALTER_ADD_COLUMNS; }
    | "REPLACE" "COLUMNS" "(" columns ")" column_cascade { S->alteration = ALTER_REPLACE_COLUMNS; }
    | "CHANGE" old_column column column_place column_cascade { S->alteration = ALTER_CHANGE_COLUMN; }
    | "CHANGE" old_column column_change
    | "ALTER" old_column column_change
    | "ALTER" old_column "TYPE" type {
        S->alteration = ALTER_CHANGE_COLUMN;
        REQUIRE(parse_column(parse, (Phrase){S->column, $3.offset}, $4));
    }
    ;

layout_change:
    buckets
    | bucket_count
    | sorting
    | skew
    | skew "STORED" "AS" "DIRECTORIES" { REQUIRE(layout_clause_directories(parse, $4)); }
    | "NOT" "CLUSTERED"
        { layout_clause_remove(parse, DECLARED_BUCKETS); layout_clause_remove(parse, DECLARED_ORDER); }
    | "NOT" "SORTED" { layout_clause_remove(parse, DECLARED_ORDER); }
    | "NOT" "SKEWED" { layout_clause_remove(parse, DECLARED_SKEW); }
    | "NOT" "STORED" "AS" "DIRECTORIES" { layout_clause_no_directories(parse); }
    ;

/* Spark's, which leave the rest of the column as it is. */
column_change:
    "COMMENT" text { S->alteration = ALTER_COLUMN_COMMENT; S->value = $2.text; }
    | "SET" "NOT" "NULL" {
        S->alteration = ALTER_ADD_CONSTRAINT;
        BEGIN_CONSTRAINT($2, CONSTRAINT_NOT_NULL);
        REQUIRE(layout_clause_add(parse, (Phrase){S->column, $2.offset}));
    }
    ;

new_format: serde | serde "WITH" serde_properties | "FILEFORMAT" file_format any_serde ;
any_serde: %empty | serde ;
old_column: name { S->column = $1.text; } | "COLUMN" column_name { S->column = $2.text; } ;
column_place: %empty | "FIRST" { S->after = ""; } | "AFTER" column_name { S->after = $2.text; } ;

/* Partitions have no columns of their own, so a change always reaches them. */
column_cascade: %empty | "CASCADE" | "RESTRICT" ;

/* Iceberg tables and materialized views */

force:
    %empty
    | "COLUMNS" { REQUIRE(parse_unsupported(parse, $1, "truncations of columns")); }
    | "FORCE" { S->force = true; } ;

iceberg_statement:
    "TRUNCATE" table_word if_exists table any_partition force
        { S->kind = STATEMENT_TRUNCATE; S->tolerant = $3; }
    | "ALTER" "TABLE" table "EXECUTE" name "("
        { REQUIRE(iceberg_clause_procedure(parse, $5, $6)); YYACCEPT; }
    | history
    | history period_word { REQUIRE(iceberg_clause_period(parse, $2)); YYACCEPT; }
    | "CREATE" materialized_view if_not_exists table rewriting table_clauses view_query {
        S->tolerant = $3;
        D->managed = true;
        REQUIRE(definition_finish(parse));
        YYACCEPT;
    }
    | "ALTER" materialized_view table "REBUILD" { S->kind = STATEMENT_REBUILD; }
    | "ALTER" materialized_view table common_change { S->kind = STATEMENT_ALTER_TABLE; }
    | "ALTER" materialized_view table rewrite_switch "REWRITE"
        { NEEDLESS("no query is rewritten to use a materialized view"); }
    | "DROP" materialized_view if_exists table { S->kind = STATEMENT_DROP_TABLE; S->tolerant = $3; }
    | "SHOW" "MATERIALIZED" "VIEWS" in_database pattern
        { S->kind = STATEMENT_SHOW_VIEWS; S->materialized = true; }
    ;

table_word: %empty | "TABLE" ;
history: describe "HISTORY" table { S->kind = STATEMENT_DESCRIBE_HISTORY; } ;
period_word: "FROM" | "BETWEEN" ;
materialized_view: "MATERIALIZED" "VIEW" { S->materialized = true; } ;

/* Queries are never rewritten to use a materialized view. */
rewriting: %empty | "DISABLE" "REWRITE" ;
rewrite_switch: "ENABLE" | "DISABLE" ;

partition_fields: "(" partition_field_list ")" ;
partition_field_list: partition_field | partition_field_list "," partition_field ;
partition_field:
    column_name { REQUIRE(iceberg_clause_field(parse, NULL, NULL, $1)); }
    | name "(" column_name ")" { REQUIRE(iceberg_clause_field(parse, &$1, NULL, $3)); }
    | name "(" NUMBER "," column_name ")" { REQUIRE(iceberg_clause_field(parse, &$1, &$3, $5)); }
    | name "(" column_name "," NUMBER ")" { REQUIRE(iceberg_clause_field(parse, &$1, &$5, $3)); }
    ;

/* Views */

view_statement:
    "CREATE" view_kind table view_columns comment view_keys view_properties view_query {
        S->kind = STATEMENT_CREATE_VIEW;
        D->comment = g_strdup($5.text);
        YYACCEPT;
    }
    | "ALTER" "VIEW" table view_columns view_query
        { S->kind = STATEMENT_REDEFINE_VIEW; YYACCEPT; }
    | "ALTER" "VIEW" table common_change { S->kind = STATEMENT_ALTER_VIEW; }
    | "ALTER" "VIEW" table view_partitions {
        NEEDLESS("a view has no partitions of its own");
        g_ptr_array_set_size(S->partitions, 0);
    }
    | "DROP" "VIEW" if_exists table { S->kind = STATEMENT_DROP_VIEW; S->tolerant = $3; }
    ;

view_kind:
    lifetime "VIEW" if_not_exists { S->tolerant = $3; }
    | "OR" "REPLACE" lifetime "VIEW" { S->replace = true; }
    ;

view_columns: %empty | "(" view_column_list ")" ;
view_column_list: view_column | view_column_list "," view_column ;
view_column: column_name comment { columns_add(D->columns, $1.text, (DataType){0}, $2.text); } ;
/* Its last columns, which a list of columns leaves out. A view's partitions mean nothing to a query. */
view_keys: %empty | "PARTITIONED" "ON" "(" view_key_list ")" ;
view_key_list: view_key | view_key_list "," view_key ;
view_key: column_name { if (D->columns->len) columns_add(D->columns, $1.text, (DataType){0}, NULL); } ;
view_partitions: "ADD" if_not_exists new_partitions | "DROP" if_exists dropped_partitions ;
view_properties: %empty | "TBLPROPERTIES" properties ;
view_query: "AS" query_start {
    REQUIRE(!IS_INSERT($2) || parse_unsupported(parse, $2, "INSERT statements after AS"));
    S->query_offset = $2.offset;
} ;

/* Macros */

macro_statement:
    "CREATE" "TEMPORARY" "MACRO" macro "(" parameters ")"
        { S->kind = STATEMENT_CREATE_MACRO; S->query_offset = $7.offset + 1; YYACCEPT; }
    | "DROP" "TEMPORARY" "MACRO" if_exists macro { S->kind = STATEMENT_DROP_MACRO; S->tolerant = $4; }
    ;

macro: name { S->name = $1.text; } ;
parameters: %empty | parameter_list ;
parameter_list: parameter | parameter_list "," parameter ;
parameter: column_name type { REQUIRE(parse_column(parse, $1, $2)); } ;

/* Partitions */

partition_statement:
    "ALTER" "TABLE" table "ADD" if_not_exists new_partitions
        { S->kind = STATEMENT_ADD_PARTITIONS; S->tolerant = $5; }
    | "ALTER" "TABLE" table "DROP" if_exists dropped_partitions purge
        { S->kind = STATEMENT_DROP_PARTITIONS; S->tolerant = $5; }
    | "ALTER" "TABLE" table partition "SET" partition_location { S->kind = STATEMENT_MOVE_PARTITION; }
    | "ALTER" "TABLE" table partition storage_change { S->kind = STATEMENT_ALTER_PARTITION; }
    | "ALTER" "TABLE" table partition "RENAME" "TO" partition { S->kind = STATEMENT_RENAME_PARTITION; }
    | "ALTER" "TABLE" table "EXCHANGE" partition "WITH" "TABLE" other_table
        { S->kind = STATEMENT_EXCHANGE_PARTITION; }
    | "ALTER" "TABLE" table "RECOVER" "PARTITIONS" { S->kind = STATEMENT_REPAIR; S->repair = REPAIR_ADD; }
    | "MSCK" "TABLE" table repair { S->repair = 0; S->kind = STATEMENT_REPAIR; }
    | "MSCK" "REPAIR" "TABLE" table repair { S->kind = STATEMENT_REPAIR; }
    | "REFRESH" table any_partition {
        bool of_grants = parse->dialect == DIALECT_IMPALA && !S->database && g_str_equal(S->name, "authorization");
        S->kind = of_grants ? STATEMENT_INVALIDATE : STATEMENT_REFRESH;
    }
    | "REFRESH" "TABLE" table { S->kind = STATEMENT_REFRESH; }
    | "INVALIDATE" "METADATA" table { S->kind = STATEMENT_REFRESH; }
    | "INVALIDATE" "METADATA" { S->kind = STATEMENT_INVALIDATE; }
    ;

new_partitions: new_partition | new_partitions new_partition | new_partitions "," new_partition ;
new_partition: partition any_caching | partition partition_location any_caching ;
any_caching: %empty | full_caching ;
partition_location: "LOCATION" text { definition_locate_partition(parse, $2); } ;
dropped_partitions: partition | dropped_partitions "," partition ;

any_partition: %empty | partition ;
partition: "PARTITION" { REQUIRE(definition_begin_partition(parse, $1)); } "(" partition_terms ")" ;
partition_terms: partition_term | partition_terms "," partition_term | partition_terms "AND" partition_term ;
partition_term:
    column_name { definition_partition_term(parse, $1, TEST_ANY, NULL); }
    | column_name partition_test partition_value { definition_partition_term(parse, $1, $2, $3.text); }
    ;

partition_test:
    "=" { $$ = TEST_EQUAL; }
    | "<" { $$ = TEST_LESS; }
    | ">" { $$ = TEST_GREATER; }
    | "<=" { $$ = TEST_LESS | TEST_EQUAL; }
    | ">=" { $$ = TEST_GREATER | TEST_EQUAL; }
    | "<>" { $$ = TEST_LESS | TEST_GREATER; }
    | "!=" { $$ = TEST_LESS | TEST_GREATER; }
    ;

partition_value:
    text
    | NUMBER { PHRASE($$, definition_number(parse, "", $1)); }
    | "-" NUMBER { PHRASE($$, definition_number(parse, "-", $2)); }
    | QUANTITY { PHRASE($$, definition_number(parse, "", $1)); }
    | "-" QUANTITY { PHRASE($$, definition_number(parse, "-", $2)); }
    | "NULL" { $$ = (Phrase){0}; }
    | WORD { PHRASE($$, definition_word_value(parse, $1, NULL)); }
    | WORD text { PHRASE($$, definition_word_value(parse, $1, &$2)); }
    ;

repair:
    %empty { S->repair = REPAIR_ADD; }
    | "ADD" "PARTITIONS" { S->repair = REPAIR_ADD; }
    | "DROP" "PARTITIONS" { S->repair = REPAIR_DROP; }
    | "SYNC" "PARTITIONS" { S->repair = REPAIR_ADD | REPAIR_DROP; }
    ;

/* Upkeep */

upkeep_statement:
    "ALTER" "TABLE" table upkeep
    | "ALTER" "TABLE" table partition upkeep
    | "ALTER" "TABLE" table partition "SET" "TBLPROPERTIES" properties
        { NEEDLESS("a partition has no properties of its own"); }
    | "ALTER" "TABLE" table "TOUCH" any_partition { NEEDLESS("there are no hooks to run"); }
    | "ALTER" "TABLE" table archiving partition { NEEDLESS("files are never put in archives"); }
    ;

upkeep:
    "CONCATENATE" { S->kind = STATEMENT_COMPACT; }
    | "COMPACT" text compaction_options { REQUIRE(definition_compaction(parse, $2)); }
    | "UPDATE" "STATISTICS" updated_column "SET" properties { NEEDLESS("queries use no statistics"); }
    | "SET" "COLUMN" "STATS" column_name properties { NEEDLESS("queries use no statistics"); }
    | "UPDATE" "COLUMNS" column_cascade { NEEDLESS("the columns are already those of the schema"); }
    | "SET" full_caching { NEEDLESS("HDFS's cache is not used"); }
    ;

archiving: "ARCHIVE" | "UNARCHIVE" ;
updated_column: %empty | "FOR" "COLUMN" column_name ;

/* It always waits, and runs in the user's pool. */
compaction_options: %empty | compaction_options compaction_option ;
compaction_option: "AND" "WAIT" | "POOL" text | "WITH" "OVERWRITE" "TBLPROPERTIES" properties ;

/* Statistics */

statistics_statement:
    "COMPUTE" incremental "STATS" table any_partition any_sample
        { S->kind = STATEMENT_COMPUTE_STATS; S->for_columns = !S->partitions->len; }
    | "COMPUTE" incremental "STATS" table "(" view_column_list ")" any_sample
        { S->kind = STATEMENT_COMPUTE_STATS; S->for_columns = true; }
    | "ANALYZE" "TABLE" table any_partition "CACHE" "METADATA" { S->kind = STATEMENT_REFRESH; }
    | "DROP" "INCREMENTAL" "STATS" table partition { NEEDLESS("no statistics are incremental"); }
    | "ANALYZE" "TABLE" table any_partition "COMPUTE" "STATISTICS" analysis
    | "DROP" "STATS" table { S->kind = STATEMENT_DROP_STATS; }
    ;

/* All rows are read all the same. */
any_sample: %empty | "TABLESAMPLE" sample_term | "TABLESAMPLE" sample_term sample_term ;
sample_term: WORD "(" NUMBER ")" ;

incremental: %empty | "INCREMENTAL" ;
analysis:
    %empty { S->kind = STATEMENT_COMPUTE_STATS; }
    | "FOR" "COLUMNS" analyzed_columns { S->kind = STATEMENT_COMPUTE_STATS; S->for_columns = true; }
    | "NOSCAN" { S->kind = STATEMENT_REFRESH; }
    ;

analyzed_columns: %empty | view_column_list ;

/* Questions about the catalog */

catalog_question:
    describe table any_partition { S->kind = STATEMENT_DESCRIBE; }
    | describe detail table any_partition { S->kind = STATEMENT_DESCRIBE; }
    | describe described_table member_path { S->kind = STATEMENT_DESCRIBE_COLUMN; S->column = $3.text; }
    | describe database_word database { S->kind = STATEMENT_DESCRIBE_DATABASE; }
    | describe database_word detail database { S->kind = STATEMENT_DESCRIBE_DATABASE; }
    | describe "FUNCTION" function_name { S->kind = STATEMENT_DESCRIBE_FUNCTION; S->name = $3.text; }
    | describe "FUNCTION" "EXTENDED" function_name
        { S->kind = STATEMENT_DESCRIBE_FUNCTION; S->name = $4.text; }
    | "SHOW" databases pattern { S->kind = STATEMENT_SHOW_DATABASES; }
    | "SHOW" "TABLES" in_database pattern { S->kind = STATEMENT_SHOW_TABLES; }
    | "SHOW" "VIEWS" in_database pattern { S->kind = STATEMENT_SHOW_VIEWS; }
    | "SHOW" function_kind "FUNCTIONS" in_database pattern { S->kind = STATEMENT_SHOW_FUNCTIONS; }
    | "SHOW" "COLUMNS" within table in_database pattern { S->kind = STATEMENT_SHOW_COLUMNS; }
    | "SHOW" "TBLPROPERTIES" table shown_property { S->kind = STATEMENT_SHOW_PROPERTIES; }
    | "SHOW" "CREATE" "TABLE" table { S->kind = STATEMENT_SHOW_CREATE_TABLE; }
    | "SHOW" "CREATE" "VIEW" table { S->kind = STATEMENT_SHOW_CREATE_VIEW; }
    | "SHOW" "CATALOGS" pattern { S->kind = STATEMENT_SHOW_CATALOGS; }
    | "SHOW" "TABLE" "EXTENDED" in_database "LIKE" table_pattern any_partition
        { S->kind = STATEMENT_SHOW_TABLE_EXTENDED; S->name = $6.text; }
    | "SHOW" "PARTITIONS" table any_partition { S->kind = STATEMENT_SHOW_PARTITIONS; }
    | "SHOW" "PARTITIONS" table any_partition selection
        { S->kind = STATEMENT_SHOW_PARTITIONS; S->query_offset = $5.offset; YYACCEPT; }
    | "SHOW" "FILES" "IN" table any_partition { S->kind = STATEMENT_SHOW_FILES; }
    | "SHOW" "TABLE" "STATS" table { S->kind = STATEMENT_SHOW_TABLE_STATS; }
    | "SHOW" "COLUMN" "STATS" table { S->kind = STATEMENT_SHOW_COLUMN_STATS; }
    ;

selection: "WHERE" | "ORDER" | "LIMIT" ;

described_table:
    plain_token { REQUIRE(S->name = parse_name(parse, $1).text); }
    | database "." name { S->name = $3.text; }
    | table partition
    | detail table any_partition
    ;

member_path: name | member_path "." name { PHRASE($$, parse_path(parse, $1, $3)); } ;

describe: "DESCRIBE" | "DESC" ;
detail: "FORMATTED" { S->detailed = true; } | "EXTENDED" { S->detailed = S->extended = true; } ;
within: "IN" | "FROM" ;
in_database: %empty | within database ;
function_kind: %empty | "AGGREGATE" { S->name = "aggregate"; } | "ANALYTIC" { S->name = "analytic"; } ;
databases: "DATABASES" | "SCHEMAS" ;
pattern: %empty | text { S->value = $1.text; } | "LIKE" text { S->value = $2.text; } ;
table_pattern: name | STRING { PHRASE($$, parse_folded_string(parse, $1)); } ;
shown_property: %empty | "(" text ")" { S->value = $2.text; } ;
function_name: principal_name | reserved_function { PHRASE($$, parse_name(parse, $1)); } ;
reserved_function: "IF" | "LIKE" ;
text: STRING { PHRASE($$, parse_decoded_string(parse, $1)); } ;

/* Roles and grants */

access_statement:
    "CREATE" "ROLE" name { S->kind = STATEMENT_CREATE_ROLE; S->name = $3.text; }
    | "DROP" "ROLE" name { S->kind = STATEMENT_DROP_ROLE; S->name = $3.text; }
    | "GRANT" roles "TO" principals with_admin_option { S->kind = STATEMENT_GRANT_ROLE; }
    | "REVOKE" roles "FROM" principals { S->kind = STATEMENT_REVOKE_ROLE; }
    | "REVOKE" admin_option "FOR" roles "FROM" principals { S->kind = STATEMENT_REVOKE_ROLE; }
    | "GRANT" privileges "TO" grantees with_grant_option { S->kind = STATEMENT_GRANT; }
    | "REVOKE" revoked
    | "REVOKE" grant_option "FOR" revoked
    | "SHOW" "ROLES" { S->kind = STATEMENT_SHOW_ROLES; }
    | "SHOW" "CURRENT" "ROLES" { S->kind = STATEMENT_SHOW_CURRENT_ROLES; }
    | "SHOW" "ROLE" "GRANT" principal { S->kind = STATEMENT_SHOW_ROLE_GRANT; }
    | "SHOW" "GRANT" shown_principal shown_object { S->kind = STATEMENT_SHOW_GRANT; }
    | "SHOW" "GRANTS" "ON" object { S->kind = STATEMENT_SHOW_GRANTS; }
    ;

roles:
    grant_words { REQUIRE(access_take_roles(parse)); }
    | "ROLE" grant_words { REQUIRE(access_take_roles(parse)); }
    ;

revoked: privileges "FROM" losers { S->kind = STATEMENT_REVOKE; } ;
losers: grantees | principals "CASCADE" ;

privileges:
    grant_words "ON" object { REQUIRE(access_take_privileges(parse)); }
    | grant_words "ON" uri { REQUIRE(access_take_privileges(parse)); }
    ;

grant_words: grant_item | grant_words "," grant_item ;

grant_item:
    grant_word { access_add_word(parse, $1); }
    | grant_word "(" granted_columns ")" { REQUIRE(access_take_columns(parse, $1)); }
    ;

granted_columns: granted_column | granted_columns "," granted_column ;
granted_column: column_name { g_ptr_array_add(S->granted_columns, (char *)$1.text); } ;

grant_word:
    name
    | reserved_privilege { PHRASE($$, parse_name(parse, $1)); }
    | "ALL" "PRIVILEGES" { PHRASE($$, parse_name(parse, $1)); }
    ;

reserved_privilege: "SELECT" | "CREATE" | "DROP" | "ALTER" ;
object: table | named_object ;
named_object: "TABLE" table | "VIEW" table | "DATABASE" database | "SCHEMA" database ;
uri: "URI" text { S->uri = $2.text; } ;
shown_object: %empty | "ON" named_object | "ON" uri | "ON" table { access_widen_all(parse); } ;

principals: principal | principals "," principal ;
grantees: principals | principal_name { access_add_principal(parse, PRINCIPAL_UNSAID, $1); } ;
shown_principal: %empty | principal ;
principal: principal_kind principal_name { access_add_principal(parse, $1, $2); } ;
principal_name: name | STRING { PHRASE($$, parse_folded_string(parse, $1)); } ;

principal_kind:
    "USER" { $$ = PRINCIPAL_USER; }
    | "GROUP" { $$ = PRINCIPAL_GROUP; }
    | "ROLE" { $$ = PRINCIPAL_ROLE; }
    ;

with_grant_option: %empty | "WITH" grant_option ;
with_admin_option: %empty | "WITH" admin_option ;
grant_option: "GRANT" "OPTION" { S->with_option = true; } ;
admin_option: "ADMIN" "OPTION" { S->with_option = true; } ;

/* Row filters and column masks */

policy_statement:
    new_filter policy policy_rule
    | new_mask policy "(" column_name ")" policy_rule { S->for_columns = true; S->column = $4.text; }
    | "DROP" policy_kind if_exists policy { S->kind = STATEMENT_DROP_POLICY; S->tolerant = $3; }
    | "SHOW" shown_policies policed_table { S->kind = STATEMENT_SHOW_POLICIES; }
    ;

new_filter:
    "CREATE" "ROW" "FILTER" if_not_exists { S->tolerant = $4; }
    | "CREATE" "OR" "REPLACE" "ROW" "FILTER" { S->replace = true; }
    ;

new_mask:
    "CREATE" "COLUMN" "MASK" if_not_exists { S->tolerant = $4; }
    | "CREATE" "OR" "REPLACE" "COLUMN" "MASK" { S->replace = true; }
    ;

policy: name "ON" policy_table { S->other_name = $1.text; } ;
policy_table: table | "TABLE" table ;
policy_kind: "ROW" "FILTER" | "COLUMN" "MASK" { S->for_columns = true; } ;
policed_table: %empty | "ON" policy_table ;

policy_rule: "FOR" principal "USING" "(" {
    S->kind = STATEMENT_CREATE_POLICY;
    REQUIRE(policy_clause_read(parse, $4));
} ;

shown_policies:
    "POLICIES"
    | "ROW" "FILTERS" { S->value = POLICY_FILTER; }
    | "COLUMN" "MASKS" { S->value = POLICY_MASK; }
    ;

/* Names */

if_exists: %empty { $$ = false; } | "IF" "EXISTS" { $$ = true; } ;
if_not_exists: %empty { $$ = false; } | "IF" "NOT" "EXISTS" { $$ = true; } ;

path:
    name { PHRASE($$, parse_path(parse, (Phrase){0}, $1)); }
    | path "." name { PHRASE($$, parse_path(parse, $1, $3)); }
    ;

name: name_token { PHRASE($$, parse_name(parse, $1)); } ;
name_token: plain_token | describing ;
plain_token: WORD | QUOTED_NAME | QUANTITY | unreserved ;

/* After DESCRIBE and before a name, these are no table. */
describing: "DATABASE" | "EXTENDED" | "FORMATTED" | "FUNCTION" | "HISTORY" | "SCHEMA" ;

reserved:
    "ALTER" | "AND" | "APPLICATION" | "CREATE" | "DROP" | "EXISTS" | "FROM" | "GROUP" | "IF" | "IN"
    | "LIKE" | "NOT" | "OR" | "ORDER" | "SELECT" | "SET" | "TABLE" | "TO" | "TRIGGER" | "USER"
    | "WHEN" | "WITH" | "ON" | "COLUMN" | "PARTITION"
    ;

unreserved:
    "ACTIVATE" | "ACTIVE" | "ADD" | "ADMIN" | "ADVISE" | "AFTER" | "AGGREGATE" | "ALL"
    | "ALLOC_FRACTION" | "ANALYTIC" | "ANALYZE" | "APPLY" | "ARCHIVE" | "AS" | "ASC" | "BACKUP"
    | "SCRUB"
    | "BETWEEN" | "BUCKETS" | "BY" | "CACHE" | "CACHED" | "CASCADE" | "CATALOGS" | "CHANGE"
    | "CHECK" | "CLUSTERED" | "COLLECTION" | "COLUMNS" | "COMMENT" | "COMPACT" | "COMPUTE"
    | "CONCATENATE" | "CORES" | "CRON" | "CURRENT" | "DATA" | "DATABASES" | "DBPROPERTIES"
    | "DEFAULT" | "DEFINED" | "DELETE" | "DELIMITED" | "DESC" | "DESCRIBE" | "DIRECTORIES"
    | "DISABLE" | "DO" | "ENABLE" | "ENFORCED" | "ESCAPED" | "EXCHANGE" | "EXECUTE" | "EXPLAIN"
    | "EXTERNAL" | "FIELDS" | "FILE" | "FILEFORMAT" | "FILES" | "FIRST" | "FOR" | "FORCE"
    | "FINGERPRINT" | "FILTER" | "FILTERS" | "MASK" | "MASKS" | "POLICIES"
    | "FOREIGN" | "FORMAT" | "FUNCTIONS" | "GRANT" | "GRANTS" | "INCREMENTAL" | "INPUTFORMAT"
    | "INSERT" | "INTO" | "INVALIDATE" | "IS" | "ITEMS" | "KEY" | "KEYS" | "KILL" | "LEXICAL"
    | "LIMIT" | "LINES" | "LOAD" | "LOCATION" | "LOG" | "MACRO" | "MANAGED" | "MANAGEDLOCATION"
    | "MANAGEMENT" | "MAP" | "MAPPING" | "MATERIALIZED" | "MAX_FRACTION" | "MAX_QUEUED"
    | "MAX_READ_RATE" | "MAX_WRITE_RATE" | "MEMORY_LIMIT" | "MERGE" | "METADATA" | "MOVE" | "MSCK"
    | "NORELY" | "NOSCAN" | "NOVALIDATE" | "NULL" | "OPTIMIZE" | "OPTION" | "OPTIONS"
    | "OUTPUTFORMAT" | "OVERWRITE" | "OWNER" | "PARTITIONED" | "PARTITIONS" | "PATH" | "PLAN"
    | "PLANS" | "POOL" | "PRIMARY" | "PRIVILEGES" | "PROFILE" | "PURGE" | "QUERIES" | "QUERY"
    | "QUERY_MEMORY_LIMIT" | "QUERY_PARALLELISM" | "QUEUE_TIMEOUT" | "REBUILD" | "RECOVER"
    | "REFERENCES" | "REFRESH" | "RELY" | "RENAME" | "REPAIR" | "REPLACE" | "REPLICATION" | "RESET"
    | "RESOURCE" | "RESTRICT" | "REVOKE" | "REWRITE" | "ROLE" | "ROLES" | "ROLLBACK" | "ROUTE"
    | "ROW" | "SCHEDULE" | "SCHEDULING_POLICY" | "SCHEMAS" | "SERDE" | "SERDEPROPERTIES" | "SESSION"
    | "SESSIONS" | "SHOW" | "SIMULATE" | "SKEWED" | "SORT" | "SORTED" | "SPEC" | "STATISTICS"
    | "STATS" | "STORED" | "SYNC" | "TABLES" | "TABLESAMPLE" | "TBLPROPERTIES" | "TEMPORARY"
    | "TERMINATED" | "TIME" | "TOUCH" | "TRANSACTIONAL" | "TRUNCATE" | "TYPE" | "UNARCHIVE"
    | "UNCACHED" | "UNIQUE" | "UNMANAGED" | "UNSET" | "UPDATE" | "URI" | "USE" | "USER_PARALLELISM"
    | "USING" | "VALIDATE" | "VALUES" | "VERSION" | "VIEW" | "VIEWS" | "WAIT" | "WHERE" | "WORKLOAD"
    | "ZONE" | "ZORDER"
    ;

%%

int grammar_find_token(const char *text)
{
    for (int token = YYSYMBOL_LEFT; token < YYNTOKENS; token++)
        if (g_str_equal(yysymbol_name(token), text))
            return token;
    return 0;
}

/* Where a name fits, so does every keyword that can be one, and listing those would be noise. */
static int yyreport_syntax_error(const yypcontext_t *context, Parse *parse)
{
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    bool name_fits = false;
    for (int i = 0; i < count; i++)
        name_fits |= kinds[i] == YYSYMBOL_QUOTED_NAME;

    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        yysymbol_kind_t kind = kinds[i];
        bool is_symbol = kind >= YYSYMBOL_LEFT && kind <= YYSYMBOL_EQUAL;
        if (kind != YYSYMBOL_QUOTED_NAME && kind != YYSYMBOL_QUANTITY &&
            kind != YYSYMBOL_SEMICOLON && !(name_fits && kind >= YYSYMBOL_K_ACTIVATE))
            g_ptr_array_add(expected, g_strdup_printf(is_symbol ? "'%s'" : "%s", yysymbol_name(kind)));
    }
    if (count > 1 && kinds[0] == YYSYMBOL_YYEOF)
        g_ptr_array_add(expected, g_ptr_array_steal_index(expected, 0));

    token_syntax_error(parse->last, parse->source, expected, &parse->error);
    if (name_fits && yypcontext_token(context) >= YYSYMBOL_K_ALTER)
        error_hint(&parse->error, "That word is reserved. As a name it needs backticks.");
    return 0;
}

static void yyerror(Parse *parse, const char *message)
{
    error_set(&parse->error, ERR_LIMIT, "The statement is too complex: %s", message);
}
