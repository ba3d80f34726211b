#include "sql/remote.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/token.h"

#define MAX_NAME_PARTS 3

static void append_blanks(GString *out, const char *from, const char *to)
{
    for (; from < to; from = g_utf8_next_char(from))
        g_string_append_c(out, *from == '\n' ? '\n' : ' ');
}

/* In U&'\00e9' the backslashes are Trino's to read. */
static bool is_unicode_string(const Token *token, guint index)
{
    return index >= 2 && *token->text == '\'' && token_is(token[-2], "U") &&
           token_is(token[-1], "&") && token[-2].offset + strlen("U&") == token->offset &&
           !memchr(token->text + 1, '\'', token->length - 2);
}

static bool append_string(GString *out, Token token, const char *query, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    token_append_string(token, value);
    if (strlen(value->str) < value->len)
        return error_set_at(error, ERR_UNSUPPORTED, query, token.offset,
                            "a string for the cluster cannot hold a NUL character; use chr(0)");
    text_append_quoted(out, value->str, '\'');
    return true;
}

char *remote_respell(const char *query, GError **error)
{
    g_autoptr(GArray) tokens = tokens_read(query);
    g_autoptr(GString) out = g_string_new(NULL);
    const char *done = query + text_mark_length(query);
    for (guint i = 0; i + 1 < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        if (token_is(*token, ";") && token[1].kind == TOKEN_END)
            break;
        append_blanks(out, done, token->text);
        done = token->text + token->length;
        if (token->kind == TOKEN_UNTERMINATED) {
            token_check(*token, query, error);
            return NULL;
        }
        if (token->kind == TOKEN_QUOTED_NAME) {
            g_autofree char *name = token_name(*token);
            text_append_quoted(out, name, '"');
        } else if (token->kind != TOKEN_STRING || is_unicode_string(token, i)) {
            g_string_append_len(out, token->text, (gssize)token->length);
        } else if (!append_string(out, *token, query, error)) {
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), FALSE);
}

typedef enum { CLAUSE_START, CLAUSE_NONE, CLAUSE_WITH, CLAUSE_SELECT, CLAUSE_FROM } Clause;

/* What lies within one pair of brackets. */
typedef struct {
    Clause clause;
    bool expects_name; /* of a table, or of a WITH entry */
    bool recursive;
    char *entry;         /* the WITH entry that is being defined, and so is not yet in scope */
    GHashTable *entries; /* those in scope from here inwards, or NULL */
} Level;

typedef struct {
    GArray *levels;
    GHashTable *scope; /* the name of a WITH entry -> how many open levels define it */
    GArray *tables;
} Search;

static Level *innermost(const Search *search)
{
    return &g_array_index(search->levels, Level, search->levels->len - 1);
}

static void level_clear(void *data)
{
    Level *level = data;
    g_free(level->entry);
    g_clear_pointer(&level->entries, g_hash_table_unref);
}

static void name_clear(void *data)
{
    RemoteName *name = data;
    g_free(name->catalog);
    g_free(name->database);
    g_free(name->name);
}

static void count_definition(const Search *search, const char *name, int change)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(search->scope, name)) + change;
    g_hash_table_insert(search->scope, g_strdup(name), GINT_TO_POINTER(count));
}

static void forget_entry(void *name, void *value G_GNUC_UNUSED, void *search)
{
    count_definition(search, name, -1);
}

static void bring_entry_into_scope(const Search *search)
{
    Level *level = innermost(search);
    char *name = g_steal_pointer(&level->entry);
    if (name && !level->entries)
        level->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (name && g_hash_table_add(level->entries, name))
        count_definition(search, name, 1);
}

static void open_level(const Search *search)
{
    Level *outer = innermost(search);
    Level inner = {.expects_name = outer->expects_name && outer->clause == CLAUSE_FROM};
    outer->expects_name = false;
    g_array_append_val(search->levels, inner);
}

static void close_level(Search *search)
{
    if (search->levels->len == 1)
        return;
    const Level *level = innermost(search);
    bool was_query = level->clause >= CLAUSE_WITH;
    if (level->entries)
        g_hash_table_foreach(level->entries, forget_entry, search);
    g_array_set_size(search->levels, search->levels->len - 1);
    Level *outer = innermost(search);
    if (was_query)
        bring_entry_into_scope(search);
    /* Brackets around a query, as in ((SELECT 1)), make a query. */
    if (was_query && outer->clause == CLAUSE_NONE)
        outer->clause = CLAUSE_SELECT;
}

static bool is_name(Token token)
{
    return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED_NAME;
}

static char *folded_name(Token token)
{
    g_autofree char *name = token_name(token);
    return g_utf8_strdown(name, -1);
}

static void take_name(const Search *search, const Token *first, int parts)
{
    Level *level = innermost(search);
    const Token *last = first + (size_t)(parts - 1) * 2;
    if (level->clause == CLAUSE_WITH) {
        g_free(level->entry);
        level->entry = folded_name(*first);
        if (level->recursive)
            bring_entry_into_scope(search);
        return;
    }
    level->clause = CLAUSE_FROM;
    if (parts > MAX_NAME_PARTS || token_is(last[1], "("))
        return;
    RemoteName name = {parts > 2 ? folded_name(*first) : NULL,
                       parts > 1 ? folded_name(last[-2]) : NULL, folded_name(*last), first->offset};
    if (parts == 1 && g_hash_table_lookup(search->scope, name.name))
        name_clear(&name);
    else
        g_array_append_val(search->tables, name);
}

static bool starts_other_clause(Token token)
{
    static const char *const words[] = {"SELECT", "VALUES", "WHERE",  "GROUP",    "HAVING",
                                        "ORDER",  "UNION",  "EXCEPT", "INTERSECT"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (token_is(token, words[i]))
            return true;
    return false;
}

/* FROM is also a word of EXTRACT, TRIM, SUBSTRING and IS DISTINCT FROM. Hive may start with it. */
static bool precedes_table(const Level *level, const Token *token, bool is_first)
{
    if (token_is(*token, "FROM"))
        return is_first || (level->clause == CLAUSE_SELECT && !token_is(token[-1], "DISTINCT"));
    return token_is(*token, "TABLE") ? is_name(token[1])
                                     : level->clause == CLAUSE_FROM &&
                                           (token_is(*token, "JOIN") || token_is(*token, ","));
}

static bool take_keyword(Level *level, const Token *token, bool is_first)
{
    if (starts_other_clause(*token)) {
        level->clause = CLAUSE_SELECT;
        level->expects_name = false;
    } else if (precedes_table(level, token, is_first)) {
        level->clause = CLAUSE_FROM;
        level->expects_name = true;
    } else if (level->clause == CLAUSE_START
                   ? token_is(*token, "WITH")
                   : level->clause == CLAUSE_WITH && token_is(*token, ",")) {
        level->clause = CLAUSE_WITH;
        level->expects_name = true;
    } else if (level->clause == CLAUSE_WITH && token_is(*token, "RECURSIVE")) {
        level->recursive = true;
    } else {
        return false;
    }
    return true;
}

/* Returns the token after those that it took. */
static const Token *advance(Search *search, const Token *token, bool is_first)
{
    Level *level = innermost(search);
    int parts = 1;
    const Token *last = token;
    for (; is_name(*last) && token_is(last[1], ".") && is_name(last[2]); last += 2)
        parts++;
    if (token_is(*token, ")") || token_is(*token, "]")) {
        close_level(search);
    } else if (token_is(*token, "(") || token_is(*token, "[")) {
        if (level->clause == CLAUSE_START)
            level->clause = level->expects_name ? CLAUSE_FROM : CLAUSE_NONE;
        open_level(search);
    } else if (parts > 1 || !take_keyword(level, token, is_first)) {
        if (level->expects_name && is_name(*token))
            take_name(search, token, parts);
        level->expects_name = false;
        level->clause = MAX(level->clause, CLAUSE_NONE);
    }
    return last + 1;
}

GArray *remote_find_tables(const char *query)
{
    g_autoptr(GArray) tokens = tokens_read(query);
    g_autoptr(GArray) levels = g_array_new(FALSE, TRUE, sizeof(Level));
    g_autoptr(GHashTable) scope = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {g_array_set_size(levels, 1), scope,
                     g_array_new(FALSE, FALSE, sizeof(RemoteName))};
    g_array_set_clear_func(levels, level_clear);
    g_array_set_clear_func(search.tables, name_clear);
    const Token *first = &g_array_index(tokens, Token, 0);
    for (const Token *token = first; token->kind != TOKEN_END;)
        token = advance(&search, token, token == first);
    return search.tables;
}

bool remote_calls(const char *query, const char *function)
{
    g_autoptr(GArray) tokens = tokens_read(query);
    for (const Token *token = &g_array_index(tokens, Token, 0); token->kind != TOKEN_END; token++)
        if (token_is(*token, function) && token_is(token[1], "("))
            return true;
    return false;
}

bool remote_is_connection_check(const char *query)
{
    g_autoptr(Lexer) lexer = lexer_new(query);
    if (!token_is(lexer_next(lexer), "select"))
        return false;
    Token value = lexer_next(lexer);
    Token end = lexer_next(lexer);
    if (token_is(end, ";"))
        end = lexer_next(lexer);
    return value.length == 1 && value.text[0] == '1' && end.kind == TOKEN_END;
}
