#include "sql/normalize.h"

#include <stdlib.h>
#include <string.h>

#include "base/pace.h"
#include "base/text.h"
#include "sql/token.h"

/* Past these, a text is only less condensed. They keep the time and the memory linear. */
#define MAX_DEPTH 128
#define MAX_SPANS 256
#define MAX_QUALIFIED 1024

#define MAX_ORDINAL_DIGITS 4
#define DIGITS "0123456789"
#define HASHED_AT_ONCE 65536

/* What a token does to the reading of those after it. */
typedef enum {
    ROLE_NAME,
    ROLE_VALUE, /* a literal, or a closing bracket */
    ROLE_DOT,
    ROLE_OPENER,
    ROLE_COMMA,
    ROLE_OPERATOR,
    /* The rest are keywords. */
    ROLE_AS,
    ROLE_BY,
    ROLE_CLAUSE,
    ROLE_DISTINCT,
    ROLE_FROM,
    ROLE_IN,
    ROLE_IS,
    ROLE_JOIN,
    ROLE_NOT,
    ROLE_SELECT,
    ROLE_TARGET, /* a table's name follows */
    ROLE_TRUTH,
    ROLE_VALUES,
    ROLE_WITH,
    /* These can be names as well. */
    ROLE_GROUPING,
    ROLE_SIZED_TYPE,
    ROLE_TIME_TYPE,
} Role;

typedef struct {
    const char *word;
    Role role;
} Keyword;

/* Sorted. */
/* clang-format off */
static const Keyword keywords[] = {
    {"all", ROLE_OPERATOR}, {"and", ROLE_OPERATOR}, {"as", ROLE_AS}, {"between", ROLE_OPERATOR},
    {"by", ROLE_BY}, {"case", ROLE_OPERATOR}, {"char", ROLE_SIZED_TYPE}, {"cube", ROLE_GROUPING},
    {"date", ROLE_TIME_TYPE}, {"dec", ROLE_SIZED_TYPE}, {"decimal", ROLE_SIZED_TYPE},
    {"delete", ROLE_TARGET}, {"distinct", ROLE_DISTINCT}, {"div", ROLE_OPERATOR},
    {"else", ROLE_OPERATOR}, {"except", ROLE_CLAUSE}, {"exists", ROLE_OPERATOR},
    {"false", ROLE_TRUTH}, {"for", ROLE_OPERATOR}, {"from", ROLE_FROM}, {"having", ROLE_CLAUSE},
    {"in", ROLE_IN}, {"insert", ROLE_CLAUSE}, {"intersect", ROLE_CLAUSE},
    {"interval", ROLE_OPERATOR}, {"into", ROLE_TARGET}, {"is", ROLE_IS}, {"join", ROLE_JOIN},
    {"lateral", ROLE_CLAUSE}, {"like", ROLE_OPERATOR}, {"limit", ROLE_CLAUSE}, {"not", ROLE_NOT},
    {"null", ROLE_TRUTH}, {"numeric", ROLE_SIZED_TYPE}, {"of", ROLE_OPERATOR},
    {"on", ROLE_OPERATOR}, {"or", ROLE_OPERATOR}, {"over", ROLE_OPERATOR},
    {"overwrite", ROLE_TARGET}, {"rollup", ROLE_GROUPING}, {"select", ROLE_SELECT},
    {"set", ROLE_CLAUSE}, {"sets", ROLE_GROUPING}, {"table", ROLE_TARGET}, {"then", ROLE_OPERATOR},
    {"timestamp", ROLE_TIME_TYPE}, {"timestamplocaltz", ROLE_TIME_TYPE}, {"true", ROLE_TRUTH},
    {"union", ROLE_CLAUSE}, {"update", ROLE_TARGET}, {"using", ROLE_TARGET},
    {"values", ROLE_VALUES}, {"varchar", ROLE_SIZED_TYPE}, {"when", ROLE_OPERATOR},
    {"where", ROLE_CLAUSE}, {"window", ROLE_CLAUSE}, {"with", ROLE_WITH},
};
/* clang-format on */

/* What the commas separate. */
typedef enum {
    ITEMS_OTHER,
    ITEMS_TABLES,
    ITEMS_CTES,
    ITEMS_KEYS,  /* of GROUP BY or ORDER BY, where a bare number is a column's place */
    ITEMS_SIZES, /* of a type */
    ITEMS_SET,   /* of IN, where one that repeats is dropped */
    ITEMS_ROWS,  /* of VALUES, likewise */
} Items;

/* A part of the output. */
typedef struct {
    size_t start;
    size_t length;
} Span;

/* The inside of a pair of brackets, or the whole text. */
typedef struct {
    Items items;
    bool is_query; /* and so its FROM is not that of EXTRACT or TRIM */
    bool expects_table;
    size_t item_start;
    guint first_item;
    guint first_cte;
    Span cte;     /* the one that is being defined, and is not yet in scope */
    bool is_body; /* of the outer level's */
} Level;

typedef struct {
    Lexer *lexer;
    Token next;
    GString *out;
    const char *database; /* as it is written before a table's name, or NULL if it is not */
    guint qualified;
    Role last;
    bool is_test; /* after IS or IS NOT */
    Level levels[MAX_DEPTH];
    Level *level;
    size_t excess_depth;
    GArray *items; /* of Span: the distinct ones of each open list */
    GArray *ctes;  /* of Span: the names in scope */
} Normalizer;

static Token take(Normalizer *self)
{
    Token token = self->next;
    if (token.kind != TOKEN_END)
        self->next = lexer_next(self->lexer);
    return token;
}

static bool is_any(Token token, const char *const *words)
{
    while (*words && !token_is(token, *words))
        words++;
    return *words != NULL;
}

#define IS_ANY(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

static bool touches(Token token, Token next)
{
    return token.offset + token.length == next.offset;
}

static int compare_keyword(const void *key, const void *element)
{
    const Token *token = key;
    const char *word = ((const Keyword *)element)->word;
    int order = g_ascii_strncasecmp(token->text, word, token->length);
    return order ? order : -(word[token->length] != '\0');
}

static Role role_of(Token token)
{
    const Keyword *keyword =
        token.kind == TOKEN_WORD
            ? bsearch(&token, keywords, G_N_ELEMENTS(keywords), sizeof(Keyword), compare_keyword)
            : NULL;
    return keyword ? keyword->role : ROLE_NAME;
}

static bool is_name(Role role)
{
    return role == ROLE_NAME || role >= ROLE_GROUPING;
}

/* The lexer takes 10L, 1e3BD and 0xFF for words. */
static bool is_number(Token token)
{
    if (token.kind != TOKEN_WORD || !g_ascii_isdigit(*token.text))
        return token.kind == TOKEN_NUMBER;
    const char *end = token.text + token.length;
    const char *at = token.text + strspn(token.text, DIGITS);
    if (*token.text == '0' && g_ascii_tolower(token.text[1]) == 'x')
        return token.text + 2 + strspn(token.text + 2, DIGITS "abcdefABCDEF") == end;
    if (g_ascii_tolower(*at) == 'e' && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, DIGITS);
    Token suffix = {TOKEN_WORD, at, (size_t)(end - at), 0};
    return IS_ANY(suffix, "", "y", "s", "l", "f", "d", "bd");
}

static void put(Normalizer *self, Role role, bool is_joined, const char *text, size_t length)
{
    if (self->out->len && !is_joined && self->last != ROLE_DOT && self->last != ROLE_OPENER)
        g_string_append_c(self->out, ' ');
    g_string_append_len(self->out, text, (gssize)length);
    self->is_test = role == ROLE_IS || (role == ROLE_NOT && self->is_test);
    self->last = role;
}

/* It lowers each character by itself, as g_utf8_strdown asks the locale. */
static Span put_lowered(Normalizer *self, Role role, Token token)
{
    put(self, role, false, "", 0);
    size_t start = self->out->len;
    for (const char *at = token.text; at < token.text + token.length; at = g_utf8_next_char(at)) {
        if (*at & 0x80)
            g_string_append_unichar(self->out, g_unichar_tolower(g_utf8_get_char(at)));
        else
            g_string_append_c(self->out, g_ascii_tolower(*at));
    }
    return (Span){start, self->out->len - start};
}

static bool is_among(const Normalizer *self, Span span, const GArray *spans, guint first)
{
    const char *text = self->out->str;
    for (guint i = first; i < spans->len; i++) {
        Span other = g_array_index(spans, Span, i);
        if (other.length == span.length &&
            memcmp(text + other.start, text + span.start, span.length) == 0)
            return true;
    }
    return false;
}

static void remember(GArray *spans, Span span)
{
    if (spans->len < MAX_SPANS)
        g_array_append_val(spans, span);
}

/* Drops the item that has just ended, with its comma, if its list has had the like. */
static void end_item(Normalizer *self)
{
    const Level *level = self->level;
    if (level->items != ITEMS_SET && level->items != ITEMS_ROWS)
        return;
    size_t start = level->item_start + (self->out->str[level->item_start] == ' ');
    Span item = {start, self->out->len - start};
    if (is_among(self, item, self->items, level->first_item))
        g_string_truncate(self->out, level->item_start - 1);
    else
        remember(self->items, item);
}

static void begin_items(Normalizer *self, Items items)
{
    g_array_set_size(self->items, self->level->first_item);
    self->level->items = items;
    self->level->item_start = self->out->len;
}

static bool starts_item(const Normalizer *self)
{
    return self->level->item_start == self->out->len;
}

static Items items_within(const Normalizer *self)
{
    const Level *outer = self->level;
    if (self->last == ROLE_IN)
        return ITEMS_SET;
    if (self->last == ROLE_SIZED_TYPE)
        return ITEMS_SIZES;
    if (outer->expects_table)
        return ITEMS_TABLES;
    if (outer->items == ITEMS_KEYS && (starts_item(self) || self->last == ROLE_GROUPING))
        return ITEMS_KEYS;
    /* Impala's VALUES ((1, 2), (3, 4)). */
    return self->last == ROLE_VALUES && token_is(self->next, "(") ? ITEMS_ROWS : ITEMS_OTHER;
}

static void open_bracket(Normalizer *self, Token token)
{
    /* A square one may hold a hint before a table's name. */
    bool is_round = *token.text == '(';
    Level inner = {.items = is_round ? items_within(self) : ITEMS_OTHER,
                   .first_item = self->items->len,
                   .first_cte = self->ctes->len,
                   .is_body = self->level->items == ITEMS_CTES && self->last == ROLE_AS};
    inner.expects_table = inner.items == ITEMS_TABLES;
    self->level->expects_table &= !is_round;
    put(self, ROLE_OPENER, is_name(self->last), token.text, 1);
    inner.item_start = self->out->len;
    if (self->level == &self->levels[MAX_DEPTH - 1])
        self->excess_depth++;
    else
        *++self->level = inner;
}

static void close_bracket(Normalizer *self, Token token)
{
    if (self->excess_depth) {
        self->excess_depth--;
    } else if (self->level > self->levels) {
        end_item(self);
        const Level *inner = self->level--;
        g_array_set_size(self->items, inner->first_item);
        g_array_set_size(self->ctes, inner->first_cte);
        if (inner->is_body)
            remember(self->ctes, self->level->cte);
    }
    put(self, ROLE_VALUE, true, token.text, 1);
    if (self->level->items == ITEMS_ROWS && self->next.kind != TOKEN_SYMBOL) {
        end_item(self);
        begin_items(self, ITEMS_OTHER);
    }
}

static void read_comma(Normalizer *self)
{
    end_item(self);
    put(self, ROLE_COMMA, true, ",", 1);
    self->level->item_start = self->out->len;
    self->level->expects_table = self->level->items == ITEMS_TABLES;
}

/* Strings that follow each other are one. */
static void put_literal(Normalizer *self)
{
    while (self->next.kind == TOKEN_STRING)
        take(self);
    put(self, ROLE_VALUE, false, "?", 1);
}

/* Whether it says which column or type, and is no value. */
static bool is_structural(const Normalizer *self, Token number)
{
    if (number.length > MAX_ORDINAL_DIGITS || strspn(number.text, DIGITS) != number.length)
        return false;
    Role next = role_of(self->next);
    bool stands_alone = self->next.kind == TOKEN_SYMBOL
                            ? IS_ANY(self->next, ",", ")", ";")
                            : next != ROLE_OPERATOR && next != ROLE_IN && next != ROLE_NOT;
    return starts_item(self) && stands_alone &&
           (self->level->items == ITEMS_KEYS || self->level->items == ITEMS_SIZES);
}

/* From its first token, which may be a sign or a point. A point may also end it. */
static void put_number(Normalizer *self, Token token)
{
    while (token.kind == TOKEN_SYMBOL && (is_number(self->next) || token_is(self->next, ".")))
        token = take(self);
    if (token_is(self->next, ".") && touches(token, self->next))
        take(self);
    put(self, ROLE_VALUE, false, "?", 1);
}

static bool follows_operand(const Normalizer *self)
{
    return is_name(self->last) || self->last == ROLE_VALUE || self->last == ROLE_TRUTH;
}

/* Several signs are one, as -${x} may give two. */
static Token merge_signs(Normalizer *self, Token sign)
{
    while (IS_ANY(sign, "+", "-") && IS_ANY(self->next, "+", "-"))
        sign.text = *take(self).text == *sign.text ? "+" : "-";
    return sign;
}

static void read_symbol(Normalizer *self, Token token)
{
    bool is_prefix = !follows_operand(self) && strchr("+-.", *token.text);
    if (is_prefix)
        token = merge_signs(self, token);
    if (is_prefix && (is_number(self->next) || token_is(self->next, "."))) {
        put_number(self, token);
    } else if (strchr("([", *token.text)) {
        open_bracket(self, token);
    } else if (strchr(")]", *token.text)) {
        close_bracket(self, token);
    } else if (*token.text == ',') {
        read_comma(self);
    } else if (*token.text == '.') {
        put(self, ROLE_DOT, true, ".", 1);
    } else if (token_is(token, "!=")) {
        put(self, ROLE_OPERATOR, false, "<>", 2);
    } else if (*token.text != ';') {
        put(self, ROLE_OPERATOR, false, token.text, token_is(token, "==") ? 1 : token.length);
    }
}

static bool opens_tables(const Normalizer *self)
{
    return self->last != ROLE_DISTINCT && (self->level->is_query || starts_item(self));
}

static void read_keyword(Normalizer *self, Token token, Role role)
{
    Level *level = self->level;
    if (role == ROLE_FROM && !opens_tables(self))
        role = ROLE_OPERATOR;
    put_lowered(self, role, token);
    level->expects_table = role == ROLE_FROM || role == ROLE_JOIN;
    level->is_query |= role == ROLE_SELECT || role == ROLE_WITH;
    if (level->expects_table)
        begin_items(self, ITEMS_TABLES);
    else if (role == ROLE_TARGET)
        level->expects_table = !IS_ANY(self->next, "(", "local", "directory");
    else if (role == ROLE_BY)
        begin_items(self, ITEMS_KEYS);
    else if (role == ROLE_VALUES)
        begin_items(self, ITEMS_ROWS);
    else if (role == ROLE_WITH && !token_is(self->next, "ordinality"))
        begin_items(self, ITEMS_CTES);
    else if (role == ROLE_SELECT || (role == ROLE_CLAUSE && !token_is(self->next, "(")))
        begin_items(self, ITEMS_OTHER);
}

/* INTERVAL 2 DAYS is INTERVAL 1 DAY. */
static bool is_plural_unit(const Normalizer *self, Token word)
{
    return self->last == ROLE_VALUE && self->out->str[self->out->len - 1] == '?' &&
           IS_ANY(word, "years", "months", "weeks", "days", "hours", "minutes", "seconds");
}

static void read_name(Normalizer *self, Token token, Role role)
{
    Level *level = self->level;
    bool names_cte = level->items == ITEMS_CTES && starts_item(self);
    bool is_call = self->last != ROLE_TARGET && token_is(self->next, "(");
    token.length -= is_plural_unit(self, token);
    Span name = put_lowered(self, role, token);
    if (names_cte)
        level->cte = name;
    if (level->expects_table && self->database && !is_call && !token_is(self->next, ".") &&
        !is_among(self, name, self->ctes, 0) && self->qualified++ < MAX_QUALIFIED)
        g_string_insert(self->out, (gssize)name.start, self->database);
    level->expects_table = false;
}

/* As in DATE '2020-01-01', X'FF' and _UTF8 'text'. */
static bool introduces_string(const Normalizer *self, Token word, Role role)
{
    return self->next.kind == TOKEN_STRING && (role == ROLE_TIME_TYPE || *word.text == '_' ||
                                               (word.length == 1 && touches(word, self->next)));
}

static void read_word(Normalizer *self, Token word)
{
    Role role = self->last == ROLE_DOT ? ROLE_NAME : role_of(word);
    bool is_tested = self->is_test || (self->last == ROLE_NOT && token_is(word, "null"));
    if (introduces_string(self, word, role))
        put_literal(self);
    else if (role == ROLE_TRUTH && !is_tested)
        put(self, ROLE_VALUE, false, "?", 1);
    else if (is_name(role))
        read_name(self, word, role);
    else
        read_keyword(self, word, role);
}

/* Backticks stay only on a name that would be something else without them. */
static Token unquoted(Token name, bool is_member)
{
    Token bare = {TOKEN_WORD, name.text + 1, name.length - 2, name.offset + 1};
    for (size_t i = 0; i < bare.length; i++)
        if (!g_ascii_isalnum(bare.text[i]) && bare.text[i] != '_')
            return name;
    return bare.length && !is_number(bare) && (is_member || is_name(role_of(bare))) ? bare : name;
}

static void read_token(Normalizer *self)
{
    Token token = take(self);
    if (token.kind == TOKEN_QUOTED_NAME) {
        token = unquoted(token, self->last == ROLE_DOT);
        read_name(self, token, self->last == ROLE_DOT ? ROLE_NAME : role_of(token));
    } else if (token.kind == TOKEN_NUMBER && is_structural(self, token)) {
        put(self, ROLE_VALUE, false, token.text, token.length);
    } else if (is_number(token)) {
        put_number(self, token);
    } else if (token.kind == TOKEN_WORD) {
        read_word(self, token);
    } else if (token.kind == TOKEN_SYMBOL) {
        read_symbol(self, token);
    } else {
        put_literal(self);
    }
}

static char *spell_database(const char *database)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    text_append_quoted(quoted, database, '`');
    Token name = unquoted((Token){TOKEN_QUOTED_NAME, quoted->str, quoted->len, 0}, false);
    return g_strndup(name.text, name.length);
}

char *normalize_text(const char *text, const char *database)
{
    g_autofree char *name = spell_database(database);
    g_autofree char *prefix = g_strconcat(name, ".", NULL);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) ctes = g_array_new(FALSE, FALSE, sizeof(Span));
    Normalizer self = {.lexer = lexer_new(text),
                       .out = g_string_new(NULL),
                       .last = ROLE_OPERATOR,
                       .levels[0].is_query = true,
                       .items = items,
                       .ctes = ctes};
    self.level = self.levels;
    self.next = lexer_next(self.lexer);
    /* In any other statement a table's name may stand anywhere. */
    if (IS_ANY(self.next, "select", "with", "from", "values", "(", "insert", "update", "delete",
               "merge"))
        self.database = prefix;
    else
        g_string_printf(self.out, "use %s;", name);
    while (self.next.kind != TOKEN_END)
        read_token(&self);
    end_item(&self);
    lexer_free(self.lexer);
    return g_string_free(self.out, FALSE);
}

/* The first bytes of its SHA-256, so that nobody can aim a query at another's fingerprint. */
Fingerprint normalize_fingerprint(const char *normalized)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    size_t length = strlen(normalized);
    for (size_t done = 0; done < length; done += HASHED_AT_ONCE) {
        pace_point();
        g_checksum_update(checksum, (const guchar *)normalized + done,
                          (gssize)MIN(length - done, HASHED_AT_ONCE));
    }
    g_autofree char *digits = g_strndup(g_checksum_get_string(checksum), FINGERPRINT_DIGITS);
    return MAX(g_ascii_strtoull(digits, NULL, 16), 1);
}
