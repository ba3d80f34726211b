#include "sql/query/impala/numbers.h"

#include <errno.h>
#include <math.h>

#include "base/number.h"
#include "base/reader.h"

bool impala_parse_integer(const char *text, size_t length, int64_t *value)
{
    Reader whole = reader_trimmed(text, length), rest = whole;
    reader_take_sign(&rest);
    return reader_skip_digits(&rest) && reader_at_end(&rest) &&
           number_parse_integer(whole.at, (size_t)(whole.end - whole.at), value);
}

bool impala_parse_real(const char *text, size_t length, double *value)
{
    Reader reader = reader_trimmed(text, length);
    length = (size_t)(reader.end - reader.at);
    g_autofree char *plain = g_strndup(reader.at, length);
    char *end = NULL;
    *value = g_ascii_strtod(plain, &end);
    return (errno != ERANGE || (isfinite(*value) && *value != 0)) && length &&
           end == plain + length && !strpbrk(plain, "xX(");
}

/* The short form if that reads back as the same value, and else the long one. */
void impala_append_real(GString *out, double value, bool is_float)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, is_float ? "%.6g" : "%.15g", value);
    double read = g_ascii_strtod(text, NULL);
    if ((is_float ? (float)read : read) != value)
        g_ascii_formatd(text, sizeof text, is_float ? "%.8g" : "%.17g", value);
    g_string_append(out, isnan(value) ? "nan" : text);
}
