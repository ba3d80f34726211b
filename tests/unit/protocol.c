/* Each message comes back as it went, and none is taken with a member missing or of a wrong type.
 */
#include "exec/protocol.h"

#include <string.h>

#include "support/suite.h"

static const Viewer viewer = {"ann", "[\"staff\"]", .guarded = true, .session = 7};
static const Cluster cluster = {"https://trino:8443", "lake", "robot", "secret", NULL, 1500};

static GPtrArray *kept_list(GPtrArray *list)
{
    return until_test_ends(list, (GDestroyNotify)g_ptr_array_unref);
}

static json_t *kept_json(json_t *value)
{
    return until_test_ends(value, (GDestroyNotify)json_decref);
}

static GPtrArray *list_of(const void *item, size_t size)
{
    GPtrArray *list = kept_list(g_ptr_array_new_with_free_func(g_free));
    g_ptr_array_add(list, g_memdup2(item, size));
    return list;
}

static Table *orders(void)
{
    Table *table = until_test_ends(table_new("sales", "orders"), (GDestroyNotify)table_free);
    table->id = INT64_MAX;
    table->format = FORMAT_ICEBERG;
    table->location = g_strdup("/lake/orders");
    columns_add(table->columns, "id", (DataType){.kind = TYPE_BIGINT}, NULL);
    return table;
}

static Analysis *analysis_for(Venue venue)
{
    GPtrArray *filters = kept_list(scan_filters_new());
    ScanFilter *filter = scan_filters_add(filters, "\"id\" < 5");
    filter->op = g_strdup("<");
    filter->passed_barrier = true;
    g_ptr_array_add(filter->columns, g_strdup("id"));
    g_ptr_array_add(filter->values, g_strdup("5"));
    GPtrArray *barriers = kept_list(barriers_new());
    barriers_add(barriers, "sales.mine", "SELECT 1");
    ScanSpec scan = {.table = orders(), .filters = filters, .is_past = true, .snapshot_id = -9};
    Analysis analysis = {
        .venue = venue,
        .sql = "SELECT 'é' FROM p_0",
        .marker = "p_",
        .columns = scan.table->columns,
        .scans = list_of(&scan, sizeof scan),
        .views = list_of(&(FullName){"sales", "mine"}, sizeof(FullName)),
        .sought = list_of(&(FullName){"sales", "gone"}, sizeof(FullName)),
        .barriers = barriers,
        .writes = kept_list(g_ptr_array_new()),
        .database = venue == VENUE_CLUSTER ? "sales" : NULL,
    };
    return until_test_ends(g_memdup2(&analysis, sizeof analysis), g_free);
}

static JobRequest request_of(RequestKind kind)
{
    static const WriteOrder order = {"/lake/.staging/1", .limits.files = {3, "max.files=3"}};
    static WriteTarget into;
    Table *table = orders();
    WriteSpec write = {WRITE_OVERWRITE, table, .keys_given = -1};
    into = (WriteTarget){table, table->columns, true};
    Analysis *writing = analysis_for(VENUE_EXECUTOR);
    writing->writes = list_of(&write, sizeof write);
    JobRequest requests[REQUEST_KINDS] = {
        {REQUEST_ANALYZE, "UTC",
         .analyze = {"SELECT 1", "Ann", "hue", "sales", 9, &viewer, true, &into}},
        {REQUEST_EXECUTE, .execute = {writing, {8, "its pool", 4}, list_of(&order, sizeof order)}},
        {REQUEST_INSPECT, .inspect = {"/data/a.parquet"}},
        {REQUEST_FORWARD,
         .forward = {&cluster, analysis_for(VENUE_CLUSTER), "Ann", "bi", "t-1", true}},
        {REQUEST_RECALL, .recall = {&cluster, RECALL_BY_TOKEN, "t-1", NULL, "Cancelled"}},
    };
    return requests[kind];
}

static JobReply reply_of(ReplyKind kind)
{
    GPtrArray *added = kept_list(iceberg_files_new());
    g_ptr_array_add(added, iceberg_file_new(ICEBERG_DATA, "/lake/.staging/1/a.parquet", 2));
    IcebergChange files = {"overwrite", 11, ICEBERG_REPLACES_ALL, added,
                           kept_json(json_pack("[s]", "/lake/orders/b.parquet"))};
    JobReply replies[REPLY_KINDS] = {
        {REPLY_FAILURE, .failure = {ERR_KILLED, "Too big"}},
        {REPLY_ANALYSIS, .analysis = *analysis_for(VENUE_EXECUTOR)},
        {.kind = REPLY_ROWS_SENT},
        {REPLY_CHANGE,
         .changes = list_of(&(TableChange){files, 12, .schema_id = 3}, sizeof(TableChange))},
        {REPLY_COLUMNS, .columns = orders()->columns},
        {REPLY_KILLED, .killed = 2},
    };
    return replies[kind];
}

static GBytes *kept_bytes(GBytes *bytes)
{
    return until_test_ends(bytes, (GDestroyNotify)g_bytes_unref);
}

static JobReply *decode_reply(GBytes *encoded, ReplyKind expected, GError **error)
{
    return until_test_ends(job_reply_decode(encoded, expected, error),
                           (GDestroyNotify)job_reply_unref);
}

static JobReply *read_reply(const char *text, ReplyKind expected, GError **error)
{
    return decode_reply(kept_bytes(g_bytes_new(text, strlen(text))), expected, error);
}

/* As the server gets it. */
static JobReply *outline_of(const Analysis *analysis)
{
    JobReply reply = {REPLY_ANALYSIS, .analysis = *analysis};
    return decode_reply(kept_bytes(job_reply_encode(&reply)), REPLY_ANALYSIS, NULL);
}

static GBytes *bulk_of(JobRequest request)
{
    if (request.kind == REQUEST_EXECUTE)
        return outline_of(request.execute.analysis)->bulk;
    if (request.kind == REQUEST_FORWARD)
        return outline_of(request.forward.analysis)->bulk;
    return kept_bytes(g_bytes_new_static("SELECT 1", strlen("SELECT 1")));
}

static JobRequest *read_request(const char *text, GBytes *bulk, GError **error)
{
    g_autoptr(GString) frame = g_string_new_len(text, (gssize)strlen(text) + 1);
    if (bulk)
        g_string_append_len(frame, g_bytes_get_data(bulk, NULL), (gssize)g_bytes_get_size(bulk));
    return until_test_ends(job_request_decode(frame->str, frame->len, error),
                           (GDestroyNotify)job_request_free);
}

static char *request_text(JobRequest request)
{
    return kept(job_request_encode(&request));
}

/* What comes before its bulk, with nothing left out. */
static char *reply_text(JobReply reply)
{
    reply.in_full = true;
    GBytes *encoded = kept_bytes(job_reply_encode(&reply));
    return kept(g_strndup(g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded)));
}

TEST_TIMES(a_request_comes_back_as_it_went, REQUEST_KINDS)
{
    GError *error = NULL;
    JobRequest sent = request_of((RequestKind)_i);
    const JobRequest *request = read_request(request_text(sent), bulk_of(sent), &error);
    assert_no_error(error);
    ck_assert_int_eq(request->kind, _i);
    ck_assert_str_eq(request_text(*request), request_text(sent));
    ck_assert(g_bytes_equal(bulk_of(*request), bulk_of(sent)));
}

TEST_TIMES(a_reply_comes_back_as_it_went, REPLY_KINDS)
{
    GError *error = NULL;
    const char *text = reply_text(reply_of((ReplyKind)_i));
    const JobReply *reply = read_reply(text, (ReplyKind)_i, &error);
    assert_no_error(error);
    ck_assert_int_eq(reply->kind, _i);
    ck_assert_str_eq(reply_text(*reply), text);
}

TEST(the_server_reads_only_an_outline_of_an_analysis)
{
    const Analysis *outline = &outline_of(analysis_for(VENUE_EXECUTOR))->analysis;
    const ScanSpec *scan = outline->scans->pdata[0];
    ck_assert_str_eq(scan->table->location, "/lake/orders");
    ck_assert_str_eq(outline->sql, "");
    ck_assert_uint_eq(scan->filters->len, 0);
}

TEST(the_innermost_members_arrive)
{
    JobRequest sent = request_of(REQUEST_EXECUTE);
    const JobRequest *request = read_request(request_text(sent), bulk_of(sent), NULL);
    const ScanSpec *scan = request->execute.analysis->scans->pdata[0];
    const ScanFilter *filter = scan->filters->pdata[0];
    ck_assert_int_eq(scan->table->id, INT64_MAX);
    ck_assert_int_eq(scan->snapshot_id, -9);
    ck_assert_ptr_null(scan->behind);
    ck_assert_str_eq(filter->values->pdata[0], "5");
    ck_assert(filter->passed_barrier && !filter->partitions_only);
    const WriteOrder *order = request->execute.orders->pdata[0];
    ck_assert_str_eq(order->limits.files.setting, "max.files=3");
    ck_assert_int_eq(((WriteSpec *)request->execute.analysis->writes->pdata[0])->keys_given, -1);
}

/* `reply` is the kind that is expected, or REPLY_KINDS for a request. */
static void assert_refused(const json_t *message, GBytes *bulk, ReplyKind reply, const char *member)
{
    GError *error = NULL;
    const char *text = kept(json_dumps(message, JSON_COMPACT));
    ck_assert_msg(reply == REPLY_KINDS ? !read_request(text, bulk, &error)
                                       : !read_reply(text, reply, &error),
                  "%s is not checked", member);
    assert_error(&error, ERR_INTERNAL, format("its member %s is missing or wrong", member));
}

/* Spoils each member under `part` in turn, and gives their number. A file has a form of its own. */
static int spoil_members(const json_t *message, GBytes *bulk, ReplyKind reply, json_t *part)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(part); i++)
        count += spoil_members(message, bulk, reply, json_array_get(part, i));
    const char *name = NULL;
    json_t *value = NULL;
    g_autoptr(json_t) whole = json_copy(part);
    json_object_foreach (whole, name, value) {
        json_object_del(part, name);
        assert_refused(message, bulk, reply, name);
        json_object_set_new(part, name, json_real(0.5));
        assert_refused(message, bulk, reply, name);
        json_object_set(part, name, value);
        count += 1 + (g_str_equal(name, "added") ? 0 : spoil_members(message, bulk, reply, value));
    }
    return count;
}

TEST_TIMES(a_request_needs_every_member, REQUEST_KINDS)
{
    json_t *message = kept_json(json_loads(request_text(request_of((RequestKind)_i)), 0, NULL));
    ck_assert_int_ge(
        spoil_members(message, bulk_of(request_of((RequestKind)_i)), REPLY_KINDS, message), 4);
}

TEST_TIMES(a_reply_needs_every_member, REPLY_KINDS)
{
    json_t *message = kept_json(json_loads(reply_text(reply_of((ReplyKind)_i)), 0, NULL));
    ck_assert_int_ge(spoil_members(message, NULL, (ReplyKind)_i, message), 1);
}

static void assert_request_refused(JobRequest request, const char *member)
{
    assert_refused(kept_json(json_loads(request_text(request), 0, NULL)), bulk_of(request),
                   REPLY_KINDS, member);
}

TEST(a_null_or_a_choice_out_of_range_is_refused)
{
    JobRequest request = request_of(REQUEST_RECALL);
    request.recall.key = NULL;
    assert_request_refused(request, "key");
    request.recall.way = RECALL_WAYS;
    assert_request_refused(request, "way");
}

TEST(members_that_contradict_each_other_are_refused)
{
    JobRequest request = request_of(REQUEST_EXECUTE);
    request.execute.orders = NULL;
    assert_request_refused(request, "execute");
    JobReply reply = reply_of(REPLY_ANALYSIS);
    ((ScanSpec *)reply.analysis.scans->pdata[0])->source = SCAN_STORE;
    assert_refused(kept_json(json_loads(reply_text(reply), 0, NULL)), NULL, REPLY_ANALYSIS,
                   "scans");
    request = request_of(REQUEST_FORWARD);
    request.forward.analysis = analysis_for(VENUE_EXECUTOR);
    assert_request_refused(request, "forward");
}

TEST(what_is_no_message_is_refused)
{
    GError *error = NULL;
    ck_assert_ptr_null(read_request("{", NULL, &error));
    assert_error(&error, ERR_INTERNAL, "The executor cannot read its request");
    ck_assert_ptr_null(read_reply("[]", REPLY_ROWS_SENT, &error));
    assert_error(&error, ERR_INTERNAL, "The executor's answer is unreadable");
}

TEST(only_a_failure_may_stand_for_the_reply_that_is_expected)
{
    GError *error = NULL;
    ck_assert_ptr_null(read_reply(reply_text(reply_of(REPLY_ROWS_SENT)), REPLY_CHANGE, &error));
    assert_error(&error, ERR_INTERNAL, "another kind of request");
    const JobReply *reply = read_reply(reply_text(reply_of(REPLY_FAILURE)), REPLY_CHANGE, NULL);
    ck_assert_int_eq(reply->failure.code, ERR_KILLED);
}

TEST(a_request_decides_its_process_and_its_reply)
{
    JobRequest request = request_of(REQUEST_EXECUTE);
    ck_assert_int_eq(job_request_role(&request), ROLE_EXECUTOR);
    ck_assert_int_eq(job_request_reply(&request), REPLY_CHANGE);
    request.execute = (ExecuteRequest){.analysis = analysis_for(VENUE_READER), .is_light = true};
    ck_assert_int_eq(job_request_role(&request), ROLE_READER);
    ck_assert_int_eq(job_request_reply(&request), REPLY_ROWS_SENT);
}
