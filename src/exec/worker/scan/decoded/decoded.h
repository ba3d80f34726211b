/* The parts of a FileFormat and of a Scanner that all decoders share. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "exec/worker/scan/decoded/decoder.h"

bool decoded_open(const FileFormat *format, const Decoder *decoder, const char *path,
                  const ReadOptions *options, StoredFile *file, GError **error);
Projection *decoded_project(const StoredFile *file, const GArray *columns,
                            const ReadOptions *options, bool is_lone, GError **error);
void decoded_append_scan(GString *sql, const FileGroup *group, const GPtrArray *columns,
                         const GPtrArray *filters);

/* Several scanners may each call these. */
bool decoded_set_up(Duck *duck, GError **error);
void decoded_explain(GError **error);
void decoded_end_query(Duck *duck);
