#include "hs2/scan.h"

#include <thrift/c_glib/protocol/thrift_protocol.h>

#include "hs2/bytes.h"

#define STRICT_VERSION 0x80010000U
#define MAX_METHOD_NAME 256
/* The call's arguments are at depth 1, and the fields of its request at depth 2. */
#define REQUEST_DEPTH 2
#define LAST_REQUEST_FIELD 5

const char scan_too_long[] = "the message is over the size limit";
static const char unknown_type[] = "the message has a value of an unknown type";

typedef struct {
    Scan *scan;
    const uint8_t *at;
    size_t available;
    size_t allowed;
} Cursor;

static ScanResult refuse(Scan *scan, const char *fault)
{
    scan->fault = fault;
    return SCAN_BAD;
}

/* Whether `count` more bytes are there, may yet come, or would be too many. */
static ScanResult need(const Cursor *cursor, uint64_t count)
{
    if (count > cursor->allowed)
        return refuse(cursor->scan, scan_too_long);
    return count <= cursor->available ? SCAN_COMPLETE : SCAN_INCOMPLETE;
}

static ScanResult pass(const Cursor *cursor, uint64_t count)
{
    ScanResult result = need(cursor, count);
    if (result == SCAN_COMPLETE)
        cursor->scan->position += count;
    return result;
}

static ScanResult descend(Scan *scan, ScanLevel level)
{
    if (scan->depth == SCAN_MAX_DEPTH)
        return refuse(scan, "the message nests too deeply");
    scan->levels[scan->depth++] = level;
    return SCAN_COMPLETE;
}

static ScanResult scan_header(const Cursor *cursor)
{
    ScanResult result = need(cursor, 8);
    if (result != SCAN_COMPLETE)
        return result;
    uint32_t name_length = bytes_get_u32(cursor->at + 4);
    if ((bytes_get_u32(cursor->at) & 0xFFFF0000U) != STRICT_VERSION ||
        name_length > MAX_METHOD_NAME)
        return refuse(cursor->scan, "this is not a Thrift binary message");
    result = pass(cursor, 12 + name_length);
    cursor->scan->header_done = result == SCAN_COMPLETE;
    return cursor->scan->header_done ? descend(cursor->scan, (ScanLevel){0}) : result;
}

/* The library takes an unknown type in an empty container for an error, yet reads on. */
static bool is_element_type(uint8_t type, uint64_t count)
{
    static const uint8_t known[] = {T_BOOL,   T_BYTE,   T_I16, T_I32, T_I64, T_DOUBLE,
                                    T_STRING, T_STRUCT, T_MAP, T_SET, T_LIST};
    return memchr(known, type, sizeof known) || (type == T_STOP && !count);
}

static ScanResult scan_container(const Cursor *cursor, bool is_map)
{
    Scan *scan = cursor->scan;
    size_t header = is_map ? 6 : 5;
    ScanResult result = need(cursor, header);
    if (result != SCAN_COMPLETE)
        return result;
    uint64_t count = (uint64_t)bytes_get_u32(cursor->at + header - 4) << is_map;
    ScanLevel level = {{cursor->at[0], cursor->at[is_map]}, count, 0};
    if (count > cursor->allowed)
        return need(cursor, count);
    if (!is_element_type(level.element_types[0], count) ||
        !is_element_type(level.element_types[1], count))
        return refuse(scan, unknown_type);
    scan->position += header;
    if (!count)
        return SCAN_COMPLETE;
    scan->mistyped_container |=
        scan->depth == REQUEST_DEPTH && scan->pending_field <= LAST_REQUEST_FIELD &&
        (level.element_types[0] != T_STRING || level.element_types[1] != T_STRING);
    return descend(scan, level);
}

static ScanResult scan_value(const Cursor *cursor, uint8_t type)
{
    switch (type) {
    case T_BOOL:
    case T_BYTE:
        return pass(cursor, 1);
    case T_I16:
        return pass(cursor, 2);
    case T_I32:
        return pass(cursor, 4);
    case T_I64:
    case T_DOUBLE:
        return pass(cursor, 8);
    case T_STRING:
        return pass(cursor, cursor->available < 4 ? 4 : 4 + (uint64_t)bytes_get_u32(cursor->at));
    case T_STRUCT:
        return descend(cursor->scan, (ScanLevel){0});
    case T_MAP:
    case T_SET:
    case T_LIST:
        return scan_container(cursor, type == T_MAP);
    default:
        return refuse(cursor->scan, unknown_type);
    }
}

static ScanResult scan_field_header(const Cursor *cursor, ScanLevel *level)
{
    Scan *scan = cursor->scan;
    if (cursor->available && cursor->at[0] == T_STOP) {
        scan->depth--;
        return pass(cursor, 1);
    }
    ScanResult result = pass(cursor, cursor->available ? 3 : 1);
    if (result != SCAN_COMPLETE)
        return result;
    scan->pending_type = cursor->at[0];
    scan->pending_field = (int16_t)bytes_get_u16(cursor->at + 1);
    /* Reading a field twice frees the first value wrongly. Those that we read have low numbers. */
    uint64_t bit = (uint16_t)scan->pending_field < 64 ? UINT64_C(1) << scan->pending_field : 0;
    if (level->fields_seen & bit)
        return refuse(scan, "the message repeats a field");
    level->fields_seen |= bit;
    return SCAN_COMPLETE;
}

static ScanResult scan_step(const Cursor *cursor)
{
    Scan *scan = cursor->scan;
    if (!scan->header_done)
        return scan_header(cursor);
    if (scan->pending_type) {
        ScanResult result = scan_value(cursor, scan->pending_type);
        if (result == SCAN_COMPLETE) {
            scan->pending_type = 0;
            scan->values++;
        }
        return result;
    }
    ScanLevel *level = &scan->levels[scan->depth - 1];
    if (!level->element_types[0])
        return scan_field_header(cursor, level);
    if (level->elements_left)
        scan->pending_type = level->element_types[level->elements_left-- % 2];
    else
        scan->depth--;
    return SCAN_COMPLETE;
}

ScanResult scan_message(Scan *scan, const uint8_t *bytes, size_t length, size_t limit)
{
    while (!scan->header_done || scan->depth) {
        Cursor cursor = {scan, bytes + scan->position, length - scan->position,
                         limit - scan->position};
        ScanResult result = scan_step(&cursor);
        if (result != SCAN_COMPLETE)
            return result;
    }
    return SCAN_COMPLETE;
}
