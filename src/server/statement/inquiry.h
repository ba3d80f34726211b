/* What a metadata call asks. It owns its parts, so the clerk's thread may read it. */
#pragma once

#include "sql/pattern.h"

typedef enum {
    INQUIRY_CATALOGS,
    INQUIRY_SCHEMAS,
    INQUIRY_TABLE_TYPES,
    INQUIRY_TABLES,
    INQUIRY_COLUMNS,
    INQUIRY_TYPES,
    INQUIRY_FUNCTIONS,
    INQUIRY_PRIMARY_KEYS,
    INQUIRY_CROSS_REFERENCE,
} InquiryKind;

enum {
    KIND_MANAGED = 1,
    KIND_EXTERNAL = 2,
    KIND_MATERIALIZED = 4,
    KIND_VIEW = 8,
    KIND_TABLES = KIND_MANAGED | KIND_EXTERNAL,
    KIND_ALL = KIND_TABLES | KIND_MATERIALIZED | KIND_VIEW,
};

typedef struct {
    InquiryKind kind;
    Pattern *schema;
    Pattern *name; /* of a table or function */
    Pattern *column;
    unsigned table_kinds;
} Inquiry;

/* A pattern that is NULL matches all, as do an empty `schema` and NULL or empty `table_types`. */
Inquiry *inquiry_new(InquiryKind kind, const char *schema, const char *name, const char *column,
                     const GPtrArray *table_types, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)
