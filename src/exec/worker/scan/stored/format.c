#include "exec/worker/scan/stored/format.h"

Projection *projection_new(size_t source_size)
{
    Projection *projection = g_new0(Projection, 1);
    projection->values = g_ptr_array_new_with_free_func(g_free);
    projection->sources = g_array_new(FALSE, FALSE, (guint)source_size);
    return projection;
}

void projection_free(Projection *projection)
{
    g_ptr_array_unref(projection->values);
    g_array_unref(projection->sources);
    g_free(projection->options);
    g_free(projection);
}
