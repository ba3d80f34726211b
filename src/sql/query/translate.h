/*
 * A Hive query in, the engine's SQL out, in four passes:
 *
 *   parse    text/ respells the tokens, and the engine's parser makes a JSON tree of them
 *   bind     bind/ makes the typed tree of tree/ from that, by the rules in expr/ and function/
 *   rewrite  rewrite/ adds barriers to it, and finds the filters of its scans
 *   print    print/ writes it in the engine's SQL
 *
 * That SQL is printed afresh from known kinds of node, and each table in it is a placeholder, so a
 * query can read nothing but what translation_with_scans puts in.
 */
#pragma once

#include "sql/query/bind/translation.h"

Translation *translation_new(void);
Translation *translate_query(const Translator *translator, const char *query, GError **error);

/* The same with its derivation, for a query that is to be kept as a view. */
Translation *translate_view(const Translator *translator, const char *query, GError **error);

void translation_free(Translation *translation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translation, translation_free)

/* Puts relations[i], a query with the table's columns in their order, where `sql` has scan i. */
char *translation_with_scans(const char *sql, const char *marker, const GPtrArray *relations);
