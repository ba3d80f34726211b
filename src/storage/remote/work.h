/*
 * The work on whose behalf a store is asked: a piece of paced work, or else the process's job.
 *
 * A store that fails ends that work. Its later calls fail at once, so it waits out one timeout at
 * most. And as it fails itself, whatever its code made of the error, nothing is shown or deleted on
 * the strength of a file that only seemed to be missing.
 */
#pragma once

#include "base/metric.h"
#include "storage/remote/driver.h"

/* Each may be NULL. The engine's threads call them at once. */
typedef struct {
    bool (*goes_on)(GError **error);
    bool (*admit_read)(size_t bytes); /* waits for its pool's rate; false once it is cancelled */
    void (*count)(Metric metric, int64_t amount);
    const char *cache_pool; /* with NULL the data cache is not used */
} RemoteJob;

/* For a process that does one thing at a time. It borrows the job until the end. */
void remote_begin_job(const RemoteJob *job);

/* Replaces *error with a store's fault, if there was one, and then gives the path that it was of.
 */
const char *remote_job_fault(GError **error);
void remote_end_job(void);

/* False once the work is stopped, or a store has failed it. A pause waits here. */
bool work_goes_on(GError **error);

/* For an error that gives only the cause. Returns false. */
bool work_fail(const char *verb, const char *path, const GError *cause, GError **error);

bool work_admit_read(size_t bytes, GError **error);
void work_count(Metric metric, int64_t amount);
const char *work_cache_pool(void);

/* The same for all of one job, and for no other. */
uint64_t work_token(void);

/* What a listing or a look has found holds for the rest of the work. NULL `info` forgets it. */
void work_remember(const char *path, const RemoteInfo *info);
bool work_recall(const char *path, RemoteInfo *info);
