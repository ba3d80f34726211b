/*
 * What the server and an executor share: a socket that carries frames, and a page of counters.
 *
 * The executor says READY, gets one REQUEST, sends any number of ROWS and one DONE, tidies up, and
 * says READY again. ROWS is a packed batch (see hs2/batch.h); REQUEST is a JobRequest and DONE a
 * JobReply (see protocol.h). A query on a cluster sends COLUMNS, also a JobReply, before its first
 * ROWS. A process whose folders have been replaced answers a REQUEST with STALE, and the request
 * goes to a new one. One whose job is cancelled still sends DONE, as soon as it can.
 * A REQUEST that reads SYS views follows a SUPPLY, which is empty and passes the socket that
 * table/excerpt.h describes.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/metric.h"
#include "base/valve.h"
#include "exec/trace.h"

#define LINK_SOCKET_FD 0
#define LINK_PAGE_FD 3
#define LINK_MAX_FRAME (256U << 20)
#define LINK_MAX_REMOTE_ID 64

typedef enum {
    ROLE_EXECUTOR, /* runs admitted queries */
    ROLE_ANALYZER, /* checks and translates queries before admission */
    ROLE_READER,   /* runs queries on SYS views alone */
    ROLE_RECALLER, /* ends queries on a cluster */
    ROLE_COUNT
} Role;

extern const char *const role_names[ROLE_COUNT];

typedef enum {
    FRAME_READY = 1,
    FRAME_SUPPLY,
    FRAME_REQUEST,
    FRAME_ROWS,
    FRAME_DONE,
    FRAME_COLUMNS,
    FRAME_STALE
} FrameType;

typedef struct {
    uint32_t type;
    uint32_t length;
} FrameHeader;

/* The server resets what is a job's before each request. It stays readable in a pause. */
typedef struct {
    /*
     * Each side writes its own of these two and then reads the other's, so at least one gives way:
     * the server stops no process that has holds, and the process takes none during a pause.
     */
    _Atomic int paused; /* a futex */
    _Atomic int holds;
    _Atomic int64_t stopped_us; /* in all its life; the server adds to it before each resume */

    _Atomic bool lacks_spill_dir;
    _Atomic bool spent; /* it asks to be replaced after this job */
    _Atomic bool cancelled;
    _Atomic bool took_request;
    _Atomic bool dozes; /* its first thread has no work, and wakes only to look for some */
    _Atomic int64_t metrics[METRIC_COUNT];
    Valve valves[IO_DIRECTIONS];
    char remote_id[LINK_MAX_REMOTE_ID]; /* the cluster's name for the query, before that can run */
    JobTrace trace;
} CounterPage;

/* On a socket that blocks. False once the other end has gone. */
bool link_send(int socket, const void *bytes, size_t length);
bool link_receive(int socket, void *bytes, size_t length);

/* A header with a descriptor beside it. The second leaves *passed alone if none comes. */
bool link_send_descriptor(int socket, FrameType type, int passed);
bool link_receive_header(int socket, FrameHeader *header, int *passed);
