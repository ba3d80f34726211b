/* The protocol's generated types and its constants. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gen/hs_tcli_types.h"

#define WIRE_MAX_MESSAGE (16U << 20)
#define WIRE_DEFAULT_FETCH_ROWS 1000

/* Protocol versions count from 0. Columnar results came with V6, and JDBC refuses V11. */
enum { PROTOCOL_V6 = 5, PROTOCOL_V10 = 9 };

enum { STATUS_SUCCESS = 0, STATUS_SUCCESS_WITH_INFO = 1, STATUS_ERROR = 3 };

typedef enum {
    WIRE_INITIALIZED = 0,
    WIRE_RUNNING = 1,
    WIRE_FINISHED = 2,
    WIRE_CANCELED = 3,
    WIRE_ERROR = 5,
    WIRE_PENDING = 7,
    WIRE_TIMED_OUT = 8,
} WireState;

typedef enum {
    OPERATION_EXECUTE = 0,
    OPERATION_GET_TYPE_INFO,
    OPERATION_GET_CATALOGS,
    OPERATION_GET_SCHEMAS,
    OPERATION_GET_TABLES,
    OPERATION_GET_TABLE_TYPES,
    OPERATION_GET_COLUMNS,
    OPERATION_GET_FUNCTIONS,
    OPERATION_OTHER,
} OperationType;

enum { PROGRESS_RUNNING = 0, PROGRESS_NOT_AVAILABLE = 2 };
enum { FETCH_NEXT = 0, FETCH_FIRST = 4 };
enum { FETCH_ROWS = 0, FETCH_LOG = 1 };
enum { INFO_SERVER_NAME = 13, INFO_DBMS_NAME = 17, INFO_DBMS_VERSION = 18, INFO_KEYWORDS = 10006 };
enum { INFO_MAX_COLUMN_NAME = 30, INFO_MAX_SCHEMA_NAME = 32, INFO_MAX_TABLE_NAME = 35 };
enum { EXCEPTION_UNKNOWN_METHOD = 1, EXCEPTION_INTERNAL = 6 };

/* For any generated object: g_autoptr needs a declaration for each type, and this does not. */
static inline void wire_object_clear(void *pointer)
{
    g_clear_object((GObject **)pointer);
}

#define wire_auto __attribute__((cleanup(wire_object_clear)))
