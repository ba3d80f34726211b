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

/* The calls about keys take names, and not patterns. */
enum { NAMED_SCHEMA, NAMED_TABLE, NAMED_PARENT_SCHEMA, NAMED_PARENT, NAMED_COUNT };

typedef struct {
    InquiryKind kind;
    Pattern *schema;
    Pattern *name; /* of a table or function */
    Pattern *column;
    unsigned table_kinds;
    char *named[NAMED_COUNT]; /* folded; NULL for any */
} Inquiry;

/* A pattern that is NULL matches all, as do an empty `schema` and NULL or empty `table_types`. */
Inquiry *inquiry_new(InquiryKind kind, const char *schema, const char *name, const char *column,
                     const GPtrArray *table_types, GError **error);
void inquiry_name_tables(Inquiry *inquiry, const char *const names[NAMED_COUNT]);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)
