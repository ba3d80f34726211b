/* Functions that are in no table. */
#pragma once

#include <glib.h>

/* Sets the error, with what to do instead where Hive has such a function. */
void absent_refuse(const char *name, GError **error);
