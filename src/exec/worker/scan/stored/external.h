/* An external table whose files describe their own columns. */
#pragma once

#include "exec/worker/scan/shared/scan.h"
#include "exec/worker/scan/stored/format.h"

/* As a Scanner's `relation`. It fills in the table's name among the options. */
char *external_relation(const FileFormat *format, ReadOptions options, const ScanFiles *files,
                        const GPtrArray *filters, GError **error);
