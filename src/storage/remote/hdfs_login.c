#include "storage/remote/hdfs_login.h"

#include "base/kerberos/initiator.h"
#include "storage/remote/tickets.h"

/* In base64 for URLs. With its password, its kind and its service, none is shorter. */
#define BARE_TOKEN "[\\w-]{80,}"

static GMutex lock;
static GHashTable *tokens; /* by owner */

static void remember(const char *owner, char *token)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!tokens)
        tokens = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(tokens, g_strdup(owner), token);
}

static char *recall(const char *owner)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return tokens ? g_strdup(g_hash_table_lookup(tokens, owner)) : NULL;
}

void hdfs_login_clear(HdfsLogin *login)
{
    g_clear_pointer(&login->query, g_free);
    g_clear_pointer(&login->header, g_free);
    g_clear_pointer(&login->owner, g_free);
}

bool hdfs_login_prepare(HdfsLogin *login, const Stores *stores, const char *node, bool has_data,
                        GError **error)
{
    hdfs_login_clear(login);
    if (!*stores->webhdfs_principal) {
        g_autofree char *user = g_uri_escape_string(stores->webhdfs_user, NULL, FALSE);
        login->query = g_strconcat("&user.name=", user, NULL);
        return true;
    }
    login->owner = g_strjoin(" ", stores->own_principal, node, NULL);
    g_autofree char *token = has_data && !login->token_was_refused ? recall(login->owner) : NULL;
    login->uses_token = token != NULL;
    login->query = token ? g_strconcat("&delegation=", token, NULL) : g_strdup("");
    if (token)
        return true;
    g_autofree char *service = tickets_service(stores->webhdfs_principal, node);
    g_autoptr(GBytes) ticket =
        tickets_get(service, login->ticket_was_refused, stores->timeout_ms, false, error);
    g_autofree char *proof = ticket ? initiator_negotiate(service, ticket, error) : NULL;
    login->header = proof ? g_strconcat("Authorization: ", proof, NULL) : NULL;
    return proof != NULL;
}

void hdfs_login_note_redirect(const HdfsLogin *login, const char *url)
{
    if (!login->header)
        return;
    g_autoptr(GRegex) pattern = g_regex_new("[?&]delegation=([\\w-]+)(&|$)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, url, 0, &match))
        remember(login->owner, g_match_info_fetch(match, 1));
}

static bool is_denial(long status)
{
    return status == STATUS_UNAUTHORIZED || status == STATUS_FORBIDDEN;
}

/* HDFS's own refusals name an exception, and those of the login before it do not. */
bool hdfs_login_may_do_better(HdfsLogin *login, long status, const char *exception)
{
    if (!is_denial(status))
        return false;
    if (login->uses_token) {
        remember(login->owner, NULL);
        login->token_was_refused = true;
        return true;
    }
    if (!login->header || exception || login->ticket_was_refused)
        return false;
    login->ticket_was_refused = true;
    return true;
}

char *hdfs_login_explain(const Call *call, const char *message)
{
    bool has_kerberos = *call->stores->webhdfs_principal;
    long status = call->exchange->status;
    if (!message && has_kerberos && is_denial(status))
        return g_strdup("it refuses the Kerberos ticket for webhdfs_principal");
    if (!message && status == STATUS_UNAUTHORIZED)
        return g_strdup("for Kerberos, set webhdfs_principal");
    if (!message || !has_kerberos)
        return g_strdup(message);
    g_autoptr(GRegex) pattern =
        g_regex_new("(?<=delegation=)[^&\\s]+|" BARE_TOKEN, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(pattern, message, -1, 0, "(hidden)", 0, NULL);
}
