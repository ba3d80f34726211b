#include "server/statement/profiling.h"

#include "base/error.h"
#include "profile/text.h"
#include "server/run/profiles.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/targets.h"
#include "server/statement/tables/writing.h"

typedef struct {
    Findings findings; /* first, as the stages of a write expect it there */
    ProfileLookup *lookup;
} Profiling;

static ProfileLookup **lookup_of(const Task *task)
{
    return &((Profiling *)task->state)->lookup;
}

static bool answer(Task *task, GError **error)
{
    g_autoptr(json_t) profile = profile_lookup_read(*lookup_of(task), error);
    if (!profile)
        return false;
    if (task->statement->explanation == EXPLAIN_JSON) {
        g_autofree char *text = json_dumps(profile, JSON_COMPACT);
        task_add_row(task, "t", text);
    } else {
        g_autoptr(GPtrArray) lines = profile_text(profile);
        task_add_lines(task, lines);
    }
    return true;
}

static bool look_up_named(Task *task, GError **error)
{
    const char *id = task->statement->value ? task->statement->value : task->session->last_query_id;
    if (!id)
        return error_set(error, ERR_NOT_FOUND, "This session has run no query yet");
    task_set_columns(task, "profile string");
    *lookup_of(task) = profile_lookup_new(task->server, task->viewer, id);
    return true;
}

/* The handle tells a client whether there are rows, and it is sent before the run. */
static bool declare_columns(Task *task, GError **error G_GNUC_UNUSED)
{
    task_set_columns(task, "Explain string");
    task->operation->columns = g_ptr_array_ref(task->columns);
    return true;
}

static void ask_query(Task *task, Errand *errand)
{
    draft_analyze_query(task, errand);
    errand->analysis_only = false;
    errand->for_client = errand->may_be_remote = errand->discards_rows = true;
}

static bool look_up_own(Task *task, GError **error G_GNUC_UNUSED)
{
    *lookup_of(task) = profile_lookup_own(task);
    return true;
}

static bool forgo_commit(Task *task, GError **error G_GNUC_UNUSED)
{
    task->modified_rows = -1;
    task_notice(task, "EXPLAIN ANALYZE commits nothing, so no table was changed");
    return true;
}

static void clear(Task *task)
{
    findings_clear(task);
    g_clear_pointer(lookup_of(task), profile_lookup_free);
}

static const Stage show_own[] = {{.on_loop = look_up_own}, {.on_thread = answer}, {0}};

const StatementType profiling_show = {
    .stages = (const Stage[]){{.on_loop = look_up_named}, {.on_thread = answer}, {0}},
    .scope = SCOPE_RECORDS,
    .state_size = sizeof(Profiling),
    .clear = clear,
};

const StatementType profiling_query = {
    .stages =
        (const Stage[]){
            {.on_loop = declare_columns}, {.for_engine = ask_query}, {.include = show_own}, {0}},
    .state_size = sizeof(Profiling),
    .clear = clear,
};

/* As in Hive, the files are written and then thrown away. */
const StatementType profiling_write = {
    .stages = (const Stage[]){{.on_loop = declare_columns},
                              {.include = writing_stage_files},
                              {.on_loop = forgo_commit},
                              {.include = show_own},
                              {0}},
    .state_size = sizeof(Profiling),
    .end = targets_end,
    .clear = clear,
};
