#include "table/filter.h"

static void scan_filter_free(void *data)
{
    ScanFilter *filter = data;
    g_free(filter->sql);
    g_ptr_array_unref(filter->columns);
    g_free(filter->op);
    g_free(filter->rising);
    g_free(filter->falling);
    g_ptr_array_unref(filter->values);
    g_ptr_array_unref(filter->texts);
    g_free(filter);
}

GPtrArray *scan_filters_new(void)
{
    return g_ptr_array_new_with_free_func(scan_filter_free);
}

ScanFilter *scan_filters_add(GPtrArray *filters, const char *sql)
{
    ScanFilter *filter = g_new(ScanFilter, 1);
    *filter = (ScanFilter){.sql = g_strdup(sql),
                           .columns = g_ptr_array_new_with_free_func(g_free),
                           .values = g_ptr_array_new_with_free_func(g_free),
                           .texts = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(filters, filter);
    return filter;
}

static void barrier_free(void *data)
{
    Barrier *barrier = data;
    g_free(barrier->view);
    g_free(barrier->trial);
    g_free(barrier);
}

GPtrArray *barriers_new(void)
{
    return g_ptr_array_new_with_free_func(barrier_free);
}

void barriers_add(GPtrArray *barriers, const char *view, const char *trial)
{
    Barrier *barrier = g_new(Barrier, 1);
    *barrier = (Barrier){g_strdup(view), g_strdup(trial)};
    g_ptr_array_add(barriers, barrier);
}
