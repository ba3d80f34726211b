/*
 * Walks a Thrift binary message without allocating, to find where it ends and to refuse what would
 * hang, crash or leak in the generated readers. It can be resumed as more bytes arrive.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SCAN_MAX_DEPTH 24

typedef enum { SCAN_INCOMPLETE, SCAN_COMPLETE, SCAN_BAD } ScanResult;

typedef struct {
    uint8_t element_types[2]; /* both 0 for a struct; a list's are the same, a map's alternate */
    uint64_t elements_left;
    uint64_t fields_seen;
} ScanLevel;

/* Zero it before each message. */
typedef struct {
    size_t position; /* the message's length, once it is complete */
    size_t values;   /* passed so far */
    int depth;
    bool header_done;
    uint8_t pending_type; /* of a value whose field header has been passed */
    int16_t pending_field;
    ScanLevel levels[SCAN_MAX_DEPTH];
    const char *fault;
    /*
     * A field that a request may have holds a container of something other than strings. The
     * generated readers would take its bytes for strings without looking.
     */
    bool mistyped_container;
} Scan;

/* The fault of a message that is longer than its limit. */
extern const char scan_too_long[];

/* `bytes` is the message so far, from its start. A message longer than `limit` is bad. */
ScanResult scan_message(Scan *scan, const uint8_t *bytes, size_t length, size_t limit);
