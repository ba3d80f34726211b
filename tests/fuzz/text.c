/* Reads delimited text and OpenCSV, in several dialects and encodings. */
#include "rows.h"

static const Declaration declarations[] = {
    {FORMAT_TEXT, "{}"},
    {FORMAT_TEXT, "{'field.delim': ',', 'escape.delim': '\\\\', 'skip.header.line.count': '1', "
                  "'timestamp.formats': 'millis,dd/MMM/yyyy:HH:mm:ss Z'}"},
    {FORMAT_TEXT, "{'field.delim': 'þ', 'serialization.last.column.takes.rest': 'true', "
                  "'hive.lazysimple.extended_boolean_literal': 'true'}"},
    {FORMAT_TEXT, "{'field.delim': ',', 'collection.delim': '|', 'mapkey.delim': ':', "
                  "'textinputformat.record.delimiter': '<>', 'penstock.text.strict': 'false'}"},
    {FORMAT_TEXT, "{'field.delim': ',', 'serialization.encoding': 'UTF-16'}"},
    {FORMAT_CSV, "{}"},
    {FORMAT_CSV, "{'skip.header.line.count': '1', 'skip.footer.line.count': '2'}"},
    {FORMAT_CSV, "{'separatorChar': ';', 'quoteChar': '«', 'escapeChar': '^', "
                 "'penstock.text.strict': 'false'}"},
    {FORMAT_CSV, "{'serialization.encoding': 'Shift_JIS'}"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rows_read(declarations, G_N_ELEMENTS(declarations), data, size);
    return 0;
}
