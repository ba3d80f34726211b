#include "table/text/signature.h"

#include "base/error.h"

#define SIGNATURE_BYTES 16
#define SAMPLE_BYTES 1024
#define UTF8_MARK "\xEF\xBB\xBF"

/* A pattern's ? is any byte. */
static const struct {
    const char *head;
    Codec codec;
} codec_heads[] = {
    {"\x1F\x8B", CODEC_GZIP},          {"BZh?1AY&SY", CODEC_BZIP2},
    {"BZh?\x17rE8P\x90", CODEC_BZIP2}, {"\x28\xB5\x2F\xFD", CODEC_ZSTD},
    {"\x50\x2A\x4D\x18", CODEC_ZSTD},
};

static const char *const codec_endings[] = {".gz", ".bz2", ".zst"};

static const char *const foreign_heads[][2] = {
    {"PAR1\x15", "a Parquet file"},
    {"PAR1\005\002", "a Parquet file"}, /* Thrift's long form of that field, which we write */
    {"Obj\001", "an Avro file"},
    {"SEQ\006", "a SequenceFile"},
    {"RCF\001", "an RCFile"},
    {"PK\003\004", "a ZIP archive or an Excel workbook"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook"},
    {"\3757zXZ", "compressed with xz"},
    {"\x04\x22\x4D\x18", "compressed with LZ4"},
    {"\x89LZO", "compressed with LZO"},
    {"\xFF\x06??sNaPpY", "compressed with Snappy"},
    {"\x1F\x8B", "compressed twice"},
};

/* Hadoop's own framings have no signature. */
static const char *const foreign_endings[][2] = {
    {".snappy", "compressed with Snappy"}, {".lz4", "compressed with LZ4"},
    {".lzo", "compressed with LZO"},       {".lzo_deflate", "compressed with LZO"},
    {".xz", "compressed with xz"},         {".orc", "an ORC file"},
};

/* Whether they agree as far as both go. */
static bool could_start(Span head, const char *pattern)
{
    for (size_t i = 0; i < head.length && pattern[i]; i++)
        if (pattern[i] != '?' && pattern[i] != head.at[i])
            return false;
    return true;
}

static bool starts_with(Span head, const char *pattern)
{
    return head.length >= strlen(pattern) && could_start(head, pattern);
}

static bool has_codec_ending(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(codec_endings); i++)
        if (g_str_has_suffix(path, codec_endings[i]))
            return true;
    return false;
}

/* RFC 1950's two bytes may well be text, such as x and Ctrl-A, so they count only with the name. */
static bool has_zlib_header(Span head)
{
    const guchar *bytes = (const guchar *)head.at;
    return head.length >= 2 && (bytes[0] & 0x0F) == 8 && (bytes[0] << 8 | bytes[1]) % 31 == 0;
}

Codec signature_codec(const char *path, Span head)
{
    for (size_t i = 0; head.length && i < G_N_ELEMENTS(codec_heads); i++)
        if (has_codec_ending(path) ? could_start(head, codec_heads[i].head)
                                   : starts_with(head, codec_heads[i].head))
            return codec_heads[i].codec;
    if (g_str_has_suffix(path, ".deflate"))
        return has_zlib_header(head) ? CODEC_ZLIB : CODEC_DEFLATE;
    return starts_with(head, "\x78\x9C") ? CODEC_ZLIB : CODEC_NONE;
}

static bool has_nul(Span head, size_t within)
{
    return memchr(head.at, '\0', MIN(head.length, within));
}

static const char *foreign_kind(const char *path, Span head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_heads); i++)
        if (starts_with(head, foreign_heads[i][0]))
            return foreign_heads[i][1];
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_endings); i++)
        if (g_str_has_suffix(path, foreign_endings[i][0]))
            return foreign_endings[i][1];
    if (head.length > 257 && starts_with((Span){head.at + 257, head.length - 257}, "ustar") &&
        has_nul(head, 257))
        return "a tar archive";
    return starts_with(head, "ORC") && has_nul(head, SIGNATURE_BYTES) ? "an ORC file" : NULL;
}

/* The encoding that a byte-order mark states, or NULL. */
static const char *marked_encoding(Span head)
{
    static const Span marks[] = {{"\xFF\xFE\0\0", 4}, {"\0\0\xFE\xFF", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (head.length >= 4 && memcmp(head.at, marks[i].at, 4) == 0)
            return "UTF-32";
    if (starts_with(head, "\xFF\xFE") || starts_with(head, "\xFE\xFF"))
        return "UTF-16";
    return starts_with(head, UTF8_MARK) ? "UTF-8" : NULL;
}

/* ASCII with a NUL beside each character. */
static const char *unmarked_encoding(Span head)
{
    if (head.length < 4 || !head.at[0] == !head.at[1] || !head.at[0] != !head.at[2] ||
        !head.at[1] != !head.at[3])
        return NULL;
    return *head.at ? "UTF-16LE" : "UTF-16BE";
}

static bool has_nul_mark(const Dialect *dialect)
{
    bool found = mark_is_byte(&dialect->line_end, '\0');
    for (guint level = 0; level < DIALECT_SEPARATORS; level++)
        found |= mark_is_byte(&dialect->marks.separators[level], '\0');
    return found;
}

/* Read from its wrong end, a byte-order mark is U+FFFE, or no character. */
static bool takes_mark(const Encoding *declared, Span head)
{
    g_autofree char *text =
        g_convert(head.at, declared->unit, "UTF-8", declared->name, NULL, NULL, NULL);
    return text && !g_str_equal(text, "\xEF\xBF\xBE");
}

static bool check_encoding(const Dialect *dialect, Span head, GError **error)
{
    const Encoding *declared = &dialect->encoding;
    const char *found = marked_encoding(head);
    if (!found && head.length && encoding_needs_mark(declared))
        return error_set(error, ERR_DATA,
                         "it has no byte-order mark, so " ENCODING_PROPERTY
                         " must give the order, as UTF-16LE does");
    if (!found && declared->unit < 2 && !has_nul_mark(dialect))
        found = unmarked_encoding(head);
    Encoding stated;
    if (!found || !encoding_find(found, &stated) ||
        (stated.unit == declared->unit && (stated.unit < 2 || takes_mark(declared, head))))
        return true;
    return error_set(error, ERR_UNSUPPORTED,
                     "it is %s text. Set the SerDe property '" ENCODING_PROPERTY "'='%s'.", found,
                     found);
}

/* Text in another encoding has no NUL. The sample may end inside a character. */
static bool is_binary(const RecordFormat *format, Span head)
{
    if (format->dialect.encoding.unit > 1 || has_nul_mark(&format->dialect) ||
        !format->dialect.is_strict || format->has_binary)
        return false;
    Span sample = {head.at, MIN(head.length, SAMPLE_BYTES)};
    while (sample.length && sample.at[sample.length - 1] & 0x80)
        sample.length--;
    return has_nul(sample, SAMPLE_BYTES) && !span_is_utf8(sample);
}

bool signature_check_text(const RecordFormat *format, const char *path, Span head, GError **error)
{
    const char *kind = foreign_kind(path, head);
    if (!kind && !check_encoding(&format->dialect, head, error))
        return false;
    if (!kind && is_binary(format, head))
        kind = has_codec_ending(path) ? "damaged" : "not text";
    return !kind || error_set(error, ERR_UNSUPPORTED,
                              "it is %s, and the table takes text, plain or compressed with gzip, "
                              "bzip2, deflate or zstd",
                              kind);
}
