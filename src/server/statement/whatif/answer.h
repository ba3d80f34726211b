/* The work of SIMULATE and ADVISE, for a thread of its own. */
#pragma once

#include "server/run/task.h"
#include "server/statement/whatif/question.h"
#include "server/statement/whatif/subject.h"
#include "wm/replay/replay.h"

typedef struct {
    Task *task;
    Question question;
    Subject subject;
    Capacity capacity;
    const char *state_dir;
    GAsyncQueue *history_written;
    bool has_place;
    atomic_bool cancelled;
} Study;

void answer_declare_columns(const Study *study);

/* Reads history and replays it. It touches only the task's rows, notices and error. */
void answer_work_out(const Study *study);
