/*
 * Measures a query from inside its executor: bytes read, written and spilled, and peak memory. Its
 * reads and writes wait here when its pool is at a rate.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call it before the sandbox closes. The paths must be real; `staging_dir` may be NULL. */
void meter_open(const char *spill_dir, const char *staging_dir);

void meter_begin_query(void);
void meter_end_query(void);

/* For bytes that no call of read() gives. It waits for the rate; false if the job is cancelled. */
bool meter_admit_read(size_t bytes);

/* Resident bytes that the process shares with no other. */
int64_t meter_memory(void);
