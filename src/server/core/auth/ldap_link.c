#include "server/core/auth/ldap_link.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <ldap.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/background.h"
#include "base/error.h"

#define MAX_ENTRIES 10000
#define MAX_REPLY_BYTES (16 << 20)

struct LdapLink {
    LDAP *ldap;
    int64_t deadline;
    int socket;        /* the watchdog's own copy */
    GThread *watchdog; /* NULL until it is connected */
    GAsyncQueue *closing;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAPMessage, ldap_msgfree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAPURLDesc, ldap_free_urldesc)
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LDAPDN, ldap_dnfree, NULL)

bool ldap_link_check_url(const char *url, GError **error)
{
    /* The library sets itself up in its first call, which two threads must not make at once. */
    ldap_get_option(NULL, LDAP_OPT_PROTOCOL_VERSION, &(int){0});
    g_autoptr(LDAPURLDesc) parts = NULL;
    return (g_regex_match_simple("^ldaps?://[^/?@\\s]+/?$", url, 0, 0) &&
            ldap_url_parse(url, &parts) == LDAP_URL_SUCCESS && parts->lud_host &&
            *parts->lud_host) ||
           error_set(error, ERR_INVALID,
                     "Each ldap_url must be ldaps://HOST[:PORT] or ldap://HOST[:PORT]");
}

static LDAPDN parse_dn(const char *text)
{
    LDAPDN dn = NULL;
    ldap_str2dn(text, &dn, LDAP_DN_FORMAT_LDAP);
    return dn;
}

bool ldap_link_is_dn(const char *text)
{
    g_auto(LDAPDN) dn = parse_dn(text);
    return dn != NULL;
}

static bool fail(const LdapLink *link, const char *step, int code, GError **error)
{
    bool is_of_no_use = (LDAP_API_ERROR(code) && code != LDAP_FILTER_ERROR) || code == LDAP_BUSY ||
                        code == LDAP_UNAVAILABLE || code == LDAP_OTHER ||
                        code == LDAP_TIMELIMIT_EXCEEDED;
    char *detail = NULL;
    ldap_get_option(link->ldap, LDAP_OPT_DIAGNOSTIC_MESSAGE, &detail);
    error_set(error, is_of_no_use ? ERR_TIMEOUT : ERR_INVALID, "%s: %s%s%s", step,
              ldap_err2string(code), detail && *detail ? "; " : "", detail ? detail : "");
    ldap_memfree(detail);
    return false;
}

/* Gives the next request the time that is left. */
static LDAP *in_time(const LdapLink *link)
{
    struct timeval left = timeval_from_us(MAX(link->deadline - g_get_monotonic_time(), 1));
    ldap_set_option(link->ldap, LDAP_OPT_NETWORK_TIMEOUT, &left);
    ldap_set_option(link->ldap, LDAP_OPT_TIMEOUT, &left);
    return link->ldap;
}

static void inherit(LDAP *ldap, int option)
{
    char *value = NULL;
    ldap_get_option(NULL, option, &value);
    ldap_set_option(ldap, option, value);
    ldap_memfree(value);
}

/* A context of its own keeps ldap.conf and the environment from turning the checks off. */
static bool demand_certificate(LDAP *ldap, const char *ca_file)
{
    if (*ca_file) {
        ldap_set_option(ldap, LDAP_OPT_X_TLS_CACERTFILE, ca_file);
    } else {
        inherit(ldap, LDAP_OPT_X_TLS_CACERTFILE);
        inherit(ldap, LDAP_OPT_X_TLS_CACERTDIR);
    }
    ldap_set_option(ldap, LDAP_OPT_X_TLS_PROTOCOL_MIN, &(int){LDAP_OPT_X_TLS_PROTOCOL_TLS1_2});
    return ldap_set_option(ldap, LDAP_OPT_X_TLS_REQUIRE_CERT, &(int){LDAP_OPT_X_TLS_HARD}) == 0 &&
           ldap_set_option(ldap, LDAP_OPT_X_TLS_NEWCTX, &(int){0}) == 0;
}

/* The library's timeouts miss a peer that stops in the middle of a message. */
static void *watch(void *data)
{
    const LdapLink *link = data;
    if (!g_async_queue_timeout_pop(link->closing,
                                   (guint64)MAX(link->deadline - g_get_monotonic_time(), 1)))
        shutdown(link->socket, SHUT_RDWR);
    return NULL;
}

static bool start_watchdog(LdapLink *link, int socket)
{
    link->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (link->socket >= 0)
        link->watchdog = g_thread_try_new("ldap deadline", watch, link, NULL);
    return link->watchdog != NULL;
}

/* On a socket that blocks, the library waits without end for the rest of a handshake or a reply. */
static int connect_without_blocking(LdapLink *link)
{
    int code = ldap_connect(in_time(link));
    int socket = -1;
    Sockbuf *buffer = NULL;
    if (code != LDAP_SUCCESS)
        return LDAP_SERVER_DOWN;
    ldap_get_option(link->ldap, LDAP_OPT_DESC, &socket);
    ldap_get_option(link->ldap, LDAP_OPT_SOCKBUF, &buffer);
    ber_sockbuf_ctrl(buffer, LBER_SB_OPT_SET_MAX_INCOMING, &(ber_len_t){MAX_REPLY_BYTES});
    ldap_set_option(link->ldap, LDAP_OPT_CONNECT_ASYNC, LDAP_OPT_ON);
    return g_unix_set_fd_nonblocking(socket, TRUE, NULL) && start_watchdog(link, socket)
               ? LDAP_SUCCESS
               : LDAP_LOCAL_ERROR;
}

/* The library's GnuTLS build ignores the least version, and leaks each list of ciphers it is given.
 */
static bool check_version(LDAP *ldap, GError **error)
{
    char *version = NULL;
    ldap_get_option(ldap, LDAP_OPT_X_TLS_VERSION, &version);
    bool is_recent = version && g_regex_match_simple("^TLSv?1\\.[2-9]$", version, 0, 0);
    ldap_memfree(version);
    return is_recent || error_set(error, ERR_TIMEOUT, "TLS: its version is older than 1.2");
}

static bool secure(const LdapLink *link, bool asks_first, const char *ca_file, GError **error)
{
    if (!demand_certificate(link->ldap, ca_file))
        return error_set(error, ERR_TIMEOUT, "TLS: cannot load the certificates to trust");
    int code =
        asks_first ? ldap_start_tls_s(in_time(link), NULL, NULL) : ldap_install_tls(in_time(link));
    if (code == LDAP_SUCCESS && ldap_tls_inplace(link->ldap))
        return check_version(link->ldap, error);
    g_autoptr(GError) cause = NULL;
    fail(link, "TLS", code, &cause);
    return error_set(error, ERR_TIMEOUT, "%s%s", cause->message,
                     code == LDAP_CONNECT_ERROR ? " (does ldap_ca_file vouch for this host?)" : "");
}

LdapLink *ldap_link_open(const char *url, bool starts_tls, const char *ca_file, int64_t timeout_ms,
                         GError **error)
{
    g_autoptr(LdapLink) link = g_new(LdapLink, 1);
    *link = (LdapLink){.deadline = g_get_monotonic_time() + timeout_ms * 1000,
                       .socket = -1,
                       .closing = g_async_queue_new()};
    g_autoptr(LDAPURLDesc) parts = NULL;
    ldap_url_parse(url, &parts);
    /* Both schemes connect in the plain, so that the handshake is under the deadline too. */
    g_autofree char *plain = g_uri_join(G_URI_FLAGS_NONE, "ldap", NULL, parts->lud_host,
                                        parts->lud_port, "", NULL, NULL);
    int code = ldap_initialize(&link->ldap, plain);
    if (code == LDAP_SUCCESS) {
        ldap_set_option(link->ldap, LDAP_OPT_PROTOCOL_VERSION, &(int){LDAP_VERSION3});
        ldap_set_option(link->ldap, LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
        ldap_set_option(link->ldap, LDAP_OPT_DEREF, &(int){LDAP_DEREF_NEVER});
        ldap_set_option(link->ldap, LDAP_OPT_RESTART, LDAP_OPT_ON);
        code = connect_without_blocking(link);
    }
    if (code != LDAP_SUCCESS) {
        error_set(error, ERR_TIMEOUT, "%s", ldap_err2string(code));
        return NULL;
    }
    bool is_ldaps = g_str_equal(parts->lud_scheme, "ldaps");
    if ((is_ldaps || starts_tls) && !secure(link, !is_ldaps, ca_file, error))
        return NULL;
    return g_steal_pointer(&link);
}

void ldap_link_close(LdapLink *link)
{
    if (link->ldap)
        ldap_unbind_ext(link->ldap, NULL, NULL);
    g_async_queue_push(link->closing, link);
    g_clear_pointer(&link->watchdog, g_thread_join);
    g_async_queue_unref(link->closing);
    if (link->socket >= 0)
        close(link->socket);
    g_free(link);
}

bool ldap_link_bind(LdapLink *link, const char *name, const char *password, GError **error)
{
    /* With no password a bind succeeds, as nobody. */
    int code = *password ? ldap_sasl_bind_s(in_time(link), name, LDAP_SASL_SIMPLE,
                                            &(BerValue){strlen(password), (char *)password}, NULL,
                                            NULL, NULL)
                         : LDAP_INVALID_CREDENTIALS;
    switch (code) {
    case LDAP_SUCCESS:
        return true;
    case LDAP_INVALID_CREDENTIALS:
    case LDAP_INAPPROPRIATE_AUTH:
    case LDAP_INVALID_DN_SYNTAX:
    case LDAP_NO_SUCH_OBJECT:
    case LDAP_UNWILLING_TO_PERFORM: /* this and the next are how some tell of a locked account */
    case LDAP_CONSTRAINT_VIOLATION:
        return error_set(error, ERR_DENIED, "bind: %s", ldap_err2string(code));
    default:
        return fail(link, "bind", code, error);
    }
}

static void entry_free(void *data)
{
    LdapEntry *entry = data;
    g_free(entry->dn);
    g_strfreev(entry->values);
    g_free(entry);
}

static bool is_text(const BerValue *value)
{
    return g_utf8_validate_len(value->bv_val, value->bv_len, NULL);
}

/* Only one attribute was asked for, which the server may call by another of its names. */
static bool add_entry(LDAP *ldap, LDAPMessage *message, GPtrArray *entries)
{
    BerElement *cursor = NULL;
    BerValue dn = {0};
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    bool is_whole = ldap_get_dn_ber(ldap, message, &cursor, &dn) == LDAP_SUCCESS && is_text(&dn);
    while (is_whole) {
        BerValue name = {0};
        BerValue *values = NULL;
        is_whole = ldap_get_attribute_ber(ldap, message, cursor, &name, &values) == LDAP_SUCCESS;
        if (!name.bv_val)
            break;
        /* Active Directory gives a long list in parts. */
        is_whole = is_whole && !g_strstr_len(name.bv_val, (gssize)name.bv_len, ";range=");
        for (const BerValue *value = values; is_whole && value && value->bv_val; value++) {
            g_autofree char *text = g_strndup(value->bv_val, value->bv_len);
            g_strv_builder_add(texts, text);
            is_whole = is_text(value);
        }
        ber_memfree(values);
    }
    LdapEntry *entry = g_new(LdapEntry, 1);
    *entry = (LdapEntry){g_strndup(dn.bv_val, dn.bv_len), g_strv_builder_end(texts)};
    g_ptr_array_add(entries, entry);
    ber_free(cursor, 0);
    return is_whole;
}

static GPtrArray *search(LdapLink *link, const char *base, int scope, const char *filter,
                         const char *attribute, GError **error)
{
    char *wanted[] = {(char *)(attribute ? attribute : LDAP_NO_ATTRS), NULL};
    g_autoptr(LDAPMessage) reply = NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    int code = ldap_search_ext_s(in_time(link), base, scope, filter, wanted, 0, NULL, NULL, NULL,
                                 MAX_ENTRIES, &reply);
    if (scope == LDAP_SCOPE_BASE && (code == LDAP_NO_SUCH_OBJECT || code == LDAP_INVALID_DN_SYNTAX))
        return g_steal_pointer(&entries);
    if (code != LDAP_SUCCESS) {
        fail(link, "search", code, error);
        return NULL;
    }
    for (LDAPMessage *at = ldap_first_entry(link->ldap, reply); at;
         at = ldap_next_entry(link->ldap, at))
        if (!add_entry(link->ldap, at, entries)) {
            error_set(error, ERR_INVALID, "search: an entry came in part, or is not text");
            return NULL;
        }
    return g_steal_pointer(&entries);
}

GPtrArray *ldap_link_search(LdapLink *link, const char *base, const char *filter,
                            const char *attribute, GError **error)
{
    return search(link, base, LDAP_SCOPE_SUBTREE, filter, attribute, error);
}

GPtrArray *ldap_link_read(LdapLink *link, const char *dn, const char *filter, const char *attribute,
                          GError **error)
{
    return search(link, dn, LDAP_SCOPE_BASE, filter, attribute, error);
}

char *ldap_link_first_value(const char *dn, const char *attribute)
{
    g_auto(LDAPDN) parts = parse_dn(dn);
    const LDAPAVA *first = parts && parts[0] ? parts[0][0] : NULL;
    if (!first || !first->la_value.bv_len || !is_text(&first->la_value))
        return NULL;
    g_autofree char *type = g_strndup(first->la_attr.bv_val, first->la_attr.bv_len);
    return !attribute || g_ascii_strcasecmp(type, attribute) == 0
               ? g_strndup(first->la_value.bv_val, first->la_value.bv_len)
               : NULL;
}

/* One spelling for the parts from `parts` on. */
static char *comparable(LDAPDN parts)
{
    char *text = NULL;
    ldap_dn2str(parts, &text, LDAP_DN_FORMAT_LDAPV3 | LDAP_DN_PRETTY);
    char *folded = g_utf8_casefold(text ? text : "", -1);
    ldap_memfree(text);
    return folded;
}

bool ldap_link_is_below(const char *dn, const char *base)
{
    g_auto(LDAPDN) parts = parse_dn(dn);
    g_auto(LDAPDN) base_parts = parse_dn(base);
    g_autofree char *wanted = comparable(base_parts);
    for (LDAPDN rest = parts; rest && *rest; rest++) {
        g_autofree char *text = comparable(rest);
        if (g_str_equal(text, wanted))
            return true;
    }
    return false;
}

/* Both syntaxes take a backslash and two digits for any byte. */
char *ldap_link_escape(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) || strchr("\\*()\"+,;<>=#{}", *at))
            g_string_append_printf(escaped, "\\%02x", (unsigned char)*at);
        else
            g_string_append_c(escaped, *at);
    return g_string_free(escaped, FALSE);
}
