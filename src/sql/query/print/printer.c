#include "sql/query/print/printer.h"

#include "base/text.h"

void printer_init(Printer *printer, Build *build)
{
    *printer = (Printer){.build = build, .texts = g_hash_table_new(NULL, NULL)};
}

void printer_clear(Printer *printer)
{
    g_clear_pointer(&printer->texts, g_hash_table_unref);
}

Texts texts_new(Build *build, size_t most)
{
    return (Texts){build_new(build, const char *, most), 0};
}

void texts_add(Texts *texts, const char *text)
{
    texts->at[texts->count++] = text;
}

const char *texts_join(Build *build, Texts texts, const char *separator)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < texts.count && text->len <= build->bytes_left; i++)
        g_string_append(g_string_append(text, i ? separator : ""), texts.at[i]);
    return build_text(build, "%s", text->str);
}

const char *print_quoted(Build *build, const char *text, char quote)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    text_append_quoted(quoted, text, quote);
    return build_text(build, "%s", quoted->str);
}

const char *print_number(Build *build, unsigned number)
{
    return build_text(build, "\"#%u\"", number);
}

const char *print_new_name(Build *build)
{
    return print_number(build, build->names++);
}

const char *print_enclosed(Build *build, const char *query)
{
    return build_text(build, "(%s) AS %s", query, print_new_name(build));
}
