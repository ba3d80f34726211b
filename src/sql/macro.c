#include "sql/macro.h"

#include "base/text.h"
#include "sql/token.h"

#define MACRO_PARAMETERS "parameters"

json_t *macro_new(const GPtrArray *parameters, const char *body, const json_t *others)
{
    json_t *calls = json_object();
    g_autoptr(GArray) tokens = tokens_read(body);
    for (guint i = 0; i + 1 < tokens->len; i++) {
        if (!token_is(g_array_index(tokens, Token, i + 1), "("))
            continue;
        g_autofree char *written = token_name(g_array_index(tokens, Token, i));
        g_autofree char *name = text_fold(written);
        if (json_object_get(others, name))
            json_object_set(calls, name, json_object_get(others, name));
    }
    return json_pack("{so ss so}", MACRO_PARAMETERS, columns_to_json(parameters), MACRO_BODY, body,
                     MACRO_CALLS, calls);
}

GPtrArray *macro_parameters(const json_t *macro)
{
    GPtrArray *parameters = columns_from_json(json_object_get(macro, MACRO_PARAMETERS));
    return parameters ? parameters : columns_new();
}

char *macro_describe(const char *name, const json_t *macro)
{
    g_autoptr(GPtrArray) parameters = macro_parameters(macro);
    GString *text = g_string_append_c(g_string_new(name), '(');
    for (guint i = 0; i < parameters->len; i++) {
        const Column *parameter = parameters->pdata[i];
        g_autofree char *type = datatype_format(parameter->type);
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", parameter->name, type);
    }
    g_string_append_printf(text, ") - A temporary macro: %s", json_text_of(macro, MACRO_BODY));
    return g_string_free(text, FALSE);
}

char *macro_trial(const char *name, const json_t *macro)
{
    GString *query = g_string_new("SELECT ");
    text_append_quoted(query, name, '`');
    g_string_append_c(query, '(');
    for (size_t i = 0; i < json_array_size(json_object_get(macro, MACRO_PARAMETERS)); i++)
        g_string_append(query, i ? ", NULL" : "NULL");
    return g_string_free(g_string_append_c(query, ')'), FALSE);
}
