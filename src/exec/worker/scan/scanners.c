#include "exec/worker/scan/scanners.h"

#include "base/error.h"
#include "exec/worker/scan/avro/avro.h"
#include "exec/worker/scan/orc/orc.h"
#include "exec/worker/scan/parquet/parquet.h"
#include "exec/worker/scan/stored/format.h"
#include "exec/worker/scan/text/text.h"
#include "table/format.h"

static const Scanner *const scanners[FORMAT_COUNT] = {
    [FORMAT_PARQUET] = &parquet_scanner,
    [FORMAT_ORC] = &orc_scanner,
    [FORMAT_AVRO] = &avro_scanner,
    [FORMAT_TEXT] = &text_scanner,
    [FORMAT_CSV] = &text_scanner,
    [FORMAT_JSON] = &text_scanner,
    [FORMAT_MULTIDELIMITED] = &text_scanner,
};

const Scanner *scanner_of(TableFormat format)
{
    return scanners[format];
}

GPtrArray *scanners_infer_columns(TableFormat format, const char *location,
                                  const Storage *data_dirs, GError **error)
{
    g_assert(formats[format].has_schema);
    const FileFormat *reader = scanners[format]->files;
    g_auto(FileList) files = {0};
    if (!location_list_files(location, data_dirs, &files, error))
        return NULL;
    if (!files.paths->len) {
        error_set(error, ERR_NOT_FOUND, "There is no %s file at %s", reader->name, location);
        return NULL;
    }
    StoredFile file;
    if (reader->open(files.paths->pdata[0], &(ReadOptions){0}, &file, error))
        return stored_columns(file.root, error);
    g_prefix_error(error, "Cannot take columns from a file: ");
    return NULL;
}

/* So that a scanner of several formats is called once, its later rows give one that does nothing.
 */
static const Scanner *once(int row)
{
    static const Scanner none = {0};
    for (int earlier = 0; earlier < row; earlier++)
        if (scanners[earlier] == scanners[row])
            return &none;
    return scanners[row] ? scanners[row] : &none;
}

bool scanners_set_up(Duck *duck, GError **error)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (once(i)->set_up && !once(i)->set_up(duck, error))
            return false;
    return true;
}

void scanners_begin_query(const char *sql)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (once(i)->begin_query)
            once(i)->begin_query(sql);
}

bool scanners_prepare_retry(const GError *fault)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (once(i)->prepare_retry && once(i)->prepare_retry(fault))
            return true;
    return false;
}

void scanners_explain(GError **error)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (once(i)->explain)
            once(i)->explain(error);
}

/* In the reverse order of their setting up. */
void scanners_end_query(Duck *duck)
{
    for (int i = FORMAT_COUNT - 1; i >= 0; i--)
        if (once(i)->end_query)
            once(i)->end_query(duck);
}
