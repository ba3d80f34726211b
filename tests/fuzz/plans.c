/* Feeds a script to the splitter, the parser and the plan editor, and runs what it activates. */
#include <string.h>

#include "../unit/support/dump.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/split.h"
#include "sql/statement.h"
#include "target.h"
#include "wm/plan/edit.h"
#include "wm/plan/validate.h"
#include "wm/run/scheduler.h"

#define HOST ((PlanHost){256, 4 * GIB, true})
#define QUERIES 3
#define TICKS 3

static void check_name(const char *name)
{
    g_autofree char *folded = text_fold(name);
    g_assert_true(*name && strcmp(folded, name) == 0);
}

static void check_trigger(const Plan *plan, const Trigger *trigger)
{
    g_autofree char *stored = condition_encode(trigger->condition);
    g_autoptr(GArray) loaded = condition_decode(stored);
    g_assert_true(loaded && loaded->len == trigger->condition->len);
    g_autoptr(GPtrArray) paths = text_sorted_keys(trigger->pools);
    for (guint i = 0; i < paths->len; i++)
        g_assert_nonnull(plan_pool(plan, paths->pdata[i]));
}

static void check_plan(const Plan *plan)
{
    check_name(plan->name);
    g_assert_true(!plan->default_pool || plan_pool(plan, plan->default_pool));
    g_autoptr(GPtrArray) paths = text_sorted_keys(plan->pools);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *parent = path_parent(paths->pdata[i]);
        g_assert_true(!parent || plan_pool(plan, parent));
    }
    g_autoptr(GPtrArray) triggers = plan_sorted(plan->triggers);
    for (guint i = 0; i < triggers->len; i++)
        check_trigger(plan, triggers->pdata[i]);
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++) {
        g_autoptr(GPtrArray) mappings = plan_sorted(plan->mappings[entity]);
        for (guint i = 0; i < mappings->len; i++) {
            const Mapping *mapping = mappings->pdata[i];
            check_name(mapping->name);
            g_assert_true(!mapping->pool || plan_pool(plan, mapping->pool));
        }
    }
    if (plan->status != PLAN_DISABLED) {
        g_autoptr(Validation) validation = validate_plan(plan, HOST);
        g_assert_true(!validation->errors->len && !validation->yields);
    }
}

static void check_plans(GHashTable *plans)
{
    g_autoptr(GPtrArray) sorted = plan_sorted(plans);
    for (guint i = 0; i < sorted->len; i++) {
        const Plan *plan = sorted->pdata[i];
        check_plan(plan);
        g_assert_true(plan->status != PLAN_ACTIVE || plan == plans_active(plans));
    }
}

/* Any numbers that the language lets in must be safe for the scheduler's arithmetic. */
static void run_queries_under(Plan *plan)
{
    Scheduler *scheduler = scheduler_new((Capacity){4, true, HOST.max_executors, 1, QUERIES,
                                                    .memory_limit = GIB, .spill_limit = GIB});
    int64_t now = G_USEC_PER_SEC;
    scheduler_activate(scheduler, plan, now);
    Query *queries[QUERIES];
    for (int i = 0; i < QUERIES; i++) {
        Identity identity;
        identity_init(&identity, i ? "ann" : "bob", NULL, "tableau", NULL);
        queries[i] = query_new(identity, now, NULL);
        scheduler_submit(scheduler, queries[i], now);
    }
    for (int tick = 0; tick < TICKS; tick++) {
        now *= 100;
        for (const GList *link = scheduler_started(scheduler)->head; link; link = link->next)
            scheduler_sample(link->data, &(Sample){.cpu_us = now, .demand = 1}, now);
        scheduler_tick(scheduler, now);
    }
    for (int i = 0; i < QUERIES; i++) {
        scheduler_stop(scheduler, queries[i], QUERY_CANCELLED, NULL, now);
        query_unref(queries[i]);
    }
    scheduler_free(scheduler);
}

static void check_error(const GError *error)
{
    target_check_error(error);
    g_assert_true(g_utf8_validate(error->message, -1, NULL));
}

static void apply(GHashTable *plans, const Command *command)
{
    g_autofree char *before = dump_plans(plans);
    const Plan *active_before = plans_active(plans);
    g_autoptr(GError) error = NULL;
    g_auto(Edit) edit;
    edit_init(&edit, plans, HOST);
    bool applied = edit_apply(&edit, command, &error);
    if (!applied)
        check_error(error);
    if (!applied || !edit.changes->len || command_is_read_only(command->kind)) {
        g_autofree char *after = dump_plans(plans);
        g_assert_cmpstr(before, ==, after);
        return;
    }
    check_plans(plans);
    g_assert_true(edit.active_changed == (plans_active(plans) != active_before));
    if (edit.active_changed)
        run_queries_under(plans_active(plans));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *script = g_strndup((const char *)data, size);
    g_autoptr(GArray) pieces = split_script(script);
    g_autoptr(GHashTable) plans = plans_new();
    for (guint i = 0; i < pieces->len; i++) {
        /* The server refuses other text before it parses. */
        const char *sql = g_array_index(pieces, Piece, i).text;
        if (!g_utf8_validate(sql, -1, NULL))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(Statement) statement = statement_parse(sql, &error);
        if (!statement) {
            check_error(error);
            g_assert_true(g_str_has_prefix(error->message, "line "));
        } else if (statement->kind == STATEMENT_PLAN) {
            apply(plans, &statement->command);
        }
    }
    return 0;
}
