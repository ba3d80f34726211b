/* One statement, parsed. A query is only recognised here; src/sql/query/ translates it. */
#pragma once

#include "base/manner.h"
#include "table/privilege.h"
#include "table/spec.h"
#include "table/table.h"
#include "wm/plan/command.h"

#define MAX_CONDITION_NESTING 32

typedef enum {
    STATEMENT_EMPTY,
    STATEMENT_QUERY,
    STATEMENT_WRITE, /* INSERT, UPDATE, DELETE, MERGE, OPTIMIZE or LOAD DATA, for the analyzer */
    STATEMENT_PLAN,
    STATEMENT_APPLY,
    STATEMENT_ROLLBACK,
    STATEMENT_CREATE_SCHEDULE,
    STATEMENT_DROP_SCHEDULE,
    STATEMENT_EXPLAIN_ROUTE,
    STATEMENT_CREATE_DATABASE,
    STATEMENT_ALTER_DATABASE,
    STATEMENT_DROP_DATABASE,
    STATEMENT_USE,
    STATEMENT_CREATE_TABLE,
    STATEMENT_ALTER_TABLE,
    STATEMENT_DROP_TABLE,
    STATEMENT_CREATE_ICEBERG, /* a table or a materialized view */
    STATEMENT_TRUNCATE,
    STATEMENT_EXPIRE,
    STATEMENT_REMOVE_ORPHANS,
    STATEMENT_REBUILD,
    STATEMENT_DESCRIBE_HISTORY,
    STATEMENT_CREATE_VIEW,
    STATEMENT_REDEFINE_VIEW,
    STATEMENT_ALTER_VIEW,
    STATEMENT_DROP_VIEW,
    STATEMENT_ADD_PARTITIONS,
    STATEMENT_DROP_PARTITIONS,
    STATEMENT_MOVE_PARTITION,
    STATEMENT_ALTER_PARTITION, /* it has an alteration */
    STATEMENT_RENAME_PARTITION,
    STATEMENT_EXCHANGE_PARTITION,
    STATEMENT_COMPACT,
    STATEMENT_NEEDLESS, /* on a table, with nothing to do here; its value says why */
    STATEMENT_REPAIR,
    STATEMENT_REFRESH,
    STATEMENT_INVALIDATE,
    STATEMENT_COMPUTE_STATS,
    STATEMENT_DROP_STATS,
    STATEMENT_EXPLAIN,
    STATEMENT_PROFILE_QUERY, /* EXPLAIN ANALYZE of a query */
    STATEMENT_PROFILE_WRITE,
    STATEMENT_SHOW_PROFILE, /* its value is the query's id, or NULL */
    STATEMENT_DESCRIBE,
    STATEMENT_DESCRIBE_COLUMN,
    STATEMENT_DESCRIBE_DATABASE,
    STATEMENT_DESCRIBE_FUNCTION,
    STATEMENT_SHOW_CATALOGS,
    STATEMENT_SHOW_DATABASES,
    STATEMENT_SHOW_TABLES,
    STATEMENT_SHOW_TABLE_EXTENDED,
    STATEMENT_SHOW_VIEWS,
    STATEMENT_SHOW_FUNCTIONS,
    STATEMENT_SHOW_COLUMNS,
    STATEMENT_SHOW_PROPERTIES,
    STATEMENT_SHOW_CREATE_TABLE,
    STATEMENT_SHOW_CREATE_VIEW,
    STATEMENT_SHOW_PARTITIONS,
    STATEMENT_SHOW_FILES,
    STATEMENT_SHOW_TABLE_STATS,
    STATEMENT_SHOW_COLUMN_STATS,
    STATEMENT_SET,
    STATEMENT_RESET,
    STATEMENT_CREATE_MACRO, /* the draft has its parameters, and its body is the query */
    STATEMENT_DROP_MACRO,
    STATEMENT_KILL_QUERY,
    STATEMENT_KILL_USER,
    STATEMENT_KILL_POOL,
    STATEMENT_KILL_FINGERPRINT,
    STATEMENT_KILL_SESSION,
    STATEMENT_KILL_SESSIONS,
    STATEMENT_MOVE_QUERY,
    STATEMENT_CREATE_ROLE,
    STATEMENT_DROP_ROLE,
    STATEMENT_GRANT_ROLE,
    STATEMENT_REVOKE_ROLE,
    STATEMENT_GRANT,
    STATEMENT_REVOKE,
    STATEMENT_SHOW_ROLES,
    STATEMENT_SHOW_CURRENT_ROLES,
    STATEMENT_SHOW_ROLE_GRANT,
    STATEMENT_SHOW_GRANT,
    STATEMENT_SHOW_GRANTS,
    STATEMENT_CREATE_POLICY, /* other_name is its name, and value its expression */
    STATEMENT_DROP_POLICY,   /* in both, for_columns says that it is a mask */
    STATEMENT_SHOW_POLICIES, /* its value is the kind that is wanted, or NULL */
    STATEMENT_SIMULATE,
    STATEMENT_ADVISE,
    STATEMENT_BACKUP,
    STATEMENT_SCRUB,
    STATEMENT_KINDS
} StatementKind;

/* What an ALTER of a database, table or view changes. */
typedef enum {
    ALTER_NAME,
    ALTER_COMMENT,
    ALTER_OWNER,
    ALTER_PROPERTIES,
    ALTER_COLUMN_COMMENT,
    ALTER_ADD_CONSTRAINT,
    ALTER_DROP_CONSTRAINT,
    ALTER_LAYOUT, /* buckets, order or skew */
    /* The rest change how files are read. */
    ALTER_LOCATION,
    ALTER_FORMAT,
    ALTER_SERDE_PROPERTIES,
    ALTER_ADD_COLUMNS,
    ALTER_REPLACE_COLUMNS,
    ALTER_CHANGE_COLUMN,
    ALTER_DROP_COLUMN,
    /* The rest are for Iceberg tables alone. */
    ALTER_PARTITION_SPEC,
    ALTER_ROLLBACK,
    ALTER_CURRENT_SNAPSHOT,
} Alteration;

/* What EXPLAIN gives of a query. */
typedef enum { EXPLAIN_LINES, EXPLAIN_JSON, EXPLAIN_INPUTS } Explanation;

/* What MSCK may do. With neither it only reports. */
enum { REPAIR_ADD = 1, REPAIR_DROP = 2 };

/* The clauses of SIMULATE and ADVISE, as typed but for their quotes. Each may be NULL. */
typedef struct {
    const char *from;
    const char *to;
    const char *cores;
    const char *load;
    const char *goals;
} ReplayClauses;

/* A field of an Iceberg table's partitioning. */
typedef struct {
    const char *transform; /* as the specification spells it, such as bucket[16] */
    const char *column;
} PartitionClause;

/* Its strings live in its arena. Names are folded. */
typedef struct {
    StatementKind kind;
    GStringChunk *arena;
    Fingerprint fingerprint; /* this and the next are its server's to set */
    const char *normalized;  /* the start of its text without literals, or NULL */

    Command command;
    bool explain;
    bool analyze; /* after EXPLAIN */
    Explanation explanation;
    IntegerOption version; /* of ROLLBACK */
    ReplayClauses replay;  /* the plan is the command's, and NULL for the active one */

    const char *database; /* NULL for the session's */
    const char *name;     /* of the table, variable, user, role, pool or schedule */
    const char *value;    /* of SET (NULL to ask for it), or the statement's one string */
    const char *time_zone;
    GPtrArray *query_ids;
    GPtrArray *values;  /* of SCRUB */
    Fingerprint victim; /* of KILL QUERIES */

    Table *draft; /* what CREATE or ALTER declares; a property to unset is null */
    const char *like_file;
    TableFormat like_format;    /* of that file */
    const char *other_database; /* this and the next: of LIKE or RENAME TO */
    const char *other_name;
    const char *column;
    const char *after;     /* the column that a changed one follows; empty for FIRST */
    GPtrArray *partitions; /* of PartitionSpec */
    size_t query_offset;   /* where the query starts that ends the statement */
    Alteration alteration;
    unsigned repair;
    bool names_format; /* the draft's format is not just the default */
    bool tolerant;     /* IF EXISTS, IF NOT EXISTS */
    bool replace;
    bool cascade;
    bool force;
    bool detailed; /* FORMATTED, EXTENDED */
    bool extended;
    bool for_columns;

    GArray *partition_fields; /* of PartitionClause */
    bool says_iceberg;        /* and so takes Iceberg's types and order of columns, not Hive's */
    bool temporary;
    bool materialized;
    const char *moments[2]; /* expressions that give times; NULL where there is none */
    int64_t snapshot_id;    /* of a rollback that has no moment */

    Privileges privileges;
    GPtrArray *roles;
    GArray *principals;
    GPtrArray *granted_columns; /* of SELECT */
    const char *uri;
    bool with_option; /* WITH GRANT or ADMIN OPTION; a REVOKE takes only that */
} Statement;

/* `text` must be UTF-8. */
Statement *statement_parse(const char *text, GError **error);
Statement *statement_parse_in(SqlDialect dialect, const char *text, GError **error);
void statement_free(Statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, statement_free)
