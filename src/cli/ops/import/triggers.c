#include "cli/ops/import/triggers.h"

#include "base/text.h"
#include "base/units.h"

/* Hive allows one comparison. Nothing else from the export may reach the DDL unquoted. */
#define CONDITION "^(\\w+) *> *(['\"]?)( *\\d+ *[A-Za-z]* *)\\2\\z"

#define TABLE_STORAGE "(HDFS_|FILE_|S3A_)?"
#define OTHER_STORAGE "(ABFSS?|ADL|GS|O3FS|OFS|S3N?|VIEWFS|WASBS?|WEBHDFS)_"
#define NEVER_FIRES "is not measured here, so the trigger never fires"
#define TABLES_WRITTEN "counts the bytes written to tables' files here, on any file system"
#define ONLY_HERE                                                                                  \
    "is unknown to Hive, where the trigger never fired. Here it is measured, and the trigger "     \
    "fires"

typedef struct {
    const char *names; /* a pattern; the first that matches applies */
    Unit unit;
    const char *difference; /* or NULL */
} Family;

static const Family families[] = {
    {"EXECUTION_TIME", UNIT_TIME, NULL},
    {"ELAPSED_TIME", UNIT_TIME,
     "also fires on a query that is still queued. Hive checks only running ones"},
    {"(ELAPSED|EXECUTION)_TIME_MS|QUEUE_TIME", UNIT_TIME, ONLY_HERE},
    {"PEAK_MEMORY_BYTES|SPILLED_BYTES", UNIT_BYTES, ONLY_HERE},
    {"ROWS_RETURNED", UNIT_COUNT, ONLY_HERE},
    {"CPU_MILLISECONDS", UNIT_TIME, "is the CPU time of another engine, so review the limit"},
    {"(DAG_)?INPUT_(FILES|DIRECTORIES)", UNIT_COUNT, NULL},
    {"(HDFS|S3A)_BYTES_READ", UNIT_BYTES,
     "counts the bytes fetched from that store here, or those of local tables if the server has no "
     "remote ones, and no spill or shuffle"},
    {"CACHE_HIT_BYTES", UNIT_BYTES, ONLY_HERE},
    {TABLE_STORAGE "BYTES_READ", UNIT_BYTES,
     "counts the bytes read from tables' files here, on any file system, and no spill or shuffle"},
    {"FILE_BYTES_WRITTEN", UNIT_BYTES, TABLES_WRITTEN ". To watch spill, use SPILLED_BYTES"},
    {TABLE_STORAGE "BYTES_WRITTEN", UNIT_BYTES, TABLES_WRITTEN},
    {"CREATED_(FILES|DYNAMIC_PARTITIONS)", UNIT_COUNT, NULL},
    {OTHER_STORAGE
     "BYTES_(READ|WRITTEN)|(REDUCE_)?SHUFFLE_BYTES|ADDITIONAL_SPILLS_BYTES_(READ|WRITTEN)",
     UNIT_BYTES, NEVER_FIRES},
    {"(" TABLE_STORAGE "|" OTHER_STORAGE
     ")(READ|LARGE_READ|WRITE)_OPS|OPEN_FILES|TOTAL_LAUNCHED_TASKS|"
     "(DAG_|VERTEX_)?(TOTAL_TASKS|(GROUPED|RAW)_INPUT_SPLITS)|VERTEX_INPUT_(FILES|DIRECTORIES)",
     UNIT_COUNT, NEVER_FIRES},
};

static const Family *find_family(const char *counter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", families[i].names);
        if (g_regex_match_simple(whole, counter, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return &families[i];
    }
    return NULL;
}

static bool leave_out(Draft *draft, const HiveTrigger *trigger, const char *reason)
{
    draft_note(draft, "trigger %s is left out: %s.", trigger->name, reason);
    return false;
}

/* Returns whether the trigger can be kept. */
static bool review_condition(Draft *draft, const HiveTrigger *trigger)
{
    g_autoptr(GRegex) form = g_regex_new(CONDITION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, trigger->condition, 0, &match))
        return leave_out(draft, trigger, "its condition is not of Hive's form, COUNTER > LIMIT");
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const char *counter = parts[1];
    const Family *family = find_family(counter);
    if (!family) {
        draft_note(draft, "trigger %s is left out: %s " NEVER_FIRES ".", trigger->name, counter);
        return false;
    }
    int64_t limit = 0;
    g_autoptr(GError) error = NULL;
    if (!units_parse(family->unit, parts[3], &limit, &error))
        return leave_out(draft, trigger, g_strdelimit(error->message, "\n", '\0'));
    if (!limit)
        return leave_out(draft, trigger, "a limit of 0 never fires in Hive, and here it would");
    if (family->difference)
        draft_note(draft, "trigger %s: %s %s.", trigger->name, counter, family->difference);
    return true;
}

static bool review_unattached(Draft *draft, const HiveTrigger *trigger)
{
    if (trigger->destination)
        return true;
    if (!draft->plan->default_pool)
        return leave_out(draft, trigger,
                         "it is attached to nothing, so it never fires in Hive. Here it would be "
                         "global, and kill queries that no mapping covers");
    draft_note(draft,
               "trigger %s is attached to nothing, so it never fires in Hive. Here it is global: "
               "it will kill unmapped queries if the plan ever has no default pool.",
               trigger->name);
    return true;
}

static bool review_action(Draft *draft, const HiveTrigger *trigger)
{
    guint places = g_hash_table_size(trigger->pools);
    if (!places)
        return review_unattached(draft, trigger);
    if (!trigger->destination ||
        places == (guint)g_hash_table_contains(trigger->pools, HIVE_UNMANAGED_QUERIES))
        return true;
    if (!g_hash_table_contains(draft->plan->pools, trigger->destination)) {
        draft_note(draft,
                   "trigger %s is left out: it moves to %s, which is not a pool. Hive ignores "
                   "that, and here the plan would be invalid.",
                   trigger->name, trigger->destination);
        return false;
    }
    draft_note(draft,
               "trigger %s: if %s is full, the query is paused until there is room, where Hive "
               "kills it. The trigger moves a query only once.",
               trigger->name, trigger->destination);
    return true;
}

void triggers_write(Draft *draft, const HiveTrigger *trigger)
{
    bool is_kept = review_condition(draft, trigger) && review_action(draft, trigger);
    const char *plan = draft_name(draft, draft->plan->name);
    const char *name = draft_name(draft, trigger->name);
    draft_statement(draft, is_kept, "CREATE TRIGGER %s.%s WHEN %s DO %s%s", plan, name,
                    trigger->condition, trigger->destination ? "MOVE TO " : "KILL",
                    trigger->destination ? draft_name(draft, trigger->destination) : "");
    g_autoptr(GPtrArray) paths = text_sorted_keys(trigger->pools);
    for (guint i = 0; i < paths->len; i++) {
        if (g_str_equal(paths->pdata[i], HIVE_UNMANAGED_QUERIES))
            draft_statement(draft, is_kept, "ALTER TRIGGER %s.%s ADD TO UNMANAGED", plan, name);
        else
            draft_statement(draft, is_kept, "ALTER TRIGGER %s.%s ADD TO POOL %s", plan, name,
                            draft_name(draft, paths->pdata[i]));
    }
}
