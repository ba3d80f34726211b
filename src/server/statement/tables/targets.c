#include "server/statement/tables/targets.h"

#include "server/core/write_limits.h"
#include "server/run/stages.h"
#include "server/statement/tables/findings.h"
#include "warehouse/commit.h"

typedef struct {
    guint write;  /* its place in the analysis; of several into one Iceberg table, the first's */
    Table *table; /* NULL while the task has it */
    Commit *commit;
} Target;

struct Targets {
    GArray *list;
    guint in_hand;
    guint next; /* in the round */
    WriteLimits limits;
    GPtrArray *orders; /* may be NULL */
    GString *landed;   /* their names */
};

static Targets *targets_of(const Task *task)
{
    return findings_of(task)->targets;
}

static Target *target_at(const Targets *targets, guint index)
{
    return &g_array_index(targets->list, Target, index);
}

static void clear_target(void *target)
{
    g_clear_pointer(&((Target *)target)->table, table_free);
}

static void take_in_hand(Task *task, guint index)
{
    Targets *targets = targets_of(task);
    target_at(targets, targets->in_hand)->table = task->table;
    targets->in_hand = index;
    task->table = g_steal_pointer(&target_at(targets, index)->table);
    task->commit = target_at(targets, index)->commit;
}

static Targets *start_afresh(Task *task)
{
    targets_end(task);
    Targets *targets = findings_of(task)->targets = g_new(Targets, 1);
    *targets = (Targets){.list = g_array_new(FALSE, FALSE, sizeof(Target)),
                         .limits = write_limits(task_variables(task)),
                         .landed = g_string_new(NULL)};
    g_array_set_clear_func(targets->list, clear_target);
    return targets;
}

/*
 * Iceberg tables go by their ids, so that no two statements wait for each other's turns. In plain
 * files an overwrite goes first, as it is not meant to remove what the statement adds.
 */
static int compare_targets(const void *a, const void *b, void *data)
{
    const GPtrArray *writes = data;
    const WriteSpec *left = writes->pdata[((const Target *)a)->write];
    const WriteSpec *right = writes->pdata[((const Target *)b)->write];
    bool is_iceberg = left->table->format == FORMAT_ICEBERG;
    if (is_iceberg != (right->table->format == FORMAT_ICEBERG))
        return is_iceberg ? -1 : 1;
    if (is_iceberg)
        return (left->table->id > right->table->id) - (left->table->id < right->table->id);
    return (right->kind == WRITE_OVERWRITE) - (left->kind == WRITE_OVERWRITE);
}

void targets_take(Task *task)
{
    const GPtrArray *writes = task->analysis->writes;
    Targets *targets = start_afresh(task);
    for (guint i = 0; i < writes->len; i++) {
        if (write_specs_lead(writes, i) != i)
            continue;
        Target target = {.write = i, .table = table_copy(((WriteSpec *)writes->pdata[i])->table)};
        g_array_append_val(targets->list, target);
    }
    g_array_sort_with_data(targets->list, compare_targets, (void *)writes);
    /* A statement that runs again has its commits already. */
    Commit *first = commit_first(task->commit);
    Commit *commit = target_at(targets, 0)->commit = first;
    for (guint i = 1; i < targets->list->len; i++)
        commit = target_at(targets, i)->commit = commit->next ? commit->next : commit_add(commit);
    g_clear_pointer(&task->table, table_free);
    task->table = g_steal_pointer(&target_at(targets, 0)->table);
    task->commit = first;
}

void targets_adopt(Task *task)
{
    Target target = {.commit = task->commit};
    if (!targets_of(task))
        g_array_append_val(start_afresh(task)->list, target);
}

void targets_add_second(Task *task, const Table *table)
{
    Targets *targets = targets_of(task);
    g_assert(targets->list->len == 1);
    Target target = {.table = table_copy(table), .commit = commit_add(task->commit)};
    targets->in_hand = table->id < task->table->id;
    g_array_insert_val(targets->list, !targets->in_hand, target);
}

void targets_end(Task *task)
{
    Targets *targets = g_steal_pointer(&findings_of(task)->targets);
    if (!targets)
        return;
    if (task->error && targets->landed->len)
        error_hint(&task->error, "It had already written %s.", targets->landed->str);
    g_array_unref(targets->list);
    write_limits_clear(&targets->limits);
    g_clear_pointer(&targets->orders, g_ptr_array_unref);
    g_string_free(targets->landed, TRUE);
    g_free(targets);
}

static guint write_in_hand(const Task *task)
{
    const Targets *targets = targets_of(task);
    return targets ? target_at(targets, targets->in_hand)->write : 0;
}

const WriteSpec *targets_spec(const Task *task)
{
    return task->analysis->writes->pdata[write_in_hand(task)];
}

const TableChange *targets_change(const Task *task)
{
    return task->reply->changes->pdata[write_in_hand(task)];
}

bool targets_next(Task *task, bool (*is_wanted)(const Task *task))
{
    Targets *targets = targets_of(task);
    while (targets->next < targets->list->len) {
        take_in_hand(task, targets->next++);
        if (!is_wanted || is_wanted(task))
            return true;
    }
    targets_end_round(task);
    return false;
}

void targets_end_round(Task *task)
{
    targets_of(task)->next = 0;
}

void targets_note_landed(Task *task)
{
    GString *landed = targets_of(task)->landed;
    g_autofree char *label = table_label(task->table);
    g_string_append_printf(landed, "%s%s", landed->len ? ", " : "", label);
}

bool targets_any_landed(const Task *task)
{
    return targets_of(task)->landed->len > 0;
}

/* By trying limits, a restricted user could count the real partitions and files of their rows. */
static WriteLimits limits_for(const Targets *targets, const WriteSpec *spec)
{
    return spec->table->is_restricted && spec->kind == WRITE_ROWS ? (WriteLimits){0}
                                                                  : targets->limits;
}

const GPtrArray *targets_orders(Task *task)
{
    Targets *targets = targets_of(task);
    const GPtrArray *writes = task->analysis->writes;
    g_assert(!targets->orders);
    targets->orders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(targets->orders, (int)writes->len);
    for (guint i = 0; i < targets->list->len; i++) {
        const Target *target = target_at(targets, i);
        WriteOrder order = {target->commit->attempt.staging,
                            limits_for(targets, writes->pdata[target->write]),
                            write_text_codec(task_variables(task), NULL)};
        targets->orders->pdata[target->write] = g_memdup2(&order, sizeof order);
    }
    for (guint i = 0; i < writes->len; i++)
        if (!targets->orders->pdata[i])
            targets->orders->pdata[i] =
                g_memdup2(targets->orders->pdata[write_specs_lead(writes, i)], sizeof(WriteOrder));
    return targets->orders;
}
