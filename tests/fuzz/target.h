/* What a libFuzzer target provides, and what targets share. scripts/fuzz builds and runs them. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

#include "storage/storage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the input to a file, and gives its real path. Nothing else is in its folder. */
const char *target_file(const uint8_t *data, size_t size);

/* It reaches only that folder. */
const Storage *target_storage(void);

/* Bad input must be refused with a cause, which is not a fault of ours. */
void target_check_error(const GError *error);
