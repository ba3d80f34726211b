#include "table/write_spec.h"

WriteSpec *write_spec_new(void)
{
    WriteSpec *spec = g_new(WriteSpec, 1);
    *spec = (WriteSpec){.keys_given = -1};
    return spec;
}

void write_spec_free(WriteSpec *spec)
{
    g_clear_pointer(&spec->table, table_free);
    json_decref(spec->static_partition);
    g_free(spec);
}
