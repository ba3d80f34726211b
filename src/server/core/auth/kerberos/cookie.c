#include "server/core/auth/kerberos/cookie.h"

#include <openssl/crypto.h>
#include <string.h>

#include "hs2/post.h"

#define SIGNATURE_MARK "&s="
#define SIGNATURE_LENGTH 64

static int64_t now_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static char *sign(const Service *service, const char *address, const char *claims)
{
    g_autofree char *text = g_strjoin(" ", address, claims, NULL);
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)&service->cookie_key,
                                     sizeof service->cookie_key, text, -1);
}

char *cookie_issue(const Service *service, const Proof *proof, const char *address, bool is_tls)
{
    int64_t seconds = MIN(proof->seconds, service->cookie_seconds);
    if (seconds <= 0)
        return NULL;
    g_autofree char *user = g_uri_escape_string(proof->user, NULL, FALSE);
    g_autofree char *principal = g_uri_escape_string(proof->principal, NULL, FALSE);
    g_autofree char *claims =
        g_strdup_printf("cu=%s&p=%s&e=%" G_GINT64_FORMAT, user, principal, now_seconds() + seconds);
    g_autofree char *signature = sign(service, address, claims);
    return g_strdup_printf(POST_LOGIN_COOKIE "=%s" SIGNATURE_MARK "%s; Max-Age=%" G_GINT64_FORMAT
                                             "; Path=/; HttpOnly; SameSite=Strict%s",
                           claims, signature, seconds, is_tls ? "; Secure" : "");
}

/* Some clients put it in quotes. */
static char *find_value(const char *cookies)
{
    for (const char *at = cookies; at && *at; at += strcspn(at, ";")) {
        at += strspn(at, "; ");
        if (!g_str_has_prefix(at, POST_LOGIN_COOKIE "="))
            continue;
        at += strlen(POST_LOGIN_COOKIE "=");
        at += *at == '"';
        return g_strndup(at, strcspn(at, "\"; "));
    }
    return NULL;
}

bool cookie_check(const Service *service, const char *cookies, const char *address, Proof *proof)
{
    g_autofree char *claims = find_value(cookies);
    char *mark = claims ? strstr(claims, SIGNATURE_MARK) : NULL;
    if (!mark || strlen(mark + strlen(SIGNATURE_MARK)) != SIGNATURE_LENGTH)
        return false;
    *mark = '\0';
    g_autofree char *signature = sign(service, address, claims);
    if (CRYPTO_memcmp(signature, mark + strlen(SIGNATURE_MARK), SIGNATURE_LENGTH) != 0)
        return false;
    g_autoptr(GHashTable) fields = g_uri_parse_params(claims, -1, "&", G_URI_PARAMS_NONE, NULL);
    int64_t seconds = g_ascii_strtoll(g_hash_table_lookup(fields, "e"), NULL, 10) - now_seconds();
    if (seconds <= 0)
        return false;
    *proof = (Proof){.principal = g_strdup(g_hash_table_lookup(fields, "p")),
                     .user = g_strdup(g_hash_table_lookup(fields, "cu")),
                     .seconds = seconds};
    return true;
}
