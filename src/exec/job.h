/* What a crew tells a job. Private to src/exec/; engine.h has the rest of a job's functions. */
#pragma once

#include "exec/crew.h"

Job *job_of(Ticket *ticket);
int64_t job_created_at(const Job *job);
bool job_has_cores(const Job *job);

void job_assign(Job *job, Worker *worker);
void job_receive(Job *job, FrameType type, GBytes *payload);

/* The process that it was waiting for did not start. Only those started for it count against it. */
void job_miss_worker(Job *job, const char *cause, int64_t started_at);

/* Its process has died, and the worker is gone. */
void job_lose_worker(Job *job, const char *how, bool took_request, int64_t started_at);
