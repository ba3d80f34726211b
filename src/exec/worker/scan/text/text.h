/*
 * The scan of a delimited, OpenCSV or JSON table's files. It is a table function of ours, as the
 * engine's readers cannot split as Hive does, and lack most of its codecs and encodings.
 */
#pragma once

#include "exec/worker/scan/scan.h"

bool text_set_up(Duck *duck, GError **error);

/* There is at least one file. It is valid until text_forget_scans. */
char *text_relation(const Duck *duck, const ScanFiles *files, const GPtrArray *filters,
                    GError **error);
void text_forget_scans(Duck *duck);

/* If a scan failed the query, replaces the engine's error with the scan's own. */
void text_explain(GError **error);
