#include "base/text.h"
#include "profile/document.h"
#include "profile/pack.h"
#include "profile/text.h"
#include "profile/words.h"
#include "support/suite.h"

static const Viewer admin = {.user = "admin", .admin = true};
static const Viewer bob = {.user = "bob", .guarded = true};

static void release(void *json)
{
    json_decref(json);
}

/* JSON with single quotes. */
static json_t *parse(const char *text)
{
    json_t *json = json_loads(g_strdelimit(format("%s", text), "'", '"'), 0, NULL);
    ck_assert_msg(json, "%s", text);
    return until_test_ends(json, release);
}

static json_t *profile_for(const Viewer *viewer, const char *columns, const char *facts)
{
    json_t *profile = parse(format("{'query': {'elapsed_ms': 1000, %s}, 'plan': 'day'%s%s}",
                                   columns, *facts ? ", " : "", facts));
    profile_complete(profile, viewer);
    return profile;
}

static const char *printed(const json_t *profile)
{
    g_autoptr(GPtrArray) lines = profile_text(profile);
    return kept(text_join(lines, "\n"));
}

static const struct {
    const char *columns, *facts, *cause, *words;
} verdicts[] = {
    {"'queue_ms': 900, 'work_ms': 100, 'wait_reason': 'QUERY_PARALLELISM in pool bi.x'", "",
     "queue",
     "The query took 1.0 s, 90% of it waiting for a slot (QUERY_PARALLELISM in pool bi.x); more "
     "slots would help (ALTER POOL day.bi.x SET QUERY_PARALLELISM)."},
    {"'queue_ms': 900, 'wait_reason': 'max_executors in pool bi'", "", "queue",
     "a higher max_executors would help."},
    {"'queue_ms': 900",
     "'timeline': {'waits': [{'limit': 'unmanaged_parallelism', 'pool': '<unmanaged>'}]}", "queue",
     "slot (unmanaged_parallelism);"},
    /* The longest wait on one limit need not be of the largest part. */
    {"'queue_ms': 400, 'capped_ms': 600",
     "'timeline': {'waits': [{'limit': 'QUERY_PARALLELISM', 'pool': 'a'}, "
     "{'limit': 'MAX_READ_RATE', 'pool': 'b'}]}",
     "capped", "ALTER POOL day.b SET MAX_READ_RATE"},
    {"'capped_ms': 600, 'wait_reason': 'QUERY_PARALLELISM in pool a'", "", "capped",
     "a higher MAX_FRACTION"},
    {"'throttled_ms': 700, 'wait_reason': 'ALLOC_FRACTION in pool etl'", "", "throttled",
     "ALTER POOL day.etl SET ALLOC_FRACTION"},
    {"'throttled_ms': 700, 'wait_reason': 'cores'", "", "throttled", "queries; a resource plan"},
    {"'analysis_ms': 700", "", "analysis", "a shorter statement"},
    {"'process_wait_ms': 700", "", "process_wait", "warm_executors"},
    {"'starved_ms': 700", "", "starved", "other programs"},
    {"'table_wait_ms': 700", "", "table_wait", "turn at a table"},
    {"'client_wait_ms': 700", "", "client_wait", "spool_query_disk"},
    {"'commit_ms': 700", "", "commit", "fewer files"},
    {"'remote_ms': 700", "", "remote", "on Trino"},
    {"'io_ms': 700", "", "io", "data_cache_size"},
    {"'io_ms': 700, 'spilled_bytes': 1", "", "io", "QUERY_MEMORY_LIMIT"},
    {"'work_ms': 700",
     "'operators': [{'name': 'sort', 'time_us': 600000}, {'name': 'scan', 'time_us': 1}]", "work",
     "computing, mostly in the operator \"sort\"; filtering"},
    {"'work_ms': 700", "'operators': [{'name': 'sort', 'time_us': 9000}]", "work",
     "computing, mostly outside its operators; a simpler statement"},
    {"'work_ms': 700", "'operators': [], 'is_cut': true", "work", "computing; filtering"},
    {"'work_ms': 700",
     "'operators': [{'name': 'join', 'rows_in': 9, 'rows_out': 100000, 'time_us': 600000}]", "work",
     "a join condition"},
    {"'work_ms': 700, 'state': 'KILLED', 'reason': 'x'", "", "work", "was killed after 1.0 s, 70%"},
    {"'work_ms': 700", "'is_live': true", "work", "has taken 1.0 s so far"},
    {"'elapsed_ms': 40, 'work_ms': 40", "", "work", "there is little to gain."},
    {"'elapsed_ms': 0", "", "other", "The query took 0 ms; there is little to gain."},
    {"'elapsed_ms': 1, 'state': 'REJECTED', 'reason': 'x'", "", "stopped", "was rejected after"},
    {"'elapsed_ms': null, 'queue_ms': 1, 'execution_ms': 999", "", "unknown", "EXPLAIN ANALYZE"},
    {"'elapsed_ms': null, 'queue_ms': 999, 'execution_ms': 1", "", "queue", "QUERY_PARALLELISM"},
};

TEST_EACH(the_verdict_names_the_largest_part_and_what_would_help, verdicts)
{
    const json_t *verdict =
        json_object_get(profile_for(&admin, verdicts[_i].columns, verdicts[_i].facts), "verdict");
    ck_assert_str_eq(json_text_of(verdict, "cause"), verdicts[_i].cause);
    assert_contains(json_text_of(verdict, "text"), verdicts[_i].words);
}

#define WORKED "'work_ms': 1000"
#define SCAN(figures) "'scans': [{'table': 'd.t', " figures "}]"
#define JOIN(name, in, out)                                                                        \
    "'operators': [{'name': '" name "', 'rows_in': " in ", 'rows_out': " out "}]"

static const struct {
    const char *columns, *facts, *ill;
} ills[] = {
    {WORKED, SCAN("'files_read': 100, 'file_bytes': 104857599"), "small_files"},
    {WORKED, SCAN("'files_read': 100, 'file_bytes': 104857600"), NULL},
    {WORKED, SCAN("'files_read': 99, 'file_bytes': 99"), NULL},
    {WORKED, SCAN("'files_read': 100, 'file_bytes': 99, 'times': 2"), NULL},
    {WORKED, SCAN("'partitions_read': 10, 'partitions_skipped': 0"), "no_pruning"},
    {WORKED, SCAN("'partitions_read': 9, 'partitions_skipped': 0"), NULL},
    {WORKED, SCAN("'partitions_read': 10, 'partitions_skipped': 1"), NULL},
    {WORKED, SCAN("'partitions_read': 10"), NULL},
    {WORKED, "'spills': {'bytes': 1}", "spill"},
    {WORKED ", 'spilled_bytes': 0", "", NULL},
    {WORKED, JOIN("left join", "10000", "100000"), "exploding_join"},
    {WORKED, JOIN("left join", "10001", "100000"), NULL},
    {WORKED, JOIN("join", "10", "99999"), NULL},
    {WORKED, JOIN("explode", "10", "100000"), NULL},
    {"'client_wait_ms': 200", "", "slow_reader"},
    {"'client_wait_ms': 190", "", NULL},
    {"'client_wait_ms': 99, 'elapsed_ms': 99", "", NULL},
};

TEST_EACH(an_ill_is_flagged_from_its_threshold_on, ills)
{
    const json_t *found =
        json_object_get(profile_for(&admin, ills[_i].columns, ills[_i].facts), "ills");
    ck_assert_uint_eq(json_array_size(found), ills[_i].ill != NULL);
    ck_assert_pstr_eq(json_text_of(json_array_get(found, 0), "ill"), ills[_i].ill);
}

TEST(other_users_are_named_to_administrators_alone)
{
    const char *holders =
        "'holders': [{'held': 'slot', 'query_id': 'id-1', 'user_name': 'eve', 'pool': 'a', 'ms': "
        "5},"
        "{'held': 'slot', 'query_id': 'id-2', 'user_name': 'Bob', 'pool': 'a', 'ms': 4},"
        "{'held': 'slot', 'query_id': 'id-3', 'user_name': 'dan', 'pool': 'a', 'ms': 3}]";
    assert_contains(printed(profile_for(&admin, WORKED, holders)), "query id-1 of eve in pool a");
    ck_assert(json_equal(json_object_get(profile_for(&bob, WORKED, holders), "holders"),
                         parse("[{'held': 'slot', 'pool': 'a', 'ms': 8}, {'held': 'slot', "
                               "'query_id': 'id-2', 'user_name': 'Bob', 'pool': 'a', 'ms': 4}]")));
}

TEST(not_even_an_ill_tells_what_lies_behind_a_view)
{
    const char *facts = "'through_view': true, " SCAN("'files_read': 100, 'file_bytes': 1");
    assert_contains(printed(profile_for(&admin, WORKED, facts)), "100 files of d.t");
    ck_assert_ptr_null(strstr(printed(profile_for(&bob, WORKED, facts)), "d.t"));
}

TEST(a_statement_cannot_forge_lines_or_drive_a_terminal)
{
    const char *text = printed(profile_for(&admin, "'statement': 'a\\nIlls\\u001b[2J'", ""));
    assert_contains(text, "a Ills");
    ck_assert_ptr_null(strchr(text, '\033'));
}

TEST(a_packed_profile_is_cut_to_its_bound)
{
    json_t *facts = parse("{'timeline': {'spans': []}, 'operators': []}");
    for (int i = 0; i < 500; i++)
        json_array_append_new(json_object_get(facts, "operators"),
                              json_pack("{si}", "time_us", i * 7919 % 10007));
    g_autoptr(GBytes) whole = profile_pack(facts, SIZE_MAX);
    g_autoptr(GBytes) cut = profile_pack(facts, 256);
    ck_assert(json_equal(until_test_ends(profile_unpack(whole), release), facts));
    ck_assert_uint_le(g_bytes_get_size(cut), 256);
    const json_t *rest = until_test_ends(profile_unpack(cut), release);
    ck_assert(json_flag_of(rest, "is_cut") && json_array_size(json_object_get(rest, "operators")));
    ck_assert_ptr_null(profile_pack(facts, 8));

    for (size_t size = 0; size < g_bytes_get_size(cut); size++) {
        g_autoptr(GBytes) damaged = g_bytes_new_from_bytes(cut, 0, size);
        ck_assert_ptr_null(profile_unpack(damaged));
    }
}

TEST(a_profile_that_was_stored_stays_readable)
{
    gsize size = 0;
    guchar *stored = g_base64_decode("SKgm732Ogye0lMRKJZQoqQUAevcI9w==", &size);
    g_autoptr(GBytes) packed = g_bytes_new_take(stored, size);
    ck_assert(json_equal(until_test_ends(profile_unpack(packed), release),
                         parse("{'plan': 'day', 'holders': []}")));
}

TEST(quantities_have_units)
{
    ck_assert_str_eq(format("%s", words_time(999).text), "999 ms");
    ck_assert_str_eq(format("%s", words_time(150000).text), "2.5 min");
    ck_assert_str_eq(format("%s", words_size(1536).text), "1.5 KB");
    ck_assert_str_eq(format("%s", words_count(1234567, "row").text), "1,234,567 rows");
}
