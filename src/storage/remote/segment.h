/*
 * A file of the data cache: a head, and then the blocks of one stretch of one version of a remote
 * file. Those that were never fetched are holes. Writers need no lock, as they all write the same
 * bytes, and a block counts only if it matches its sum, which covers where it belongs.
 */
#pragma once

#include <stdint.h>

#define SEGMENT_SUFFIX ".blocks"
#define SEGMENT_USERS 8
#define SEGMENT_BLOCKS 480
#define BLOCK_BYTES INT64_C(16384)
#define SEGMENT_BYTES (SEGMENT_BLOCKS * BLOCK_BYTES)

/* A pool's last use. A race for one of these only misleads the choice of what to drop. */
typedef struct {
    uint64_t pool; /* a hash of its path */
    uint64_t job;
    int64_t seconds; /* since 1970 */
    uint64_t is_repeated;
} SegmentUse;

typedef struct {
    SegmentUse uses[SEGMENT_USERS];
    uint64_t sums[SEGMENT_BLOCKS];
} SegmentHead;
