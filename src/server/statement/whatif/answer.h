/* The work of SIMULATE and ADVISE, for paced threads. */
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
    Workload *workload;
    GAsyncQueue *history_written;
    bool has_place;
} Study;

void answer_declare_columns(const Study *study);

bool answer_read_history(Study *study, Store *store, GError **error);

/* Replays and frees the workload. It touches only the task's rows, notices and error. */
void answer_work_out(Study *study);
