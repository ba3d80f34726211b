#include "server/core/auth/tokens.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define DIGEST_DIGITS 64

struct Tokens {
    GHashTable *users; /* by digest, so the time of a look-up tells nothing of a token */
};

void tokens_free(Tokens *tokens)
{
    g_hash_table_unref(tokens->users);
    g_free(tokens);
}

static char *digest_of(const char *token)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
}

/* Returns what is wrong with it. That never quotes the line, which may hold a token. */
static const char *add_line(Tokens *tokens, char *line)
{
    if (!*line || *line == '#')
        return NULL;
    char *colon = strchr(line, ':');
    if (!colon || colon == line)
        return "expected user:digest";
    *colon = '\0';
    const char *digits = g_strchug(colon + 1);
    const char *rest = digits + strspn(digits, "0123456789abcdefABCDEF");
    /* sha256sum ends its line with a dash for standard input. */
    if (rest - digits != DIGEST_DIGITS || rest[strspn(rest, " *-")])
        return "expected the token's SHA-256, such as `printf %s TOKEN | sha256sum` prints";
    g_autofree char *digest = g_ascii_strdown(digits, DIGEST_DIGITS);
    g_autofree char *of_nothing = digest_of("");
    if (g_str_equal(digest, of_nothing))
        return "this is the digest of an empty token";
    if (!g_hash_table_insert(tokens->users, g_steal_pointer(&digest), text_fold(line)))
        return "this token is on an earlier line too";
    return NULL;
}

Tokens *tokens_load(const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return NULL;
    g_autoptr(Tokens) tokens = g_new(Tokens, 1);
    tokens->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        const char *fault = add_line(tokens, g_strstrip(lines[i]));
        if (fault) {
            error_set(error, ERR_INVALID, "%s: line %u: %s", path, i + 1, fault);
            return NULL;
        }
    }
    return g_steal_pointer(&tokens);
}

const char *tokens_find_user(const Tokens *tokens, const char *token)
{
    g_autofree char *digest = digest_of(token);
    return tokens ? g_hash_table_lookup(tokens->users, digest) : NULL;
}
