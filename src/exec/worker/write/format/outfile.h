/* A new file in the staging folder, which is written in sequence and counted by the meter. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *path;
    int descriptor;
    int64_t bytes;
} Outfile;

Outfile *outfile_create(const char *path, GError **error);
void outfile_close(Outfile *file);

bool outfile_write(Outfile *file, const void *data, size_t length, GError **error);
