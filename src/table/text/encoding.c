#include "table/text/encoding.h"

#include <errno.h>

#include "base/error.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.:"
#define OUT_BYTES 16384

struct Decoder {
    const Encoding *encoding;
    GIConv converter;
    GString *pending; /* the start of a character whose end is still to come */
};

/* NULL if the bytes are not whole characters, or iconv lacks an encoding. */
static char *convert(Span text, const char *to, const char *from, gsize *length)
{
    return g_convert(text.at, (gssize)text.length, to, from, NULL, length, NULL);
}

static GIConv open_converter(const Encoding *encoding)
{
    GIConv converter = g_iconv_open("UTF-8", encoding->name);
    return (intptr_t)converter == -1 ? NULL : converter;
}

static bool is_known(const Encoding *encoding)
{
    GIConv converter = open_converter(encoding);
    if (converter)
        g_iconv_close(converter);
    return converter != NULL;
}

/* A byte-order mark, where one is written, is in both lengths. */
static guint measure_unit(const Encoding *encoding)
{
    gsize one = 0;
    gsize two = 0;
    g_free(convert(span_of("0"), encoding->name, "UTF-8", &one));
    g_free(convert(span_of("00"), encoding->name, "UTF-8", &two));
    return two > one ? (guint)(two - one) : 1;
}

bool encoding_find(const char *name, Encoding *encoding)
{
    static const char *const plain[] = {"UTF-8", "UTF8", "UTF_8", "US-ASCII", NULL};
    *encoding = (Encoding){0};
    g_autofree char *upper = g_ascii_strup(name, -1);
    if (g_strv_contains(plain, upper))
        return true;
    /* After a slash come iconv's options, which drop or replace characters. */
    if (!*name || name[strspn(name, NAME_CHARACTERS)] ||
        g_strlcpy(encoding->name, upper, sizeof encoding->name) >= sizeof encoding->name)
        return false;
    /* Java also writes ISO8859_1 and EUC_JP. */
    if (!is_known(encoding))
        g_strdelimit(encoding->name, "_", '-');
    if (!is_known(encoding))
        return false;
    encoding->unit = measure_unit(encoding);
    g_autofree char *backslash = convert(span_of("\\"), "UTF-8", encoding->name, NULL);
    encoding->has_yen = g_strcmp0(backslash, "\u00A5") == 0;
    return true;
}

bool encoding_needs_mark(const Encoding *encoding)
{
    return encoding->unit > 1 && !g_str_has_suffix(encoding->name, "LE") &&
           !g_str_has_suffix(encoding->name, "BE");
}

bool encoding_decode_byte(const Encoding *encoding, char byte, gunichar *character)
{
    g_autofree char *text = convert((Span){&byte, 1}, "UTF-8", encoding->name, NULL);
    *character = text ? g_utf8_get_char(text) : 0;
    return *character != 0;
}

Decoder *decoder_new(const Encoding *encoding, GError **error)
{
    GIConv converter = open_converter(encoding);
    if (!converter) {
        error_set(error, ERR_STORAGE, "iconv cannot load %s", encoding->name);
        return NULL;
    }
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){encoding, converter, g_string_new(NULL)};
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    g_iconv_close(decoder->converter);
    g_string_free(decoder->pending, TRUE);
    g_free(decoder);
}

/* Java and Windows read Shift JIS so, and \N and escapes depend on it. */
static void append_as_ascii(GString *out, Span text)
{
    for (const char *at = text.at; at < span_end(text); at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(out, character == 0xA5     ? '\\'
                                     : character == 0x203E ? '~'
                                                           : character);
    }
}

/* Gives iconv's errno, or 0. With no input, it writes the character that it was holding back. */
static int convert_some(Decoder *decoder, char **in, gsize *left, GString *out)
{
    char text[OUT_BYTES];
    char *end = text;
    gsize room = sizeof text;
    int fault = g_iconv(decoder->converter, in, left, &end, &room) == (gsize)-1 ? errno : 0;
    if (decoder->encoding->has_yen)
        append_as_ascii(out, span_between(text, end));
    else
        span_append(out, span_between(text, end));
    return fault;
}

void decoder_append(Decoder *decoder, Span bytes, GString *out)
{
    GString *pending = decoder->pending;
    span_append(pending, bytes);
    char *in = pending->str;
    gsize left = pending->len;
    while (left) {
        int fault = convert_some(decoder, &in, &left, out);
        if (fault == EINVAL && bytes.length)
            break;
        if (fault && fault != E2BIG) {
            gsize skipped = MIN(left, decoder->encoding->unit);
            g_string_append_c(out, ENCODING_BAD_BYTE);
            in += skipped;
            left -= skipped;
        }
    }
    g_string_erase(pending, 0, in - pending->str);
    if (!bytes.length)
        convert_some(decoder, NULL, NULL, out);
}
