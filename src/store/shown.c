#include "store/shown.h"

#include "base/text.h"

#define MAX_STATEMENT_BYTES 2000

json_t *shown_shorten(json_t *row)
{
    const json_t *statement = json_object_get(row, "statement");
    if (json_string_length(statement) > MAX_STATEMENT_BYTES) {
        g_autofree char *shown = text_shorten(json_string_value(statement), MAX_STATEMENT_BYTES);
        json_object_set_new(row, "statement", json_string(shown));
    }
    return row;
}
