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

/*
 * Each gives NULL for what Penstock does not know. `stored_as` is in upper case. A format that can
 * be declared and not read, such as RCFile, has an entry that is not among `formats`.
 */
const Format *format_by_name(const char *stored_as);
const Format *format_by_serde(const char *class_name);
const Format *format_by_input_class(const char *class_name);

/* Stands for any SerDe that those do not know. Its class is the declaration's to keep. */
extern const Format foreign_serde;

/* How such files are read with such a SerDe: FORMAT_OTHER if they cannot be. */
TableFormat format_of_pair(const Format *storage, const Format *serde);

/* Why they cannot be, as Table's `refusal` puts it. */
char *format_refusal(const Format *storage, const char *serde_class);

bool format_is_delimited(TableFormat format);

/* Only one that has a schema. `name` is in any case. */
const Format *format_with_schema(const char *name);
