/* Reads ORC files, through a module that is loaded at its first use and that a build may lack. */
#pragma once

#include "exec/worker/scan/shared/scan.h"

extern const Scanner orc_scanner;

/* Call it before the sandbox closes, and before there are other threads. */
void orc_prepare_module(void);

/* One of the module's exports. An error gives only the cause. */
const void *orc_module_find(const char *name, GError **error);
