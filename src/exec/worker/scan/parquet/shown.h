/* A Parquet file as the engine is shown it: its footer amended, and its pages checked. */
#pragma once

#include "exec/worker/scan/parquet/overlay.h"

/* These serve an Overlay. */
OverlaidFile *shown_open_as_is(const char *path, int64_t *size, GError **error);
OverlaidFile *shown_open(const char *path, bool text_as_bytes, int64_t *size, GError **error);
bool shown_read(OverlaidFile *file, void *buffer, int64_t length, int64_t offset, GError **error);
void shown_close(OverlaidFile *file);
