#include "server/run/turns.h"

#include "server/run/admission.h"
#include "warehouse/commit.h"

static Turn *turn_of(const Task *task, TurnKind kind)
{
    return task->commit ? task->commit->turns[kind] : NULL;
}

/* A waiter may itself hold the turn at another table. */
static bool is_urgent(const void *waiter, const void *holder)
{
    return g_strcmp0(admission_query(waiter)->pool_path, admission_query(holder)->pool_path) != 0 ||
           turns_hold_up_others(waiter);
}

static Commit *first_commit(const Task *task)
{
    return task->commit ? commit_first(task->commit) : NULL;
}

bool turns_hold_any(const Task *task)
{
    for (const Commit *commit = first_commit(task); commit; commit = commit->next)
        if (commit->turns[TURN_TO_COMMIT] && turn_has_come(commit->turns[TURN_TO_COMMIT]))
            return true;
    return false;
}

bool turns_hold_up_others(const Task *task)
{
    for (const Commit *commit = first_commit(task); commit; commit = commit->next) {
        const Turn *turn = commit->turns[TURN_TO_COMMIT];
        if (turn && turn_has_come(turn) && turn_keeps_waiting(turn, is_urgent))
            return true;
    }
    return false;
}

static void press_holder(const Task *task)
{
    const Turn *turn = turn_of(task, TURN_TO_COMMIT);
    Task *holder = turn && !turn_has_come(turn) ? turn_holder(turn) : (Task *)task;
    if (!turns_hold_up_others(holder))
        return;
    if (holder != task)
        press_holder(holder);
    else
        stages_press(holder);
}

bool turns_wait_to_commit(Task *task)
{
    if (commit_take_turn(task->commit, TURN_TO_COMMIT, task->table, NULL, stages_resume, task))
        return false;
    press_holder(task);
    return true;
}

bool turns_wait_to_rewrite(Task *task)
{
    return !commit_take_turn(task->commit, TURN_TO_REWRITE, task->table,
                             admission_query(task)->pool_path, stages_resume, task);
}

void turns_follow_move(Task *task)
{
    const Turn *turn = turn_of(task, TURN_TO_REWRITE);
    /* That turn only makes conflicts rarer, so a commit is as safe without it. */
    bool was_waiting = turn && !turn_has_come(turn);
    for (Commit *commit = first_commit(task); commit; commit = commit->next)
        commit_give_up_turn(commit, TURN_TO_REWRITE);
    if (was_waiting)
        stages_resume(task);
    else
        press_holder(task);
}
