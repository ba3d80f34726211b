/* Java's Formatter, as printf has it, without the conversions of times. */
#pragma once

#include "base/column.h"
#include "base/reader.h"

typedef struct {
    TypeKind kind; /* TYPE_VOID for NULL */
    Reader text;   /* as Java's object writes itself */
} Printed;

/* It fails where Java throws. */
bool formatter_append(GString *out, Reader format, const Printed *values, size_t count,
                      GError **error);
