#include "exec/protocol.h"

#include <string.h>

#include "exec/marshal.h"
#include "table/format.h"

#define MAX_SMALL_REPLY 16384
#define DECODED_BYTES_PER_BYTE 12

/* A member goes by its name in C. The compiler refuses one whose type does not suit its macro. */
/* clang-format off */
#define OF(Type, member) (((Type *)0)->member)
#define AT(Type, member) .name = #member, .offset = offsetof(Type, member)
#define PLAIN(Type, member, ...) {AT(Type, member), .kind = _Generic(OF(Type, member), \
    bool: MEMBER_FLAG, int: MEMBER_INT, int64_t: MEMBER_INT64, \
    char *: MEMBER_TEXT, const char *: MEMBER_TEXT, json_t *: MEMBER_OBJECT), __VA_ARGS__}
#define CHOICE(Type, member, count) {AT(Type, member), \
    .kind = _Generic(OF(Type, member), unsigned: MEMBER_CHOICE), .choices = (count)}
#define ARRAY(Type, member, ...) {AT(Type, member), .kind = _Generic(OF(Type, member), \
    json_t *: MEMBER_ARRAY, const json_t *: MEMBER_ARRAY), __VA_ARGS__}
#define LIST(Type, member, of, ...) {AT(Type, member), .kind = _Generic(OF(Type, member), \
    GPtrArray *: (of), const GPtrArray *: (of)), __VA_ARGS__}
#define PARTS(Type, member, Part, ...) \
    LIST(Type, member, MEMBER_STRUCTS, .layout = &layout_of_##Part, __VA_ARGS__)
#define PART(Type, member, Part, ...) {AT(Type, member), .kind = _Generic(OF(Type, member), \
    Part: MEMBER_INLINE, Part *: MEMBER_STRUCT, const Part *: MEMBER_STRUCT), \
    .layout = &layout_of_##Part, __VA_ARGS__}
#define OR_NULL .may_be_null = true
#define BULKY .is_bulky = true
#define APART .is_apart = true
#define LAYOUT(Type, check, ...) static const Layout layout_of_##Type = \
    {sizeof(Type), (const Member[]){__VA_ARGS__, {0}}, check}
/* clang-format on */

static bool table_is_coherent(const void *value)
{
    const Table *table = value;
    return table->partition_keys <= table->columns->len;
}

static bool scan_is_coherent(const void *value)
{
    const ScanSpec *scan = value;
    return (scan->source == SCAN_FILES) == (scan->table->location != NULL);
}

static bool execute_is_coherent(const void *value)
{
    const ExecuteRequest *execute = value;
    return execute->analysis->venue != VENUE_CLUSTER &&
           execute->analysis->writes->len == (execute->orders ? execute->orders->len : 0);
}

static bool inspect_is_coherent(const void *value)
{
    const InspectRequest *request = value;
    return formats[request->format].has_schema;
}

static bool forward_is_coherent(const void *value)
{
    const Analysis *analysis = ((const ForwardRequest *)value)->analysis;
    return analysis->venue == VENUE_CLUSTER && analysis->database;
}

/* clang-format off */
LAYOUT(Manner, NULL,
    CHOICE(Manner, dialect, DIALECT_COUNT),
    PLAIN(Manner, simple_patterns),
    PLAIN(Manner, stated_patterns),
    PLAIN(Manner, regex_names),
    PLAIN(Manner, strict_timestamps),
    PLAIN(Manner, utf8_mode),
    PLAIN(Manner, flat_stars),
    PLAIN(Manner, local_unix_time),
    PLAIN(Manner, integer_seconds),
    PLAIN(Manner, low_nulls),
    PLAIN(Manner, lax_inserts),
    PLAIN(Manner, long_mask_hashes));

LAYOUT(Viewer, NULL,
    PLAIN(Viewer, user),
    PLAIN(Viewer, groups),
    PLAIN(Viewer, admin),
    PLAIN(Viewer, guarded),
    PLAIN(Viewer, admins, OR_NULL),
    PLAIN(Viewer, session));

/* What a process needs to read the table: no comments, owner or view. */
LAYOUT(Table, table_is_coherent,
    CHOICE(Table, catalog, CATALOG_COUNT),
    PLAIN(Table, id),
    PLAIN(Table, database),
    PLAIN(Table, name),
    CHOICE(Table, format, FORMAT_COUNT),
    PLAIN(Table, location, OR_NULL),
    LIST(Table, columns, MEMBER_COLUMNS),
    CHOICE(Table, partition_keys, TABLE_MAX_COLUMNS + 1),
    PLAIN(Table, properties),
    PLAIN(Table, serde_properties),
    PLAIN(Table, declaration),
    PLAIN(Table, partitions, BULKY),
    PLAIN(Table, metadata_location, OR_NULL),
    PLAIN(Table, managed),
    PLAIN(Table, on_branch),
    PLAIN(Table, is_restricted),
    PLAIN(Table, session));

LAYOUT(Cluster, NULL,
    PLAIN(Cluster, url),
    PLAIN(Cluster, catalog),
    PLAIN(Cluster, login, OR_NULL),
    PLAIN(Cluster, password, OR_NULL),
    PLAIN(Cluster, authorities, OR_NULL),
    PLAIN(Cluster, timeout_ms));

LAYOUT(ScanFilter, NULL,
    PLAIN(ScanFilter, sql),
    LIST(ScanFilter, columns, MEMBER_TEXTS),
    PLAIN(ScanFilter, op, OR_NULL),
    LIST(ScanFilter, values, MEMBER_TEXTS),
    LIST(ScanFilter, texts, MEMBER_TEXTS),
    PLAIN(ScanFilter, rising, OR_NULL),
    PLAIN(ScanFilter, falling, OR_NULL),
    PLAIN(ScanFilter, passed_barrier),
    PLAIN(ScanFilter, partitions_only));

LAYOUT(Latest, NULL,
    PLAIN(Latest, rows),
    PLAIN(Latest, column));

LAYOUT(ScanSample, NULL,
    CHOICE(ScanSample, kind, SAMPLE_KINDS),
    PLAIN(ScanSample, amount),
    PLAIN(ScanSample, seed));

LAYOUT(ScanSpec, scan_is_coherent,
    PART(ScanSpec, table, Table),
    CHOICE(ScanSpec, source, SCAN_SOURCES),
    PARTS(ScanSpec, filters, ScanFilter, BULKY),
    PLAIN(ScanSpec, behind, OR_NULL),
    PLAIN(ScanSpec, is_past),
    PLAIN(ScanSpec, snapshot_id),
    PART(ScanSpec, latest, Latest),
    PART(ScanSpec, sample, ScanSample),
    PLAIN(ScanSpec, largest_first),
    PLAIN(ScanSpec, row_ids));

LAYOUT(FullName, NULL,
    PLAIN(FullName, database),
    PLAIN(FullName, name));

LAYOUT(Barrier, NULL,
    PLAIN(Barrier, view),
    PLAIN(Barrier, trial));

LAYOUT(WriteSpec, NULL,
    CHOICE(WriteSpec, kind, WRITE_KINDS),
    PART(WriteSpec, table, Table),
    PLAIN(WriteSpec, static_partition, OR_NULL),
    PLAIN(WriteSpec, keys_given),
    PLAIN(WriteSpec, replaces_all),
    PLAIN(WriteSpec, unless_exists),
    PLAIN(WriteSpec, sql_start),
    PLAIN(WriteSpec, sql_length),
    CHOICE(WriteSpec, load, LOAD_KINDS),
    PLAIN(WriteSpec, load_is_exact));

LAYOUT(Analysis, NULL,
    CHOICE(Analysis, venue, VENUES),
    PLAIN(Analysis, sql, BULKY),
    PLAIN(Analysis, marker),
    LIST(Analysis, columns, MEMBER_COLUMNS),
    PARTS(Analysis, scans, ScanSpec),
    PARTS(Analysis, views, FullName),
    PARTS(Analysis, sought, FullName),
    PARTS(Analysis, barriers, Barrier, BULKY),
    PLAIN(Analysis, used_now),
    PLAIN(Analysis, used_macros),
    PLAIN(Analysis, has_policies),
    PLAIN(Analysis, is_restricted),
    PARTS(Analysis, writes, WriteSpec),
    ARRAY(Analysis, derivations, OR_NULL),
    PLAIN(Analysis, reads, OR_NULL),
    PLAIN(Analysis, database, OR_NULL),
    PLAIN(Analysis, readable, OR_NULL, BULKY));

LAYOUT(IcebergChange, NULL,
    PLAIN(IcebergChange, operation),
    PLAIN(IcebergChange, base_id),
    CHOICE(IcebergChange, replaces, ICEBERG_REPLACES_ALL + 1),
    LIST(IcebergChange, added, MEMBER_FILES),
    ARRAY(IcebergChange, removed));

LAYOUT(TableChange, NULL,
    PART(TableChange, files, IcebergChange),
    PLAIN(TableChange, staged, OR_NULL),
    PLAIN(TableChange, rows),
    PLAIN(TableChange, schema_id),
    PLAIN(TableChange, declarations, OR_NULL),
    ARRAY(TableChange, empty_partitions, OR_NULL),
    PLAIN(TableChange, loaded, OR_NULL));

LAYOUT(Limits, NULL,
    PLAIN(Limits, memory),
    PLAIN(Limits, memory_name),
    PLAIN(Limits, spill));

LAYOUT(WriteLimit, NULL,
    PLAIN(WriteLimit, most),
    PLAIN(WriteLimit, setting, OR_NULL));

LAYOUT(WriteLimits, NULL,
    PART(WriteLimits, files, WriteLimit),
    PART(WriteLimits, partitions, WriteLimit),
    PART(WriteLimits, dynamic_keys, WriteLimit));

LAYOUT(WriteOrder, NULL,
    PLAIN(WriteOrder, staging),
    CHOICE(WriteOrder, text_codec, TEXT_CODECS),
    PART(WriteOrder, limits, WriteLimits));

LAYOUT(WriteTarget, NULL,
    PART(WriteTarget, table, Table),
    LIST(WriteTarget, columns, MEMBER_COLUMNS),
    PLAIN(WriteTarget, replaces_all));

LAYOUT(AnalyzeRequest, NULL,
    PLAIN(AnalyzeRequest, text, APART),
    PLAIN(AnalyzeRequest, user),
    PLAIN(AnalyzeRequest, proxy, OR_NULL),
    PLAIN(AnalyzeRequest, database),
    PLAIN(AnalyzeRequest, now),
    PART(AnalyzeRequest, viewer, Viewer),
    PLAIN(AnalyzeRequest, in_time_travel),
    PART(AnalyzeRequest, into, WriteTarget, OR_NULL),
    PLAIN(AnalyzeRequest, remote_catalog, OR_NULL),
    PLAIN(AnalyzeRequest, in_full),
    PLAIN(AnalyzeRequest, macros, OR_NULL),
    PLAIN(AnalyzeRequest, policy, OR_NULL),
    PLAIN(AnalyzeRequest, for_client),
    PLAIN(AnalyzeRequest, defines_view),
    PART(AnalyzeRequest, manner, Manner));

LAYOUT(ExecuteRequest, execute_is_coherent,
    PART(ExecuteRequest, analysis, Analysis, APART),
    PART(ExecuteRequest, limits, Limits),
    PLAIN(ExecuteRequest, is_light),
    PLAIN(ExecuteRequest, veil, OR_NULL),
    PLAIN(ExecuteRequest, pool, OR_NULL),
    PARTS(ExecuteRequest, orders, WriteOrder, OR_NULL));

LAYOUT(InspectRequest, inspect_is_coherent,
    PLAIN(InspectRequest, location),
    CHOICE(InspectRequest, format, FORMAT_COUNT));

LAYOUT(ForwardRequest, forward_is_coherent,
    PART(ForwardRequest, cluster, Cluster),
    PART(ForwardRequest, analysis, Analysis, APART),
    PLAIN(ForwardRequest, user),
    PLAIN(ForwardRequest, pool, OR_NULL),
    PLAIN(ForwardRequest, token),
    PLAIN(ForwardRequest, is_examined));

LAYOUT(RecallRequest, NULL,
    PART(RecallRequest, cluster, Cluster),
    CHOICE(RecallRequest, way, RECALL_WAYS),
    PLAIN(RecallRequest, key),
    PLAIN(RecallRequest, user, OR_NULL),
    PLAIN(RecallRequest, reason));

LAYOUT(Failure, NULL,
    CHOICE(Failure, code, ERR_COUNT),
    PLAIN(Failure, message));

/* A message is its head, and the one member of its union that the head's kind selects. */
static const Member request_head[] = {
    CHOICE(JobRequest, kind, REQUEST_KINDS),
    PLAIN(JobRequest, time_zone, OR_NULL),
    {0},
};

static const struct {
    Role role;
    ReplyKind reply;
    Member body[2];
} requests[REQUEST_KINDS] = {
    [REQUEST_ANALYZE] = {ROLE_ANALYZER, REPLY_ANALYSIS, {PART(JobRequest, analyze, AnalyzeRequest)}},
    [REQUEST_EXECUTE] = {ROLE_EXECUTOR, REPLY_ROWS_SENT, {PART(JobRequest, execute, ExecuteRequest)}},
    [REQUEST_INSPECT] = {ROLE_EXECUTOR, REPLY_COLUMNS, {PART(JobRequest, inspect, InspectRequest)}},
    [REQUEST_FORWARD] = {ROLE_EXECUTOR, REPLY_ROWS_SENT, {PART(JobRequest, forward, ForwardRequest)}},
    [REQUEST_RECALL] = {ROLE_RECALLER, REPLY_KILLED, {PART(JobRequest, recall, RecallRequest)}},
};

static const Member reply_head[] = {
    CHOICE(JobReply, kind, REPLY_KINDS),
    {0},
};

static const Member reply_bodies[REPLY_KINDS][2] = {
    [REPLY_FAILURE] = {PART(JobReply, failure, Failure)},
    [REPLY_ANALYSIS] = {PART(JobReply, analysis, Analysis)},
    [REPLY_CHANGE] = {PARTS(JobReply, changes, TableChange)},
    [REPLY_COLUMNS] = {LIST(JobReply, columns, MEMBER_COLUMNS)},
    [REPLY_KILLED] = {PLAIN(JobReply, killed)},
};
/* clang-format on */

static char *encode(const Member *head, const Member *body, const void *message, bool in_outline)
{
    g_autoptr(json_t) object = marshal_write(head, message, in_outline);
    json_object_update_new(object, marshal_write(body, message, in_outline));
    return json_dumps(object, JSON_COMPACT);
}

static json_t *parse(const char *text, size_t length, Belongings *belongings, GError **error)
{
    json_error_t fault;
    json_t *object = json_loadb(text, length, 0, &fault);
    if (!object)
        error_set(error, ERR_INTERNAL, "%s", fault.text);
    return belongings_add(belongings, object, (GDestroyNotify)json_decref);
}

/* Bulk that cannot be read leaves its member missing. */
static void restore_bulk(json_t *message, RequestKind kind, const char *bulk, size_t length)
{
    const Member *body = requests[kind].body;
    for (const Member *member = body->layout->members; member->name; member++)
        if (member->is_apart)
            json_object_set_new(json_object_get(message, body->name), member->name,
                                member->kind == MEMBER_TEXT ? json_stringn(bulk, length)
                                                            : json_loadb(bulk, length, 0, NULL));
}

Role job_request_role(const JobRequest *request)
{
    if (request->kind == REQUEST_EXECUTE && request->execute.is_light)
        return ROLE_READER;
    return requests[request->kind].role;
}

ReplyKind job_request_reply(const JobRequest *request)
{
    if (request->kind == REQUEST_EXECUTE && request->execute.orders)
        return REPLY_CHANGE;
    return requests[request->kind].reply;
}

char *job_request_encode(const JobRequest *request)
{
    return encode(request_head, requests[request->kind].body, request, false);
}

JobRequest *job_request_decode(const char *text, size_t length, GError **error)
{
    g_autoptr(JobRequest) request = g_new0(JobRequest, 1);
    Belongings *belongings = request->belongings = belongings_new();
    size_t head = strnlen(text, length);
    json_t *object = parse(text, head, belongings, error);
    if (object && marshal_read(request_head, object, request, belongings, error)) {
        if (head < length)
            restore_bulk(object, request->kind, text + head + 1, length - head - 1);
        if (marshal_read(requests[request->kind].body, object, request, belongings, error))
            return g_steal_pointer(&request);
    }
    g_prefix_error(error, "The executor cannot read its request: ");
    return NULL;
}

void job_request_free(JobRequest *request)
{
    belongings_free(request->belongings);
    g_free(request);
}

JobReply *job_reply_new(ReplyKind kind)
{
    JobReply *reply = g_atomic_rc_box_new0(JobReply);
    reply->kind = kind;
    reply->belongings = belongings_new();
    return reply;
}

JobReply *job_reply_failure(const GError *error)
{
    JobReply *reply = job_reply_new(REPLY_FAILURE);
    reply->failure.code = error_code(error);
    reply->failure.message = job_reply_own(reply, g_utf8_make_valid(error->message, -1), g_free);
    return reply;
}

JobReply *job_reply_columns(GPtrArray *columns)
{
    JobReply *reply = job_reply_new(REPLY_COLUMNS);
    reply->columns = job_reply_own_list(reply, columns);
    return reply;
}

void *job_reply_own(JobReply *reply, void *part, GDestroyNotify free_part)
{
    return belongings_add(reply->belongings, part, free_part);
}

GPtrArray *job_reply_own_list(JobReply *reply, GPtrArray *list)
{
    return job_reply_own(reply, list, (GDestroyNotify)g_ptr_array_unref);
}

json_t *job_reply_own_json(JobReply *reply, json_t *value)
{
    return job_reply_own(reply, value, (GDestroyNotify)json_decref);
}

GBytes *job_reply_encode(const JobReply *reply)
{
    bool has_bulk = reply->kind == REPLY_ANALYSIS;
    g_autofree char *head =
        encode(reply_head, reply_bodies[reply->kind], reply, has_bulk && !reply->in_full);
    GString *encoded = g_string_new(head);
    if (has_bulk) {
        g_autoptr(json_t) whole =
            marshal_write(layout_of_Analysis.members, &reply->analysis, false);
        g_autofree char *bulk = json_dumps(whole, JSON_COMPACT);
        g_string_append(g_string_append_c(encoded, '\0'), bulk);
    }
    return g_string_free_to_bytes(encoded);
}

bool job_reply_is_large(GBytes *encoded)
{
    return g_bytes_get_size(encoded) > MAX_SMALL_REPLY &&
           !memchr(g_bytes_get_data(encoded, NULL), '\0', MAX_SMALL_REPLY);
}

JobReply *job_reply_decode(GBytes *encoded, ReplyKind expected, GError **error)
{
    g_autoptr(JobReply) reply = job_reply_new(expected);
    gsize length = 0;
    const char *text = g_bytes_get_data(encoded, &length);
    size_t head = length ? strnlen(text, length) : 0;
    reply->footprint = (int64_t)(length + head * DECODED_BYTES_PER_BYTE);
    if (head < length)
        reply->bulk =
            job_reply_own(reply, g_bytes_new_from_bytes(encoded, head + 1, length - head - 1),
                          (GDestroyNotify)g_bytes_unref);
    const json_t *object = parse(text, head, reply->belongings, error);
    if (object && marshal_read(reply_head, object, reply, reply->belongings, error) &&
        (reply->kind == expected || reply->kind == REPLY_FAILURE ||
         error_set(error, ERR_INTERNAL, "it answers another kind of request")) &&
        marshal_read(reply_bodies[reply->kind], object, reply, reply->belongings, error))
        return g_steal_pointer(&reply);
    g_prefix_error(error, "The executor's answer is unreadable: ");
    return NULL;
}

JobReply *job_reply_ref(JobReply *reply)
{
    return reply ? g_atomic_rc_box_acquire(reply) : NULL;
}

static void reply_clear(void *reply)
{
    belongings_free(((JobReply *)reply)->belongings);
}

void job_reply_unref(JobReply *reply)
{
    if (reply)
        g_atomic_rc_box_release_full(reply, reply_clear);
}
