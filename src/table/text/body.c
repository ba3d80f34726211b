#include "table/text/body.h"

#include "base/error.h"
#include "base/text.h"
#include "table/text/members.h"
#include "table/text/misread.h"
#include "table/text/syntax.h"

#define BATCH_BYTES (1 << 20)
#define MAX_SHOWN_KEY 60

typedef struct {
    int64_t number;
    int64_t offset;
    size_t length;
    char text[];
} HeldLine;

struct Body {
    const RecordFormat *format;
    const char *path;
    LineReader *lines;
    GQueue held;     /* the latest lines, which may turn out to be the footer */
    HeldLine *given; /* the last that did not */
    bool is_finished;
    bool shares_key;   /* with the table: this is asked of JSON */
    char *foreign_key; /* the first that it does not share */
};

void line_batch_init(LineBatch *batch)
{
    *batch = (LineBatch){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(size_t)),
                         g_array_new(FALSE, FALSE, sizeof(int64_t)),
                         g_array_new(FALSE, FALSE, sizeof(int64_t))};
}

void line_batch_clear(LineBatch *batch)
{
    g_string_free(batch->text, TRUE);
    g_array_unref(batch->ends);
    g_array_unref(batch->numbers);
    g_array_unref(batch->offsets);
}

Line line_batch_get(const LineBatch *batch, guint index)
{
    size_t start = index ? g_array_index(batch->ends, size_t, index - 1) : 0;
    return (Line){{batch->text->str + start, g_array_index(batch->ends, size_t, index) - start},
                  g_array_index(batch->numbers, int64_t, index),
                  g_array_index(batch->offsets, int64_t, index)};
}

static void add_line(LineBatch *batch, Line line)
{
    span_append(batch->text, line.text);
    g_array_append_val(batch->ends, batch->text->len);
    g_array_append_val(batch->numbers, line.number);
    g_array_append_val(batch->offsets, line.offset);
}

Body *body_new(const RecordFormat *format, const char *path)
{
    Body *body = g_new(Body, 1);
    *body = (Body){.format = format, .path = path, .lines = lines_new(format, path)};
    return body;
}

void body_free(Body *body)
{
    g_queue_clear_full(&body->held, g_free);
    g_free(body->given);
    g_free(body->foreign_key);
    lines_free(body->lines);
    g_free(body);
}

bool body_is_finished(const Body *body)
{
    return body->is_finished;
}

static bool next_after_header(Body *body, Line *line, GError **error)
{
    int64_t header_lines = body->format->dialect.header_lines;
    while (lines_next(body->lines, line, error)) {
        if (!line->text.at || line->number > header_lines)
            return true;
        if (line->number == header_lines && !misread_check_header(body->format, line->text, error))
            return lines_blame(body->path, line->number, error);
    }
    return false;
}

static bool next_before_footer(Body *body, Line *line, GError **error)
{
    int64_t footer_lines = body->format->dialect.footer_lines;
    do {
        if (!next_after_header(body, line, error))
            return false;
        if (!line->text.at || !footer_lines)
            return true;
        HeldLine *newest = g_malloc(sizeof *newest + line->text.length);
        *newest = (HeldLine){line->number, line->offset, line->text.length};
        memcpy(newest->text, line->text.at, line->text.length);
        g_queue_push_tail(&body->held, newest);
    } while (body->held.length <= footer_lines);
    g_free(body->given);
    body->given = g_queue_pop_head(&body->held);
    *line =
        (Line){{body->given->text, body->given->length}, body->given->number, body->given->offset};
    return true;
}

static void note_keys(Body *body, Span line)
{
    if (!syntax_is_json_object(line))
        return;
    g_autoptr(GString) scratch = g_string_new(NULL);
    Span rest = members_of(span_trim(line));
    for (Span key; !body->shares_key && (key = members_next(&rest)).at; members_next(&rest)) {
        body->shares_key = record_find_field(&body->format->row, key, scratch) >= 0;
        if (!body->shares_key && !body->foreign_key) {
            g_autofree char *printable = text_printable(key.at, (gssize)key.length);
            body->foreign_key = text_shorten(printable, MAX_SHOWN_KEY);
        }
    }
}

/* Before any row of NULLs is given out, a second reader looks for a key further on. */
static bool look_ahead_for_key(Body *body, GError **error)
{
    Body *scout = body_new(body->format, body->path);
    Line line;
    bool read = true;
    while (!scout->shares_key && (read = next_before_footer(scout, &line, error)) && line.text.at)
        note_keys(scout, line.text);
    body->shares_key = scout->shares_key;
    body_free(scout);
    return read;
}

static bool check_keys(Body *body, const LineBatch *batch, GError **error)
{
    for (guint i = 0; !body->shares_key && i < batch->ends->len; i++)
        note_keys(body, line_batch_get(batch, i).text);
    if (body->shares_key || !body->foreign_key)
        return true;
    if (!body->is_finished && !look_ahead_for_key(body, error))
        return false;
    if (body->shares_key)
        return true;
    error_set(error, ERR_DATA, "none of its keys, such as %s, is a column of the table",
              body->foreign_key);
    return lines_blame(body->path, 0, error);
}

bool body_read(Body *body, guint max_lines, LineBatch *batch, GError **error)
{
    while (!body->is_finished && batch->ends->len < max_lines && batch->text->len < BATCH_BYTES) {
        Line line;
        if (!next_before_footer(body, &line, error))
            return false;
        body->is_finished = !line.text.at;
        if (line.text.at)
            add_line(batch, line);
    }
    return body->format->table->format != FORMAT_JSON || check_keys(body, batch, error);
}
