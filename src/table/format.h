/* The formats of tables: the names by which Hive knows each, and what kind of files it has. */
#pragma once

#include "table/table.h"

typedef struct {
    const char *name; /* in the sys database, and in SHOW TABLE STATS */
    const char *stored_as;
    const char *serde;
    const char *input_class;
    const char *output_class;
    bool is_text;    /* values are parsed as they are read, so one may be misspelt */
    bool has_schema; /* each file describes its own columns */
} Format;

/* The entries of a view and of FORMAT_OTHER have only a name. */
extern const Format formats[FORMAT_COUNT];

/* Each gives NULL for what Penstock cannot read. `stored_as` is in upper case. */
const Format *format_by_name(const char *stored_as);
const Format *format_by_serde(const char *class_name);
const Format *format_by_input_class(const char *class_name);

/* Only one that has a schema. `name` is in any case. */
const Format *format_with_schema(const char *name);
