#include "sql/parse.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/query/impala/type_names.h"

#define FAILED ((Phrase){0})

/* Moves `text` into the arena. */
static Phrase keep(Parse *parse, char *text, size_t offset)
{
    Phrase phrase = {g_string_chunk_insert(parse->statement->arena, text), offset};
    g_free(text);
    return phrase;
}

static Phrase keep_within(Parse *parse, char *text, size_t offset, const char *noun, long max_chars)
{
    Phrase phrase = keep(parse, text, offset);
    if (g_utf8_strlen(phrase.text, -1) <= max_chars)
        return phrase;
    error_set_at(&parse->error, ERR_LIMIT, parse->source, offset, "%s has at most %ld characters",
                 noun, max_chars);
    return FAILED;
}

static Phrase keep_folded(Parse *parse, const char *name, size_t offset)
{
    Phrase phrase = keep_within(parse, text_fold(name), offset, "a name", MAX_NAME_CHARS);
    if (!phrase.text || *phrase.text)
        return phrase;
    error_set_at(&parse->error, ERR_INVALID, parse->source, offset, "a name cannot be empty");
    return FAILED;
}

Phrase parse_name(Parse *parse, Token token)
{
    g_autofree char *name = token_name(token);
    return keep_folded(parse, name, token.offset);
}

/* Dots inside backticks separate levels too. */
Phrase parse_path(Parse *parse, Phrase head, Phrase tail)
{
    if (*tail.text == '.' || g_str_has_suffix(tail.text, ".") || strstr(tail.text, "..")) {
        error_set_at(&parse->error, ERR_INVALID, parse->source, tail.offset,
                     "a part of a pool path cannot be empty");
        return FAILED;
    }
    if (!head.text)
        return tail;
    return keep_within(parse, g_strconcat(head.text, ".", tail.text, NULL), head.offset,
                       "a pool path", MAX_PATH_CHARS);
}

static char *unquoted(const char *text, size_t length)
{
    return strchr("'\"", *text) ? g_strndup(text + 1, length - 2) : g_strndup(text, length);
}

Phrase parse_plain_string(Parse *parse, Token token)
{
    return keep_within(parse, unquoted(token.text, token.length), token.offset, "this string",
                       MAX_NAME_CHARS);
}

Phrase parse_folded_string(Parse *parse, Token token)
{
    g_autofree char *name = unquoted(token.text, token.length);
    return keep_folded(parse, name, token.offset);
}

Phrase parse_decoded_string(Parse *parse, Token token)
{
    g_autoptr(GString) value = g_string_new(NULL);
    token_append_string(token, value);
    if (strlen(value->str) == value->len)
        return keep(parse, g_strdup(value->str), token.offset);
    error_set_at(&parse->error, ERR_INVALID, parse->source, token.offset,
                 "this string cannot hold a NUL character");
    return FAILED;
}

Phrase parse_words(Parse *parse, Token first, const Token *second)
{
    GString *text = g_string_new_len(first.text, (gssize)first.length);
    if (second)
        g_string_append_printf(text, " %.*s", (int)second->length, second->text);
    return keep_within(parse, g_string_free(text, FALSE), first.offset, "a value", MAX_NAME_CHARS);
}

bool parse_integer(Parse *parse, Token token, IntegerOption *option)
{
    g_autofree char *text = g_strndup(token.text, token.length);
    gint64 value = 0;
    if (!g_ascii_string_to_signed(text, 10, 0, INT32_MAX, &value, NULL))
        return error_set_at(&parse->error, ERR_INVALID, parse->source, token.offset,
                            "expected a whole number from 0 to %d", INT32_MAX);
    *option = (IntegerOption){true, value};
    return true;
}

bool parse_fraction(Parse *parse, Token token, FractionOption *option)
{
    char *end = NULL;
    g_autofree char *text = g_strndup(token.text, token.length);
    double value = g_ascii_strtod(text, &end);
    if (*end || value > 100)
        return error_set_at(&parse->error, ERR_INVALID, parse->source, token.offset,
                            "expected a fraction up to 1, or a percentage up to 100");
    /* Rounded, so that 33.3 percent is 0.333 and not its binary neighbour. */
    *option = (FractionOption){true, value > 1 ? round(value * 1e10) / 1e12 : value};
    return true;
}

bool parse_max_fraction(Parse *parse, Token token)
{
    FractionOption *cap = &parse->statement->command.max_fraction;
    if (!parse_fraction(parse, token, cap))
        return false;
    return cap->value >= 0.001 ||
           error_set_at(&parse->error, ERR_INVALID, parse->source, token.offset,
                        "MAX_FRACTION must be at least 0.001, or queries would never end");
}

static bool read_quantity(Parse *parse, Unit unit, Phrase quantity, int64_t *value)
{
    g_autofree char *text = unquoted(quantity.text, strlen(quantity.text));
    return units_parse(unit, text, value, &parse->error) ||
           error_locate(&parse->error, parse->source, quantity.offset);
}

bool parse_pool_limit(Parse *parse, PoolLimit limit, Phrase quantity)
{
    const PoolLimitSpec *spec = &pool_limit_specs[limit];
    int64_t max = spec->unit == UNIT_COUNT ? INT32_MAX : GIB << 20;
    int64_t value = 0;
    if (!read_quantity(parse, spec->unit, quantity, &value))
        return false;
    if (value < spec->min || value > max) {
        g_autofree char *bound = units_format(spec->unit, value > max ? max : spec->min);
        return error_set_at(&parse->error, ERR_INVALID, parse->source, quantity.offset,
                            "%s must be at %s %s", spec->name, value > max ? "most" : "least",
                            bound);
    }
    parse->statement->command.limits[limit] = (IntegerOption){true, value};
    return true;
}

static Phrase keep_condition(Parse *parse, char *text, size_t offset)
{
    return keep_within(parse, text, offset, "a condition", MAX_EXPRESSION_CHARS);
}

Phrase parse_fingerprint(Parse *parse, Phrase quoted, Fingerprint *fingerprint)
{
    g_autofree char *digits = unquoted(quoted.text, strlen(quoted.text));
    if (fingerprint_parse(strchr("'\"", *quoted.text) ? digits : "", fingerprint, &parse->error))
        return keep(parse, g_ascii_strdown(digits, -1), quoted.offset);
    error_locate(&parse->error, parse->source, quoted.offset);
    return FAILED;
}

static Phrase compare_fingerprint(Parse *parse, size_t offset, TermKind kind, Phrase quoted)
{
    if (kind != TERM_EQUAL) {
        error_set_at(&parse->error, ERR_INVALID, parse->source, offset,
                     "a fingerprint can only be compared with =");
        return FAILED;
    }
    Fingerprint fingerprint = NO_FINGERPRINT;
    Phrase digits = parse_fingerprint(parse, quoted, &fingerprint);
    if (!digits.text)
        return FAILED;
    condition_push_fingerprint(parse->statement->command.condition, fingerprint);
    return keep_condition(parse, g_strdup_printf(FINGERPRINT_WORD " = '%s'", digits.text), offset);
}

Phrase parse_comparison(Parse *parse, Token counter_token, TermKind kind, Phrase quantity)
{
    g_autofree char *name = token_name(counter_token);
    if (g_ascii_strcasecmp(name, FINGERPRINT_WORD) == 0)
        return compare_fingerprint(parse, counter_token.offset, kind, quantity);
    const Counter *counter = counter_find(name, &parse->error);
    int64_t limit = 0;
    if (!counter)
        error_locate(&parse->error, parse->source, counter_token.offset);
    if (!counter || !read_quantity(parse, counter->unit, quantity, &limit))
        return FAILED;
    condition_push(parse->statement->command.condition, kind, counter, limit);
    return keep_condition(parse, g_strjoin(" ", name, term_symbol(kind), quantity.text, NULL),
                          counter_token.offset);
}

Phrase parse_connective(Parse *parse, TermKind kind, const Phrase *left, Phrase right)
{
    condition_push(parse->statement->command.condition, kind, NULL, 0);
    if (left)
        return keep_condition(
            parse, g_strjoin(" ", left->text, term_symbol(kind), right.text, NULL), left->offset);
    parse->nesting--;
    return keep_condition(parse, g_strjoin(" ", term_symbol(kind), right.text, NULL), right.offset);
}

Phrase parse_brackets(Parse *parse, Phrase inner)
{
    parse->nesting--;
    return keep_condition(parse, g_strconcat("(", inner.text, ")", NULL), inner.offset);
}

bool parse_nest(Parse *parse, Token token)
{
    return ++parse->nesting <= MAX_CONDITION_NESTING ||
           error_set_at(&parse->error, ERR_LIMIT, parse->source, token.offset,
                        "a condition nests at most %d deep", MAX_CONDITION_NESTING);
}

/* The tokens with no comments or backticks, and a space only between two words. */
Phrase parse_type(Parse *parse, Token first, Token last)
{
    g_autofree char *source = g_strndup(first.text, last.offset + last.length - first.offset);
    g_autoptr(Lexer) lexer = lexer_new(source);
    GString *type = g_string_new(NULL);
    TokenKind before = TOKEN_END;
    for (Token token; (token = lexer_next(lexer)).kind != TOKEN_END; before = token.kind) {
        g_autofree char *text = token_name(token);
        if (before == TOKEN_WORD && token.kind == TOKEN_WORD)
            g_string_append_c(type, ' ');
        g_string_append(type, text);
    }
    g_autofree char *written = g_string_free(type, FALSE);
    char *meant =
        parse->dialect == DIALECT_IMPALA ? impala_respell_type(written) : g_strdup(written);
    return keep_within(parse, meant, first.offset, "a type", TYPE_MAX_BYTES);
}

bool parse_field_name(Parse *parse, Phrase name)
{
    return datatype_check_field_name(name.text, &parse->error) ||
           error_locate(&parse->error, parse->source, name.offset);
}

bool parse_column(Parse *parse, Phrase name, Phrase type_text)
{
    DataType type;
    if (!datatype_parse(type_text.text, &type, &parse->error))
        return error_locate(&parse->error, parse->source, type_text.offset);
    columns_add(parse->statement->draft->columns, name.text, type, NULL);
    parse->constraint = NULL;
    return true;
}

/* What follows SET is not SQL: the value is the rest of the text, whatever it holds. */
static char *rest_after(Token keyword)
{
    char *rest = g_strstrip(g_strdup(keyword.text + keyword.length));
    if (g_str_has_suffix(rest, ";"))
        rest[strlen(rest) - 1] = '\0';
    return g_strchomp(rest);
}

bool parse_reset(Parse *parse, Token keyword)
{
    g_autofree char *rest = rest_after(keyword);
    if (strchr(rest, '='))
        return error_set_at(&parse->error, ERR_SYNTAX, parse->source,
                            keyword.offset + keyword.length, "syntax error: expected only names");
    if (*rest)
        parse->statement->name = keep(parse, text_fold(rest), keyword.offset).text;
    return true;
}

/* SET TIME ZONE name is SET TIMEZONE=name. Takes over `rest`. */
static char *respell_time_zone(char *rest)
{
    g_autofree char *given = rest;
    g_autoptr(GRegex) words = g_regex_new("^time\\s+zone\\b\\s*=?", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (!g_regex_match(words, given, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &end))
        return g_steal_pointer(&given);
    return g_strconcat("timezone", given[end] ? "=" : "", given + end, NULL);
}

bool parse_set(Parse *parse, Token keyword)
{
    g_autofree char *rest = respell_time_zone(rest_after(keyword));
    if (!*rest)
        return true;
    g_auto(GStrv) parts = g_strsplit(rest, "=", 2);
    if (!*g_strstrip(parts[0]))
        return error_set_at(&parse->error, ERR_SYNTAX, parse->source,
                            keyword.offset + keyword.length, "syntax error: expected name=value");
    parse->statement->name = keep_folded(parse, parts[0], keyword.offset).text;
    if (parts[1])
        parse->statement->value = keep(parse, g_strdup(g_strstrip(parts[1])), 0).text;
    return parse->statement->name != NULL;
}

bool parse_unsupported(Parse *parse, Token token, const char *what)
{
    return error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, token.offset,
                        "%s are not supported", what);
}
