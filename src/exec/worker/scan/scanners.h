/* The scanner of each format of files, and the calls that go to them all. */
#pragma once

#include "exec/worker/scan/shared/scan.h"

/* NULL for a view, and for Iceberg, whose tables are more than their files. */
const Scanner *scanner_of(TableFormat format);

/* `location` is a file, or a folder whose first file is taken. The format has a schema. */
GPtrArray *scanners_infer_columns(TableFormat format, const char *location,
                                  const Storage *data_dirs, GError **error);

bool scanners_set_up(Duck *duck, GError **error);
void scanners_begin_query(const char *sql);
bool scanners_prepare_retry(const GError *fault);
void scanners_explain(GError **error);
void scanners_end_query(Duck *duck);
