#include "base/credentials.h"

#include <stdint.h>
#include <string.h>

#include "base/pace.h"
#include "base/text.h"

#define ECHO_BYTES sizeof(uint32_t)
#define LONG_TEXT_BYTES 65536
/* IDENTIFIED WITH plugin BY has the most words before its password. */
#define WORDS_BEFORE_PASSWORD 3

typedef struct {
    const char *start, *end;
} Span;

typedef struct {
    Span text;
    /* Such a text may run, so what looks like a secret in a string or comment ends with that. */
    bool is_balanced;
    Span aside; /* the last string or comment */
    const char *calls_end;
    GArray *spans;
    const char *lists_end;
    Span string; /* the last one that is closed, until a secret name has looked back at it */
} Search;

static bool is_quote(char c)
{
    return c == '\'' || c == '"' || c == '`';
}

static bool is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '.';
}

static bool is_at(const char *at, const char *end, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(end - at) >= length && g_ascii_strncasecmp(at, word, length) == 0;
}

static bool ends_with(Span name, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(name.end - name.start) >= length && is_at(name.end - length, name.end, word);
}

static bool is_word(Span name, const char *word)
{
    return (size_t)(name.end - name.start) == strlen(word) && ends_with(name, word);
}

static bool contains(Span name, const char *word)
{
    while (name.start < name.end && !is_at(name.start, name.end, word))
        name.start++;
    return name.start < name.end;
}

static bool any(bool (*test)(Span, const char *), Span name, const char *const *words)
{
    while (*words && !test(name, *words))
        words++;
    return *words != NULL;
}

#define ANY(test, name, ...) any(test, name, (const char *const[]){__VA_ARGS__, NULL})

/* Past the closing quote, or NULL if there is none. */
static const char *string_end(const char *quote, const char *end)
{
    for (const char *at = quote + 1; at < end; at++) {
        if (*at == *quote)
            return at + 1;
        at += *at == '\\' && *quote != '`';
    }
    return NULL;
}

/* `at` itself if no comment starts there, and NULL for one that is not closed. */
static const char *comment_end(const char *at, const char *end, bool starts_line)
{
    if (*at == '/' && is_at(at, end, "/*")) {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : NULL;
    }
    if ((*at == '-' && is_at(at, end, "--")) || (*at == '#' && starts_line))
        while (at < end && *at != '\n' && *at != '\r')
            at++;
    return at;
}

/* The same for a string or a comment. */
static const char *aside_end(const char *at, Span text)
{
    if (is_quote(*at))
        return string_end(at, text.end);
    const char *line = at;
    while (*at == '#' && line > text.start && (line[-1] == ' ' || line[-1] == '\t'))
        line--;
    return comment_end(at, text.end, line == text.start || line[-1] == '\n');
}

static bool is_balanced(Span text)
{
    for (const char *at = text.start, *next = NULL; at < text.end; at = MAX(next, at + 1))
        if (!(next = aside_end(at, text)))
            return false;
    return true;
}

/* Backslashes are those of a string within a string, and the other bytes of a no-break space. */
static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        const char *next = comment_end(at, end, false);
        if (next == at && !g_ascii_isspace(*at) && !strchr("\\\xC2\xA0\xEF\xBB\xBF", *at))
            break;
        at = next ? MAX(next, at + 1) : end;
    }
    return at;
}

/* The names of settings have dashes, but two of them start a comment. */
static Span name_at(const char *at, const char *end)
{
    Span name = {at, at};
    while (name.end < end &&
           (is_in_name(*name.end) || (*name.end == '-' && g_ascii_isalpha(name.end[1]))))
        name.end++;
    return name;
}

static const char *hide(Search *search, const char *start, const char *end)
{
    if (start < end)
        g_array_append_val(search->spans, ((Span){start, end}));
    return end;
}

/* Strings that follow each other are one value. */
static const char *hide_value(Search *search, const char *at, const char *end)
{
    const char *past = at;
    if (at < end && !is_quote(*at)) {
        while (past < end && !g_ascii_isspace(*past) && !strchr("&;", *past))
            past++;
        return hide(search, at, past);
    }
    for (const char *next = at; next < end && is_quote(*next); next = skip_blanks(past, end))
        if (!(past = string_end(next, end)))
            return hide(search, at + 1, end);
    /* What clings to the closing quote was meant to be inside it. */
    if (past < end && g_ascii_isalnum(*past) && !search->is_balanced)
        return hide(search, at + 1, end);
    return past > at ? hide(search, at + 1, past - 1) : at;
}

static bool is_secret_name(Span name)
{
    if (ANY(ends_with, name, "key", "keys", "keyid", "key_id", "key-id", "key.list"))
        return ANY(contains, name, "secret", "access", "encryption", "private", "api", "account.",
                   "accountkey", ".sse.");
    return ANY(ends_with, name, "password", "passwd", "pwd", "passphrase", "secret", "credential",
               "credentials", ".token", "_token", "-token", "jaas.config") ||
           (name.end - name.start > 20 && contains(name, "azure.account.key."));
}

static bool is_secret_parameter(const Search *search, Span name)
{
    return name.start > search->text.start && strchr("?&;", name.start[-1]) && *name.end == '=' &&
           (ANY(is_word, name, "sig", "key") || ANY(ends_with, name, "signature", "token"));
}

/* Past the bracket that closes the call which `at` is in. */
static const char *call_end(const char *at, Span text)
{
    for (int depth = 1; at < text.end;) {
        const char *next = aside_end(at, text);
        depth += (*at == '(') - (*at == ')');
        if (!next || !depth)
            return next ? at : text.end;
        at = MAX(next, at + 1);
    }
    return text.end;
}

static bool starts_string(char c)
{
    return c == '\'' || c == '"';
}

/* Only the strings of a list or a call, so that a subquery still shows what it reads. */
static void hide_strings_within(Search *search, const char *bracket)
{
    if (bracket < search->lists_end)
        return;
    search->lists_end = call_end(bracket + 1, search->text);
    for (const char *at = bracket, *next = NULL; at < search->lists_end; at = MAX(next, at + 1)) {
        next = aside_end(at, search->text);
        if (starts_string(*at))
            hide(search, at + 1, next - 1);
    }
}

static const char *skip_sign(const char *at, const char *end)
{
    while (at < end && strchr("=<>!", *at))
        at++;
    return skip_blanks(at, end);
}

/* Of a column in a balanced text: 'a' = name, name LIKE 'a', name IN ('a') and name = f('a'). */
static void hide_comparison(Search *search, Span column)
{
    const char *end = search->text.end;
    Span string = search->string;
    search->string = (Span){0};
    const char *sign = string.end ? skip_blanks(string.end, end) : column.start;
    if (sign < column.start && skip_sign(sign, end) == column.start)
        hide(search, string.start + 1, string.end - 1);

    sign = skip_blanks(column.end + (*column.end == ')'), end);
    const char *at = skip_sign(sign, end);
    Span word = name_at(at, end);
    if (at == sign) {
        if (is_word(word, "not"))
            word = name_at(skip_blanks(word.end, end), end);
        if (!ANY(is_word, word, "in", "like", "ilike", "rlike", "regexp"))
            return;
    }
    at = skip_blanks(word.end, end);
    if (*at == '(')
        hide_strings_within(search, at);
    else if (starts_string(*at))
        hide_value(search, at, end);
}

/* `name = value`, as a property, a comparison, a part of a URL or a member of an object. */
static const char *hide_assignment(Search *search, Span name, const char *end)
{
    const char *at = name.end + (*name.end == '\\');
    bool is_quoted = is_quote(*at) && name.start > search->text.start && name.start[-1] == *at;
    if (is_quoted && at == end && at + 1 == search->aside.end)
        end = search->text.end;
    at = skip_blanks(is_quoted ? MIN(at + 1, end) : name.end, end);
    const char *sign = at;
    if (at < end && is_quote(*at) && at[1] == '=' && !search->is_balanced)
        sign = ++at;
    while (at < end && (strchr("=<>!", *at) || (is_quoted && strchr(":,", *at))))
        at++;
    const char *dot = memchr(name.start, '.', (size_t)(name.end - name.start));
    bool is_setting = dot && memchr(dot + 1, '.', (size_t)(name.end - dot - 1));
    bool takes_bare = at > sign && *sign == '=' &&
                      (sign == name.end || is_setting || (is_quoted && name.start[-1] != '`'));
    at = skip_blanks(at, end);
    return at < end && (is_quote(*at) || takes_bare) ? hide_value(search, at, end) : at;
}

static const char *hide_identification(Search *search, const char *at, const char *end)
{
    for (int i = 0; i < WORDS_BEFORE_PASSWORD; i++) {
        Span word = name_at(skip_blanks(at, end), end);
        at = word.end;
        if (!ANY(is_word, word, "by", "as", "using"))
            continue;
        word = name_at(skip_blanks(at, end), end);
        return hide_value(search,
                          is_word(word, "password") ? skip_blanks(word.end, end) : word.start, end);
    }
    return at;
}

/* A key may have slashes, so only a port shows that a colon starts no password. */
static void hide_user_info(Search *search, Span scheme, const char *end)
{
    const char *start = scheme.end + strlen("://");
    const char *sign = NULL;
    for (const char *at = start; at < end && !g_ascii_isspace(*at) && !is_at(at, end, "://") &&
                                 (search->is_balanced || !is_quote(*at));
         at++)
        if (*at == '@')
            sign = at;
    if (!sign)
        return;
    const char *stop = start + strcspn(start, ":/@");
    bool has_port = *stop == ':' && g_ascii_isdigit(stop[1]) &&
                    strchr("/;", stop[1 + strspn(stop + 1, "0123456789")]);
    if (*stop == ':' ? !has_port : *stop == '@' && is_at(scheme.start, end, "http"))
        hide(search, start, sign);
}

static bool is_cipher(Span name)
{
    return ANY(ends_with, name, "aes_encrypt", "aes_decrypt");
}

/* Hides all but the first argument, also of the calls within that one. */
static void hide_cipher_keys(Search *search, const char *at, const char *end)
{
    g_autoptr(GByteArray) brackets = g_byte_array_new(); /* whether each is a cipher's */
    Span text = {search->text.start, end};
    guint8 follows_cipher = true;
    at = skip_blanks(at + (*at == '`'), end);
    while (at < end && (brackets->len || *at == '(')) {
        Span name = name_at(at + (*at == '`'), end);
        const char *next = is_in_name(*at) ? name.end : aside_end(at, text);
        if (*at == '(') {
            g_byte_array_append(brackets, &follows_cipher, 1);
        } else if (*at == ')') {
            g_byte_array_set_size(brackets, brackets->len - 1);
        } else if (*at == ',' && brackets->data[brackets->len - 1]) {
            const char *key = skip_blanks(at + 1, end);
            next = hide(search, key, search->is_balanced ? call_end(key, text) : end);
        }
        /* With a quote missing, nothing tells where the first argument ends. */
        if (!next || (is_quote(*at) && !search->is_balanced))
            next = hide(search, at, end);
        follows_cipher = is_cipher(name);
        at = brackets->len ? skip_blanks(MAX(next, at + 1), end) : at + 1;
        if (!brackets->len)
            break;
    }
    search->calls_end = at;
}

/* Gives where the search goes on. */
static const char *look_at_name(Search *search, Span name, const char *end)
{
    bool is_bare = name.start >= search->aside.end;
    if (search->is_balanced && (is_bare || (*search->aside.start == '`' && *name.end == '`')) &&
        is_secret_name(name))
        hide_comparison(search, is_bare ? name : search->aside);
    if (*name.end == ':' && is_at(name.end, end, "://"))
        hide_user_info(search, name, end);
    else if (is_cipher(name) && name.start >= search->calls_end)
        hide_cipher_keys(search, name.end, *name.end == '`' ? search->text.end : end);
    else if (is_word(name, "identified"))
        return hide_identification(search, name.end, end);
    else if (is_secret_name(name) || is_secret_parameter(search, name))
        return hide_assignment(search, name, end);
    return name.end;
}

static const char *inner_end(Span aside)
{
    return aside.end - (*aside.start == '/' ? strlen("*/") : is_quote(*aside.start));
}

static void search_names(Search *search)
{
    Span text = search->text;
    const char *resume = text.start;
    for (const char *at = text.start; at < text.end;) {
        if (search->is_balanced && at >= search->aside.end && !is_in_name(*at))
            search->aside = (Span){at, aside_end(at, text)};
        if (at == search->aside.start && at < search->aside.end && starts_string(*at))
            search->string = search->aside;
        const char *end = at < search->aside.end ? MAX(inner_end(search->aside), at) : text.end;
        Span name = name_at(at, end);
        if (name.end > at && at >= resume)
            resume = look_at_name(search, name, end);
        at = MAX(name.end, at + 1);
        if (text.end - text.start > LONG_TEXT_BYTES)
            pace_point();
    }
}

static Span first_word(Span text)
{
    Span word = name_at(skip_blanks(text.start, text.end), text.end);
    return is_word(word, "explain") ? name_at(skip_blanks(word.end, text.end), text.end) : word;
}

static bool is_scrub(Span word)
{
    char copy[sizeof "scrub" + 1] = {0};
    size_t length = (size_t)(word.end - word.start);
    return length < sizeof copy && text_distance(memcpy(copy, word.start, length), "scrub") <= 1;
}

bool credentials_is_scrub(const char *text)
{
    return is_scrub(first_word((Span){text, text + strlen(text)}));
}

/* These take values with no quotes, or are given them by mistake. */
static void search_statement(Search *search)
{
    const char *end = search->text.end;
    Span word = first_word(search->text);
    if (is_scrub(word))
        hide(search, word.end + (*word.end == ' '), end);
    if (!is_word(word, "set"))
        return;
    Span name = name_at(skip_blanks(word.end, end), end);
    if (*name.end == ':' && !is_secret_name(name))
        name = name_at(name.end + 1, end);
    if (is_secret_name(name))
        hide(search, name.end + (*name.end == '=' || *name.end == ' '), end);
}

static int compare_spans(const void *a, const void *b)
{
    const char *first = ((const Span *)a)->start;
    const char *second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

char *credentials_hide(const char *text, GString *found)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span));
    Span whole = {text, text + strlen(text)};
    Search search = {whole, is_balanced(whole), {text, text}, text, spans, .lists_end = text};
    search_statement(&search);
    if (!spans->len)
        search_names(&search);
    g_array_sort(spans, compare_spans);
    GString *shown = g_string_new(NULL);
    const char *at = text;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        if (span.end <= at)
            continue;
        if (span.start >= at)
            g_string_append(g_string_append_len(shown, at, span.start - at), CREDENTIALS_MASK);
        /* The quotes around it make the shortest one long enough to be found again. */
        const char *start = MAX(span.start, at) - 1;
        if (found)
            g_string_append_len(found, start, MIN(span.end + 1, whole.end) - start);
        at = span.end;
    }
    return g_string_free(g_string_append(shown, at), false);
}

static void *echo_at(const char *at)
{
    uint32_t echo = 0;
    for (size_t i = 0; i < ECHO_BYTES; i++)
        echo = echo << 8 | (guchar)g_ascii_tolower(at[i]);
    return GUINT_TO_POINTER(echo);
}

char *credentials_hide_echoes(const char *message, const char *found)
{
    g_autoptr(GHashTable) echoes = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, length = strlen(found); i + ECHO_BYTES <= length; i++)
        g_hash_table_add(echoes, echo_at(found + i));
    size_t length = strlen(message);
    g_autofree char *is_echo = g_malloc0(length + 1);
    for (size_t i = 0; i + ECHO_BYTES <= length; i++)
        if (g_hash_table_contains(echoes, echo_at(message + i)))
            memset(is_echo + i, true, ECHO_BYTES);
    GString *shown = g_string_new(NULL);
    for (size_t i = 0, size = 0; i < length; i += size) {
        size = strcspn(message + i, " \n");
        if (memchr(is_echo + i, true, size))
            g_string_append(shown, CREDENTIALS_MASK);
        else
            g_string_append_len(shown, message + i, (gssize)(size = MAX(size, 1)));
    }
    return g_string_free(shown, false);
}
