/* Text files: their lines' ends and encoding, and the header and footer that readers will skip. */
#include "base/text.h"
#include "base/error.h"
#include "base/units.h"
#include "exec/worker/write/format/deflater.h"
#include "exec/worker/write/format/line.h"
#include "table/text/signature.h"

#define FLUSH_BYTES (256 * KIB)

typedef struct {
    TextLine line;
    bool (*append_row)(TextLine *line, idx_t row, GError **error);
    Span line_end;
    GIConv converter; /* NULL for UTF-8 */
    GString *pending;
    bool has_head;
    Outfile *file;
    Deflater *deflater; /* NULL for plain text */
} TextFile;

static bool check(const FileDesign *design, GError **error)
{
    Dialect dialect;
    return dialect_of_table(design->table, &dialect, error) &&
           (dialect.encoding.unit <= 1 ||
            error_set(error, ERR_UNSUPPORTED,
                      "Text cannot be written in %s, in which Hive cannot find the ends of lines",
                      dialect.encoding.name));
}

/* iconv may put another character for one that an encoding lacks, and say nothing. */
static bool append_encoded(TextFile *text, Span line, GError **error)
{
    const Encoding *encoding = &text->line.dialect.encoding;
    gsize length = 0;
    gsize again_length = 0;
    g_autofree char *bytes =
        g_convert_with_iconv(line.at, (gssize)line.length, text->converter, NULL, &length, NULL);
    g_autofree char *again =
        bytes && !encoding->has_yen && length != line.length
            ? g_convert(bytes, (gssize)length, "UTF-8", encoding->name, NULL, &again_length, NULL)
            : NULL;
    if (!bytes ||
        (again && (again_length != line.length || memcmp(again, line.at, line.length) != 0)))
        return error_set(error, ERR_DATA, "Cannot write a row that has a character which %s lacks",
                         encoding->name);
    span_append(text->pending, (Span){bytes, length});
    return true;
}

/* A reader knows a file by its first bytes, and drops a byte-order mark. */
static bool check_head(const TextFile *text, GError **error)
{
    const FileDesign *design = text->line.design;
    Span head = span_of_string(text->pending);
    RecordFormat format;
    if (design->is_directory || !record_format_init(&format, design->table, error))
        return design->is_directory;
    bool is_text = (text->deflater || !signature_codec("", head)) && !text_mark_length(head.at) &&
                   signature_check_text(&format, "", head, NULL);
    record_format_clear(&format);
    if (is_text)
        return true;
    error_set(error, ERR_DATA,
              "Cannot write a first row by which the file would seem not to be "
              "text, or to have a byte-order mark");
    return error_hint(error, "Use ORDER BY to put another row first.");
}

static bool flush(TextFile *text, bool is_last, GError **error)
{
    if (!text->has_head && !check_head(text, error))
        return false;
    text->has_head = true;
    Span bytes = span_of_string(text->pending);
    bool is_written = text->deflater ? deflater_write(text->deflater, bytes, is_last, error)
                                     : outfile_write(text->file, bytes.at, bytes.length, error);
    g_string_truncate(text->pending, 0);
    return is_written;
}

static bool end_line(TextFile *text, GError **error)
{
    GString *line = text->line.text;
    Span end = text->line_end;
    size_t length = line->len;
    if (length >= (size_t)MAX_LINE_MB * MIB && !text->line.design->is_directory)
        return error_set(error, ERR_LIMIT, "A row of a text table may take up to %d MB",
                         MAX_LINE_MB);
    span_append(line, end);
    if (!line_is_ended_by(&text->line, '\n') &&
        memmem(line->str, line->len, end.at, end.length) != line->str + length)
        return error_set(error, ERR_DATA,
                         "Cannot write a row that holds the text which ends the table's rows");
    if (!text->converter)
        span_append(text->pending, span_of_string(line));
    else if (!append_encoded(text, span_of_string(line), error))
        return false;
    g_string_truncate(line, 0);
    return text->pending->len < FLUSH_BYTES || flush(text, false, error);
}

static bool add_lines(TextFile *text, int64_t count, GError **error)
{
    for (int64_t i = 0; i < count; i++)
        if (!end_line(text, error))
            return false;
    return true;
}

static bool add_header(TextFile *text, GError **error)
{
    TextLine *line = &text->line;
    const FileDesign *design = line->design;
    bool has_names = line->dialect.header_lines && design->table->format != FORMAT_JSON;
    for (guint i = 0; has_names && i < design->columns; i++) {
        if (i)
            line_append_mark(line, line->marks->separators);
        line_append_mark(line, &line->marks->quote);
        g_string_append(line->text, design->row->members[i].name);
        line_append_mark(line, &line->marks->quote);
    }
    return add_lines(text, line->dialect.header_lines, error);
}

static void note_marks(TextLine *line)
{
    const Marks *marks = line->marks;
    line->is_marked['\n'] = line->is_marked['\r'] = true;
    line->is_marked[(uint8_t)*marks->escape.bytes] = true;
    for (guint i = 0; i < DIALECT_SEPARATORS; i++)
        line->is_marked[(uint8_t)*marks->separators[i].bytes] = true;
}

static void free_text(void *state)
{
    TextFile *text = state;
    g_string_free(text->line.text, TRUE);
    g_string_free(text->line.value, TRUE);
    g_string_free(text->pending, TRUE);
    g_clear_pointer(&text->deflater, deflater_free);
    if (text->converter)
        g_iconv_close(text->converter);
    g_free(text);
}

static void *begin(const FileDesign *design, Outfile *file, GError **error)
{
    TableFormat format = design->table->format;
    TextFile *text = g_new(TextFile, 1);
    *text = (TextFile){
        .line = {.design = design, .text = g_string_new(NULL), .value = g_string_new(NULL)},
        .append_row = format == FORMAT_TEXT  ? delimited_append_row
                      : format == FORMAT_CSV ? csv_append_row
                                             : json_append_row,
        .pending = g_string_new(NULL),
        .file = file,
        .deflater = design->text_codec ? deflater_new(file, design->text_codec == TEXT_GZIP) : NULL,
    };
    Dialect *dialect = &text->line.dialect;
    dialect_of_table(design->table, dialect, NULL);
    text->line.marks = &dialect->byte_marks;
    text->line_end = dialect->line_end.length
                         ? (Span){dialect->line_end.bytes, dialect->line_end.length}
                         : span_of(dialect->record_end ? dialect->record_end : "\n");
    if (!encoding_is_utf8(&dialect->encoding))
        text->converter = g_iconv_open(dialect->encoding.name, "UTF-8");
    note_marks(&text->line);
    if (add_header(text, error))
        return text;
    free_text(text);
    return NULL;
}

static bool add(void *state, idx_t first, idx_t end, GError **error)
{
    TextFile *text = state;
    for (idx_t row = first; row < end; row++)
        if (!text->append_row(&text->line, row, error) || !end_line(text, error))
            return false;
    return true;
}

static bool finish(void *state, GError **error)
{
    TextFile *text = state;
    return add_lines(text, text->line.dialect.footer_lines, error) && flush(text, true, error);
}

const Encoder text_encoder = {"", check, begin, add, finish, free_text};
