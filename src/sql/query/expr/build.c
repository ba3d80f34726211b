#include "sql/query/expr/build.h"

#include <string.h>

#include "base/column.h"
#include "base/error.h"

void build_init(Build *build, SessionFacts facts, size_t max_bytes, GError **error)
{
    *build = (Build){.facts = facts,
                     .error = error,
                     .arena = g_ptr_array_new_with_free_func(g_free),
                     .strings = g_string_chunk_new(1024),
                     .bytes_left = max_bytes};
}

void build_clear(Build *build)
{
    g_clear_pointer(&build->arena, g_ptr_array_unref);
    g_clear_pointer(&build->strings, g_string_chunk_free);
}

void *build_keep(Build *build, void *memory)
{
    g_ptr_array_add(build->arena, memory);
    return memory;
}

const char *build_text(Build *build, const char *format, ...)
{
    if (!build->bytes_left)
        return "";
    va_list arguments;
    va_start(arguments, format);
    const char *text = build_keep(build, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    size_t length = strlen(text);
    build->bytes_left -= MIN(build->bytes_left, length);
    return build->bytes_left ? text : "";
}

bool build_check(Build *build)
{
    if (build->type_too_large)
        return error_set(build->error, ERR_LIMIT,
                         "a type nests at most %d deep and has at most %d bytes", TYPE_MAX_DEPTH,
                         TYPE_MAX_BYTES);
    return build->bytes_left ||
           error_set(build->error, ERR_LIMIT,
                     "the query grows too large as its expressions and views are written out");
}

const char *build_intern(Build *build, const char *text)
{
    return text ? g_string_chunk_insert_const(build->strings, text) : NULL;
}
