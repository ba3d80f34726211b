/* Character sets, Base64 and CRC-32. */
#include <zlib.h>

#include "exec/worker/udf/functions.h"
#include "table/text/encoding.h"

#define BYTE_ORDER_MARK 0xFEFF
#define LACKING "encode met a character that its character set lacks"
#define NOT_TEXT "decode met bytes that are not text in its character set"

/* Java has its own ways with marks and faults in these. Any other goes through iconv. */
typedef enum { ASCII, LATIN_1, UTF_8, UTF_16, UTF_16_BIG, UTF_16_LITTLE, OTHER } Charset;

static Charset charset_of(const UdfCall *call)
{
    static const char *const names[][2] = {{"US-ASCII", "ASCII"},    {"ISO-8859-1", "LATIN1"},
                                           {"UTF-8", "UTF8"},        {"UTF-16", "UTF16"},
                                           {"UTF-16BE", "UTF_16BE"}, {"UTF-16LE", "UTF_16LE"}};
    UdfText name = udf_text(call, 1);
    for (Charset charset = 0; charset < OTHER; charset++)
        for (size_t i = 0; i < G_N_ELEMENTS(*names); i++)
            if (name.length == strlen(names[charset][i]) &&
                g_ascii_strncasecmp(name.at, names[charset][i], name.length) == 0)
                return charset;
    return OTHER;
}

static bool convert_other(UdfCall *call, bool decodes)
{
    UdfText text = udf_text(call, 0);
    g_autofree char *name = g_strndup(udf_text(call, 1).at, udf_text(call, 1).length);
    Encoding encoding;
    if (!encoding_find(name, &encoding) || encoding.unit > 1 || encoding.has_yen)
        return udf_fail(call, "the character set %.40s is not supported", name);
    const char *theirs = encoding_is_utf8(&encoding) ? "UTF-8" : encoding.name;
    size_t length = 0;
    g_autofree char *converted = g_convert(text.at, (gssize)text.length, decodes ? "UTF-8" : theirs,
                                           decodes ? theirs : "UTF-8", NULL, &length, NULL);
    if (!converted)
        return udf_fail(call, "%s", decodes ? NOT_TEXT : LACKING);
    return g_string_append_len(call->out, converted, (gssize)length);
}

static void append_unit(GString *out, unsigned unit, Charset charset)
{
    uint16_t bytes = charset == UTF_16_LITTLE ? GUINT16_TO_LE(unit) : GUINT16_TO_BE(unit);
    g_string_append_len(out, (const char *)&bytes, sizeof bytes);
}

static bool encode(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    Charset charset = charset_of(call);
    if (charset == OTHER)
        return convert_other(call, false);
    if (charset == UTF_16 && text.length)
        append_unit(call->out, BYTE_ORDER_MARK, charset);
    for (const char *at = text.at; at < text.at + text.length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (charset == UTF_8) {
            g_string_append_unichar(call->out, character);
        } else if (charset < UTF_8) {
            if (character >= (charset == ASCII ? 0x80 : 0x100))
                return udf_fail(call, LACKING);
            g_string_append_c(call->out, (char)character);
        } else if (character < 0x10000) {
            append_unit(call->out, character, charset);
        } else {
            append_unit(call->out, 0xD800 + ((character - 0x10000) >> 10), charset);
            append_unit(call->out, 0xDC00 + (character & 0x3FF), charset);
        }
    }
    return true;
}

static bool decode_utf16(GString *out, const unsigned char *bytes, size_t length, Charset charset)
{
    bool marked = charset == UTF_16 && length >= 2 && bytes[0] + bytes[1] == 0xFE + 0xFF;
    int high = marked ? bytes[0] == 0xFF : charset == UTF_16_LITTLE;
    gunichar pending = 0;
    for (size_t i = marked ? 2 : 0; i + 1 < length; i += 2) {
        gunichar unit = bytes[i + high] << 8 | bytes[i + !high];
        if ((pending != 0) != (unit >> 10 == 0xDC00 >> 10))
            return false;
        if (unit >> 10 == 0xD800 >> 10) {
            pending = 0x10000 + ((unit & 0x3FF) << 10);
        } else {
            g_string_append_unichar(out, pending ? pending + (unit & 0x3FF) : unit);
            pending = 0;
        }
    }
    return !pending && length % 2 == 0;
}

static bool is_utf8(UdfText text)
{
    const char *at = text.at, *end = text.at + text.length;
    while (!g_utf8_validate_len(at, end - at, &at))
        if (*at++)
            return false;
    return true;
}

static bool decode(UdfCall *call)
{
    UdfText bytes = udf_text(call, 0);
    Charset charset = charset_of(call);
    if (charset == OTHER)
        return convert_other(call, true);
    bool valid = true;
    if (charset > UTF_8) {
        valid = decode_utf16(call->out, (const unsigned char *)bytes.at, bytes.length, charset);
    } else if (charset == UTF_8) {
        valid = is_utf8(bytes);
        udf_append(call, bytes);
    }
    for (size_t i = 0; charset < UTF_8 && i < bytes.length; i++) {
        valid &= charset == LATIN_1 || (unsigned char)bytes.at[i] < 0x80;
        g_string_append_unichar(call->out, (unsigned char)bytes.at[i]);
    }
    return valid || udf_fail(call, NOT_TEXT);
}

/* It also takes the alphabet for URLs, skips other characters, and needs no padding. */
static bool unbase64(UdfCall *call)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";
    UdfText text = udf_text(call, 0);
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < text.length && text.at[i] != '='; i++) {
        const char *found = memchr(alphabet, text.at[i], sizeof alphabet - 1);
        if (!found)
            continue;
        unsigned digit = found - alphabet;
        bits = bits << 6 | (digit < 64 ? digit : digit - 2);
        count += 6;
        if (count >= 8) {
            count -= 8;
            g_string_append_c(call->out, (char)(bits >> count));
        }
    }
    return true;
}

static bool checksum(UdfCall *call)
{
    UdfText bytes = udf_text(call, 0);
    UDF_RESULT(call, int64_t) = (int64_t)crc32_z(0, (const Bytef *)bytes.at, bytes.length);
    return true;
}

const Udf udf_encodings[] = {
    {"hive_encode", "ss>x", .row = encode},
    {"hive_decode", "xs>s", .row = decode},
    {"hive_unbase64", "s>x", .row = unbase64},
    {"hive_crc32", "x>l", .row = checksum},
    {0},
};
