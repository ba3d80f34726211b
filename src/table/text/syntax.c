#include "table/text/syntax.h"

#include "base/reader.h"

#define MAX_DEPTH 1000

static void skip_space(Reader *reader)
{
    while (!reader_at_end(reader) && (*reader->at == ' ' || *reader->at == '\t' ||
                                      *reader->at == '\r' || *reader->at == '\n'))
        reader->at++;
}

static bool take_symbol(Reader *reader, char symbol)
{
    skip_space(reader);
    return reader_take(reader, symbol);
}

static bool take_word(Reader *reader, const char *word,
                      int (*compare)(const char *, const char *, size_t))
{
    size_t length = strlen(word);
    bool seen = (size_t)(reader->end - reader->at) >= length && !compare(reader->at, word, length);
    reader->at += seen ? length : 0;
    return seen;
}

static bool take_escaped(Reader *reader)
{
    if (!reader_take(reader, 'u'))
        return !reader_at_end(reader) && *reader->at && strchr("\"\\/bfnrt", *reader->at++);
    for (int i = 0; i < 4; i++)
        if (reader_at_end(reader) || !g_ascii_isxdigit(*reader->at++))
            return false;
    return true;
}

static bool take_rest_of_string(Reader *reader)
{
    while (!reader_at_end(reader)) {
        guchar byte = (guchar)*reader->at++;
        if (byte == '"')
            return true;
        if (byte < ' ' || (byte == '\\' && !take_escaped(reader)))
            return false;
    }
    return false;
}

static bool take_number(Reader *reader)
{
    reader_take(reader, '-');
    if (!reader_sees_digit(reader))
        return take_word(reader, "nan", g_ascii_strncasecmp) ||
               take_word(reader, "infinity", g_ascii_strncasecmp) ||
               take_word(reader, "inf", g_ascii_strncasecmp);
    if (!reader_take(reader, '0'))
        reader_skip_digits(reader);
    if (reader_take(reader, '.') && !reader_skip_digits(reader))
        return false;
    if (!reader_take(reader, 'e') && !reader_take(reader, 'E'))
        return true;
    reader_take_sign(reader);
    return reader_skip_digits(reader) > 0;
}

static bool take_value(Reader *reader, int depth);

static bool take_members(Reader *reader, char closer, int depth)
{
    do {
        if (take_symbol(reader, closer))
            return true;
        if (closer == '}' &&
            !(reader_take(reader, '"') && take_rest_of_string(reader) && take_symbol(reader, ':')))
            return false;
        if (depth == MAX_DEPTH || !take_value(reader, depth + 1))
            return false;
    } while (take_symbol(reader, ','));
    return reader_take(reader, closer);
}

static bool take_value(Reader *reader, int depth)
{
    if (take_symbol(reader, '"'))
        return take_rest_of_string(reader);
    if (reader_take(reader, '{'))
        return take_members(reader, '}', depth);
    if (reader_take(reader, '['))
        return take_members(reader, ']', depth);
    if (!reader_sees_digit(reader) &&
        (take_word(reader, "null", strncmp) || take_word(reader, "true", strncmp) ||
         take_word(reader, "false", strncmp)))
        return true;
    return take_number(reader);
}

bool syntax_is_json_object(Span line)
{
    Reader reader = {line.at, span_end(line)};
    if (!take_symbol(&reader, '{') || !take_members(&reader, '}', 0))
        return false;
    skip_space(&reader);
    return reader_at_end(&reader);
}
