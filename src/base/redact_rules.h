/* The rules of the redaction_rules file, in Impala's format. Any thread may use them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct RedactRules RedactRules;

/* An empty path or file gives none. An error names the rule. */
RedactRules *redact_rules_load(const char *path, GError **error);
RedactRules *redact_rules_ref(RedactRules *rules);
void redact_rules_unref(RedactRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RedactRules, redact_rules_unref)

bool redact_rules_are_empty(const RedactRules *rules);

/*
 * Applies each in turn. If they take too much time or memory, what it gives instead says so, and
 * has nothing of the text.
 */
char *redact_rules_apply(const RedactRules *rules, const char *text);
