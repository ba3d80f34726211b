/* Reads rows of JSON, under each property that changes what is refused. */
#include "rows.h"

static const Declaration declarations[] = {
    {FORMAT_JSON, "{}"},
    {FORMAT_JSON, "{'ignore.malformed.json': 'true', 'text.null.empty.line': 'true', "
                  "'json.binary.format': 'rawstring', 'penstock.text.strict': 'false'}"},
    {FORMAT_JSON, "{'text.ignore.extra.fields': 'false', 'json.stringify.complex.fields': 'false', "
                  "'json.binary.format': 'base64', 'timestamp.formats': 'millis'}"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rows_read(declarations, G_N_ELEMENTS(declarations), data, size);
    return 0;
}
