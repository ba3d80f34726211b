#include "table/screen.h"

#include <string.h>

#include "base/error.h"

void screen_error(const Table *table, GError **error)
{
    if (!error || !*error || !table || !table->is_restricted || !table->location ||
        !strstr((*error)->message, table->location))
        return;
    ErrorCode code = error_code(*error);
    g_clear_error(error);
    error_set(error, code, "The statement fails on the files of %s.%s.", table->database,
              table->name);
    error_hint(error, "An administrator who runs this statement is told the cause.");
}
