#include "table/text/lines.h"

#include "base/error.h"
#include "base/text.h"
#include "table/text/fields.h"
#include "table/text/misread.h"
#include "table/text/signature.h"
#include "table/text/unpack.h"

#define MAX_LINE_BYTES ((size_t)MAX_LINE_MB << 20)

struct LineReader {
    const RecordFormat *format;
    const char *path;
    Span terminator; /* missing where lines end in LF, CRLF or CR */
    Unpacker *unpacker;
    Decoder *decoder; /* NULL for UTF-8 */
    GString *text;
    size_t start; /* of the next line in `text` */
    int64_t lines_taken;
    int64_t bytes_dropped; /* from before `text` */
    bool has_all;          /* of the file */
};

/* Offsets from the reader's `start`. */
typedef struct {
    size_t end;
    size_t next;
} LineEnd;

LineReader *lines_new(const RecordFormat *format, const char *path)
{
    const Dialect *dialect = &format->dialect;
    LineReader *reader = g_new(LineReader, 1);
    *reader = (LineReader){.format = format, .path = path, .text = g_string_new(NULL)};
    if (dialect->record_end)
        reader->terminator = span_of(dialect->record_end);
    else if (dialect->line_end.length)
        reader->terminator = (Span){dialect->line_end.bytes, dialect->line_end.length};
    return reader;
}

void lines_free(LineReader *reader)
{
    g_clear_pointer(&reader->unpacker, unpacker_free);
    g_clear_pointer(&reader->decoder, decoder_free);
    g_string_free(reader->text, TRUE);
    g_free(reader);
}

bool lines_blame(const char *path, int64_t number, GError **error)
{
    if (number)
        g_prefix_error(error, "Cannot read %s, line %" G_GINT64_FORMAT ": ", path, number);
    else
        g_prefix_error(error, "Cannot read %s: ", path);
    return false;
}

static void take_in(LineReader *reader, Span bytes)
{
    g_string_erase(reader->text, 0, (gssize)reader->start);
    reader->bytes_dropped += (int64_t)reader->start;
    reader->start = 0;
    reader->has_all = !bytes.length;
    if (reader->decoder)
        decoder_append(reader->decoder, bytes, reader->text);
    else
        span_append(reader->text, bytes);
}

static bool open_file(LineReader *reader, GError **error)
{
    const Encoding *encoding = &reader->format->dialect.encoding;
    Span head;
    reader->unpacker = unpacker_open(reader->path, error);
    if (!reader->unpacker || !unpacker_next(reader->unpacker, &head, error) ||
        !signature_check_text(reader->format, reader->path, head, error))
        return false;
    if (!encoding_is_utf8(encoding)) {
        reader->decoder = decoder_new(encoding, error);
        if (!reader->decoder)
            return false;
    }
    take_in(reader, head);
    reader->start = text_mark_length(reader->text->str);
    return true;
}

static Span untaken(const LineReader *reader)
{
    return (Span){reader->text->str + reader->start, reader->text->len - reader->start};
}

/* False if the text so far does not show where the line ends. */
static bool find_end(const LineReader *reader, size_t from, LineEnd *found)
{
    Span text = untaken(reader);
    Span terminator = reader->terminator;
    size_t end = from;
    if (terminator.at) {
        const char *at =
            memmem(text.at + from, text.length - from, terminator.at, terminator.length);
        end = at ? (size_t)(at - text.at) : text.length;
    } else {
        for (end += strcspn(text.at + end, "\r\n"); end < text.length && !text.at[end];)
            end += 1 + strcspn(text.at + end + 1, "\r\n");
        terminator.length = text.at[end] == '\r' && text.at[end + 1] == '\n' ? 2 : 1;
    }
    *found = (LineEnd){end, MIN(end + terminator.length, text.length)};
    return reader->has_all || found->next < text.length;
}

/* It stops early at a line that is too long. */
static bool read_to_end(LineReader *reader, size_t from, LineEnd *found, GError **error)
{
    while (!find_end(reader, from, found) &&
           found->end <= MAX_LINE_BYTES + reader->terminator.length) {
        Span bytes;
        if (!unpacker_next(reader->unpacker, &bytes, error))
            return false;
        take_in(reader, bytes);
    }
    return true;
}

static bool refuse_line(const LineReader *reader, int64_t number, bool in_quotes, GError **error)
{
    if (in_quotes)
        misread_refuse_quote(untaken(reader), error);
    else
        error_set(error, ERR_LIMIT, "it is over the limit of %dMB", MAX_LINE_MB);
    return lines_blame(reader->path, number, error);
}

bool lines_next(LineReader *reader, Line *line, GError **error)
{
    const Marks *marks = &reader->format->dialect.marks;
    if (!reader->unpacker && !open_file(reader, error))
        return lines_blame(reader->path, 0, error);
    *line = (Line){.number = reader->lines_taken + 1};
    LineEnd found = {0};
    QuoteState quote = QUOTE_CLOSED;
    do {
        size_t from = found.next;
        if (!read_to_end(reader, from, &found, error))
            return lines_blame(reader->path, 0, error);
        bool is_past_last = found.next == from;
        if (is_past_last && quote == QUOTE_CLOSED)
            return true;
        if (is_past_last || found.end > MAX_LINE_BYTES)
            return refuse_line(reader, line->number, quote == QUOTE_OPEN, error);
        reader->lines_taken++;
        if (marks->quote.length)
            quote = fields_follow_quotes(marks, (Span){untaken(reader).at + from, found.end - from},
                                         quote);
    } while (quote == QUOTE_OPEN);
    if (quote == QUOTE_STRAY)
        return refuse_line(reader, line->number, true, error);
    line->text = (Span){untaken(reader).at, found.end};
    if (reader->decoder || unpacker_is_packed(reader->unpacker))
        line->offset = -1;
    else if (line->number > 1)
        line->offset = reader->bytes_dropped + (int64_t)reader->start;
    reader->start += found.next;
    return true;
}
