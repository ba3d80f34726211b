#include "cli/output/printer.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/client/interrupt.h"
#include "cli/output/cells.h"
#include "cli/output/document.h"
#include "cli/output/grid.h"
#include "cli/output/separated.h"
#include "cli/output/vertical.h"

static const Format *const formats[] = {&grid_format, &separated_csv2, &separated_tsv2,
                                        &vertical_format, &document_format};

struct Printer {
    const GPtrArray *columns;
    const Style *style;
    void *state;
    GString *out;
    bool failed;
};

void printer_list_formats(GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_ptr_array_add(names, (char *)formats[i]->name);
}

const Format *printer_find_format(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(name, formats[i]->name) == 0)
            return formats[i];
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    printer_list_formats(names);
    g_autofree char *known = text_join(names, ", ");
    error_set(error, ERR_UNSUPPORTED, "The output format '%s' is not one of %s", name, known);
    return NULL;
}

Printer *printer_new(const GPtrArray *columns, const Style *style)
{
    Printer *printer = g_new(Printer, 1);
    *printer = (Printer){.columns = columns, .style = style, .out = g_string_new(NULL)};
    printer->state = style->format->begin(columns, style, printer->out);
    return printer;
}

/* Not stdio, which would go on writing after Ctrl-C to a reader that has stopped. */
static bool write_all(const GString *out, GError **error)
{
    for (size_t written = 0; written < out->len;) {
        if (!interrupt_check(error))
            return false;
        ssize_t count = write(STDOUT_FILENO, out->str + written, out->len - written);
        int number = errno;
        if (count >= 0) {
            written += (size_t)count;
        } else if (number == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (number != EINTR) {
            g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number),
                        "Cannot write to standard output: %s", g_strerror(number));
            return false;
        }
    }
    return true;
}

/* A file gets values as they are, but a terminal would obey their control characters. */
bool printer_write(const GString *text, GError **error)
{
    if (!isatty(STDOUT_FILENO))
        return write_all(text, error);
    g_autoptr(GString) safe = g_string_sized_new(text->len);
    for (size_t start = 0, end = 0; start < text->len; start = ++end) {
        while (end < text->len && text->str[end] != '\n' && text->str[end] != '\t')
            end++;
        g_autofree char *part = text_printable(text->str + start, (gssize)(end - start));
        g_string_append_len(g_string_append(safe, part), text->str + end, end < text->len);
    }
    return write_all(safe, error);
}

static bool flush(Printer *printer, GError **error)
{
    printer->failed = !printer_write(printer->out, error);
    g_string_truncate(printer->out, 0);
    return !printer->failed;
}

bool printer_add(Printer *printer, const Batch *batch, GError **error)
{
    const Style *style = printer->style;
    cells_by_row(printer->columns, batch, style->null_as_empty ? "" : "NULL",
                 style->format->add_row, printer->state);
    return flush(printer, error);
}

bool printer_finish(Printer *printer, GError **error)
{
    printer->style->format->end(printer->state);
    bool written = !printer->failed && flush(printer, error);
    g_string_free(printer->out, TRUE);
    g_free(printer);
    return written;
}
