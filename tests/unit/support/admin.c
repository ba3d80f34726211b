#include "admin.h"

#include "base/text.h"
#include "dump.h"
#include "sql/split.h"
#include "sql/statement.h"
#include "store/plans.h"

Admin admin;

const char guide_plan[] =
    "CREATE RESOURCE PLAN high_concurr_rp WITH QUERY_PARALLELISM=15;\n"
    "CREATE POOL high_concurr_rp.bi_pool WITH ALLOC_FRACTION=75, QUERY_PARALLELISM=5;\n"
    "CREATE POOL high_concurr_rp.etl_pool WITH ALLOC_FRACTION=25, QUERY_PARALLELISM=10;\n"
    "CREATE APPLICATION MAPPING tableau_to_bi IN bi_pool;\n"
    "CREATE TRIGGER high_concurr_rp.slow_query\n"
    "    WHEN execution_time_ms > 60000 DO MOVE TO etl_pool;\n"
    "ALTER TRIGGER high_concurr_rp.slow_query ADD TO POOL bi_pool;\n";

void admin_begin(void)
{
    admin = (Admin){.plans = plans_new(), .host = {256, 4 * GIB, false}};
}

void admin_end(void)
{
    g_hash_table_unref(admin.plans);
}

bool try_statement(const char *sql, GError **error)
{
    g_autoptr(Statement) statement = statement_parse(sql, error);
    if (!statement)
        return false;
    ck_assert_msg(statement->kind == STATEMENT_PLAN, "%s is not about plans", sql);
    g_auto(Edit) edit;
    edit_init(&edit, admin.plans, admin.host);
    bool applied = edit_apply(&edit, &statement->command, error);
    admin.notices = kept(text_join(edit.notices, "\n"));
    admin.lines = kept(text_join(edit.lines, "\n"));
    admin.active_changed = edit.active_changed;
    if (!applied || !admin.store)
        return applied;
    store_begin(admin.store);
    store_write_edit(admin.store, &edit);
    return store_end(admin.store, error);
}

const char *run(const char *script)
{
    g_autoptr(GArray) pieces = split_script(script);
    for (guint i = 0; i < pieces->len; i++) {
        const char *sql = g_array_index(pieces, Piece, i).text;
        GError *error = NULL;
        if (!try_statement(sql, &error))
            ck_abort_msg("%.200s: %s", sql, error->message);
    }
    return admin.lines;
}

void refuse(const char *sql, ErrorCode code, const char *message_part)
{
    g_autofree char *before = dump_plans(admin.plans);
    GError *error = NULL;
    ck_assert_msg(!try_statement(sql, &error), "%.200s was accepted", sql);
    assert_error(&error, code, message_part);
    g_autofree char *after = dump_plans(admin.plans);
    ck_assert_msg(g_str_equal(before, after), "%.200s failed, yet changed the plans", sql);
}

Plan *plan_named(const char *name)
{
    Plan *plan = g_hash_table_lookup(admin.plans, name);
    ck_assert_msg(plan, "there is no plan %s", name);
    return plan;
}

Pool *pool_named(const char *plan, const char *path)
{
    Pool *pool = plan_pool(plan_named(plan), path);
    ck_assert_msg(pool, "there is no pool %s in %s", path, plan);
    return pool;
}

const char *statuses(void)
{
    g_autoptr(GPtrArray) plans = plan_sorted(admin.plans);
    for (guint i = 0; i < plans->len; i++) {
        const Plan *plan = plans->pdata[i];
        plans->pdata[i] = format("%s=%s", plan->name, plan_status_names[plan->status]);
    }
    return kept(text_join(plans, " "));
}
