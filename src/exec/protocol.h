/*
 * The messages between the server and an executor. protocol.c alone knows their form on the socket,
 * and refuses one that lacks a member. A pointer is never NULL unless its comment says so.
 * A message may end in bulk, which the server passes on and does not read.
 */
#pragma once

#include "base/error.h"
#include "base/manner.h"
#include "base/viewer.h"
#include "exec/cluster.h"
#include "exec/link.h"
#include "table/filter.h"
#include "table/iceberg/commit.h"
#include "table/write_spec.h"

typedef struct Belongings Belongings;
typedef struct Supply Supply;

/* Where the rows of a scan come from. */
typedef enum {
    SCAN_FILES,
    SCAN_STORE, /* a SYS view whose rows the server supplies from the sys database */
    SCAN_LIVE,  /* one whose rows it supplies from its memory */
    SCAN_SOURCES
} ScanSource;

/* One place where a query reads a table. */
typedef struct {
    const Table *table;
    ScanSource source;
    const GPtrArray *filters; /* of ScanFilter */
    const char *behind;       /* the guarded view through which it is read; or NULL */
    bool is_past;             /* it reads snapshot_id, and not the current snapshot */
    int64_t snapshot_id;
    Latest latest;
    ScanSample sample;
    bool largest_first; /* the order of its rows counts, so its files come in Hive's order */
    bool row_ids;       /* two more columns come last: each row's file, and its position there */
} ScanSpec;

typedef struct {
    const char *database;
    const char *name;
} FullName;

/* Who runs a query. */
typedef enum { VENUE_EXECUTOR, VENUE_READER, VENUE_CLUSTER, VENUES } Venue;

/*
 * All that is known of a query before it waits for admission. Nothing changes it afterwards. The
 * server gets an outline, in which the SQL, the barriers, filters and partitions are empty.
 */
typedef struct {
    Venue venue;
    const char *sql;          /* in the language of its venue */
    const char *marker;       /* starts the placeholder of each scan in it */
    const GPtrArray *columns; /* none for a write, or from a cluster, which tells them later */
    const GPtrArray *scans;   /* of ScanSpec */
    const GPtrArray *views;   /* of FullName */
    const GPtrArray *sought;  /* of FullName: each look-up in the catalog, even one in vain */
    const GPtrArray *barriers;
    bool used_now;     /* the SQL holds the time, so it cannot be used again */
    bool has_policies; /* a row filter or a column mask bears on what it reads */
    bool used_macros;
    bool is_restricted;      /* the user may see only a part of one of its tables */
    const GPtrArray *writes; /* of WriteSpec; none for a query */
    json_t *reads; /* if the server chose the target, an object with DECLARED_READS; else NULL */

    json_t *derivations; /* as Translation has them; NULL for a cluster */

    /* These are NULL but for a cluster. */
    const char *database;
    json_t *readable; /* {database: {table: true}}, if grants restrict the user */
} Analysis;

/* The files that a write has made in its staging folder, and what they replace. */
typedef struct {
    IcebergChange files;
    int64_t rows;
    int schema_id;            /* this and the next are what the rows were written for */
    json_t *declarations;     /* as iceberg_declarations gives them; may be NULL */
    json_t *empty_partitions; /* each static_partition that got no rows; may be NULL */
    json_t *loaded;           /* the stamp of each path that LOAD DATA is to move; may be NULL */
    /* For plain files, in place of `files`: the staged names, under that of each partition. */
    json_t *staged;
} TableChange;

/* What an admitted query may use. */
typedef struct {
    int64_t memory;
    char *memory_name; /* completes "it needs more memory than ..." */
    int64_t spill;
} Limits;

typedef struct {
    int64_t most;
    char *setting; /* that says so, as name=value; NULL where there is no limit */
} WriteLimit;

typedef struct {
    WriteLimit files;
    WriteLimit partitions;
    WriteLimit dynamic_keys; /* 0: every key needs a value in PARTITION; 1: some key does */
} WriteLimits;

/* What the server adds to a WriteSpec. */
typedef struct {
    const char *staging; /* the folder for its files */
    WriteLimits limits;
    TextCodec text_codec;
} WriteOrder;

typedef struct {
    const char *text;
    const char *user;  /* as the client gave it */
    const char *proxy; /* who acts for them, or NULL */
    const char *database;
    int64_t now;
    const Viewer *viewer;
    bool in_time_travel;        /* the query works out the times of such a clause */
    const WriteTarget *into;    /* if not NULL, the query is analysed as a write */
    const char *remote_catalog; /* the cluster's name for our tables; NULL if it is to run here */
    bool in_full;               /* the server wants more than the outline */
    bool for_client;            /* its rows are the statement's result */
    Manner manner;
    json_t *macros; /* as sql/macro.h has them; may be NULL */
    bool defines_view;
    json_t *policy; /* to be tried, in place of those of the one table that is read; may be NULL */
} AnalyzeRequest;

typedef struct {
    const Analysis *analysis;
    Limits limits;
    const GPtrArray *orders; /* a WriteOrder for each of its writes; NULL for a query */
    Supply *supply;   /* only in the server, where the job takes it over; NULL with no SYS view */
    bool is_light;    /* it starts with no slot, so a reader runs it */
    const char *pool; /* for its part in the data cache; may be NULL */
    json_t *veil;     /* as table/veil.h has it; NULL if it reads no plain files */
} ExecuteRequest;

/* For the columns of a file, or of the first file in a folder. */
typedef struct {
    const char *location;
    TableFormat format; /* one that has a schema */
} InspectRequest;

/* Has a cluster run a query. */
typedef struct {
    const Cluster *cluster;
    const Analysis *analysis;
    const char *user;
    const char *pool;  /* may be NULL */
    const char *token; /* by which a recall finds the query */
    bool is_examined;  /* its operators are wanted however short it is */
} ForwardRequest;

/* Ends queries on a cluster. */
typedef enum { RECALL_BY_ID, RECALL_BY_TOKEN, RECALL_BY_TOKEN_PREFIX, RECALL_WAYS } RecallWay;

typedef struct {
    const Cluster *cluster;
    RecallWay way;
    const char *key;
    const char *user; /* whose queries they are; NULL for the cluster's login */
    const char *reason;
} RecallRequest;

typedef enum {
    REQUEST_ANALYZE,
    REQUEST_EXECUTE,
    REQUEST_INSPECT,
    REQUEST_FORWARD,
    REQUEST_RECALL,
    REQUEST_KINDS
} RequestKind;

/* One that is made to be sent borrows its parts, and has no belongings. */
typedef struct {
    RequestKind kind;
    const char *time_zone; /* the session's; NULL for UTC */
    union {
        AnalyzeRequest analyze;
        ExecuteRequest execute;
        InspectRequest inspect;
        ForwardRequest forward;
        RecallRequest recall;
    };
    /* In one to be sent, it stands for the text to analyse, or is the bulk of the analysis. */
    GBytes *bulk;
    Belongings *belongings;
} JobRequest;

typedef enum {
    REPLY_FAILURE,
    REPLY_ANALYSIS,
    REPLY_ROWS_SENT,
    REPLY_CHANGE,
    REPLY_COLUMNS,
    REPLY_KILLED,
    REPLY_KINDS
} ReplyKind;

typedef struct {
    ErrorCode code;
    const char *message;
} Failure;

/* Counted by reference, from any thread. */
typedef struct {
    ReplyKind kind;
    bool in_full;     /* an analysis to be sent, as its request asked */
    bool skips_trial; /* the event loop's note on an analysis, whose query outgrew one */
    union {
        Failure failure;
        Analysis analysis;
        const GPtrArray
            *changes; /* a TableChange for each write; the lead's has all of a table's */
        const GPtrArray *columns;
        int killed; /* how many queries */
    };
    GBytes *bulk;      /* of an analysis that was received: all of it, for an executor */
    int64_t footprint; /* about how much memory one that was received takes */
    Belongings *belongings;
} JobReply;

/* The process that serves the request, and its reply if all goes well. */
Role job_request_role(const JobRequest *request);
ReplyKind job_request_reply(const JobRequest *request);

/* On the socket, its NUL and any bulk follow. */
char *job_request_encode(const JobRequest *request);
JobRequest *job_request_decode(const char *text, size_t length, GError **error);
void job_request_free(JobRequest *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobRequest, job_request_free)

JobReply *job_reply_new(ReplyKind kind);
JobReply *job_reply_failure(const GError *error);

/* Takes over `columns`. */
JobReply *job_reply_columns(GPtrArray *columns);

/* Each has its argument, which may be NULL, freed with the reply, and returns it. */
void *job_reply_own(JobReply *reply, void *part, GDestroyNotify free_part);
GPtrArray *job_reply_own_list(JobReply *reply, GPtrArray *list);
json_t *job_reply_own_json(JobReply *reply, json_t *value);

GBytes *job_reply_encode(const JobReply *reply);

/* Whether there is so much before its bulk that decoding it would hold up the event loop. */
bool job_reply_is_large(GBytes *encoded);

/* NULL, with an error, if it is unreadable, or neither a failure nor of the `expected` kind. */
JobReply *job_reply_decode(GBytes *encoded, ReplyKind expected, GError **error);

/* These two take NULL. */
JobReply *job_reply_ref(JobReply *reply);
void job_reply_unref(JobReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobReply, job_reply_unref)
