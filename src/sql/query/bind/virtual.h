/* The columns that tell where a row is stored. A star leaves them out, and a view has none. */
#pragma once

#include "sql/query/bind/binder.h"

/* What the fields of one scan share. */
struct Scanned {
    Source *source;
    GPtrArray *virtuals; /* of Field: those that were asked for */
    bool is_restricted;  /* a row's place would tell of hidden rows, and its file of masked keys */
};

bool virtual_is_named(const char *name);

/* `stored` is any field of the scan. */
const Field *virtual_field(Binder *binder, const Field *stored, const char *name);

/* Has the scan give each row's file and its position there, which are then its last columns. */
Exprs virtual_row_ids(Binder *binder, Source *scan);
