#include "base/redact.h"

#include <string.h>

#include "base/credentials.h"
#include "base/text.h"

#define MAX_MESSAGE_BYTES (4 * (size_t)MAX_KEPT_BYTES)
#define MAX_SECRETS_BYTES 8192

static GMutex lock;
static RedactRules *in_force; /* NULL if there are none */

void redact_use(RedactRules *rules)
{
    if (rules && redact_rules_are_empty(rules))
        g_clear_pointer(&rules, redact_rules_unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&in_force, redact_rules_unref);
    in_force = rules;
}

static RedactRules *take_rules(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return in_force ? redact_rules_ref(in_force) : NULL;
}

static char *redact(const char *text, size_t max_bytes, GString *secrets)
{
    g_autoptr(RedactRules) rules = take_rules();
    g_autofree char *hidden = credentials_hide(text, secrets);
    g_autofree char *ruled = rules ? redact_rules_apply(rules, hidden) : NULL;
    return text_shorten(ruled ? ruled : hidden, max_bytes);
}

char *redact_text(const char *text, size_t max_bytes)
{
    return redact(text, max_bytes, NULL);
}

Redacted redact_statement(const char *text)
{
    g_autoptr(GString) secrets = g_string_new(NULL);
    Redacted redacted = {.text = redact(text, MAX_KEPT_BYTES, secrets)};
    if (secrets->len)
        redacted.secrets = g_strndup(secrets->str, MIN(secrets->len, MAX_SECRETS_BYTES));
    return redacted;
}

void redacted_clear(Redacted *redacted)
{
    g_clear_pointer(&redacted->text, g_free);
    g_clear_pointer(&redacted->secrets, g_free);
}

static bool is_quote(char c)
{
    return c && strchr("'\"`", c);
}

/* An error may quote the start of a long value, which no rule would know any more. */
static char *hide_excerpts(const char *message)
{
    GString *shown = g_string_new(NULL);
    const char *at = message;
    for (const char *cut; (cut = strstr(at, "...")); at = cut + strlen("...")) {
        const char *start = cut;
        while (start > at && !is_quote(start[-1]))
            start--;
        if (start == at)
            for (start = cut; start > at && start[-1] != ' ';)
                start--;
        bool is_excerpt = start < cut && (cut[-1] != ' ' || is_quote(cut[strlen("...")]));
        g_string_append_len(shown, at, (is_excerpt ? start : cut) - at);
        g_string_append(shown, is_excerpt ? CREDENTIALS_MASK "..." : "...");
    }
    return g_string_free(g_string_append(shown, at), false);
}

char *redact_message(const char *message, const char *secrets)
{
    if (!message)
        return NULL;
    size_t length = strnlen(message, MAX_MESSAGE_BYTES);
    g_autoptr(RedactRules) rules = take_rules();
    /* A rule may need the end of a text to know its start for a secret. */
    if ((rules && length == MAX_MESSAGE_BYTES) || (secrets && strlen(secrets) >= MAX_SECRETS_BYTES))
        return g_strdup("(withheld: too long to redact)");
    g_autofree char *valid = g_utf8_make_valid(message, (gssize)length);
    g_autofree char *unechoed =
        secrets ? credentials_hide_echoes(valid, secrets) : g_steal_pointer(&valid);
    g_autofree char *uncut = rules ? hide_excerpts(unechoed) : g_steal_pointer(&unechoed);
    return redact_text(uncut, MAX_KEPT_BYTES);
}
