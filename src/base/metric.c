#include "base/metric.h"

#define METRIC_ROW(name, ...) {__VA_ARGS__},

static const struct {
    const char *column;
    MetricShown shown;
    bool is_remote;
} metrics[METRIC_COUNT] = {METRICS(METRIC_ROW)};

Metric metric_of_io(IoDirection direction)
{
    return direction == IO_READ ? METRIC_IO_READ : METRIC_IO_WRITTEN;
}

const char *metric_column(Metric metric)
{
    return metrics[metric].column;
}

MetricShown metric_shown(Metric metric)
{
    return metrics[metric].shown;
}

Metric metric_in_force(Metric metric, const int64_t readings[METRIC_COUNT])
{
    bool is_of_store = metric == METRIC_S3_READ || metric == METRIC_HDFS_READ;
    return is_of_store && !readings[METRIC_HAS_STORES] ? METRIC_BYTES_READ : metric;
}

bool metric_is_amount(Metric metric)
{
    return metric != METRIC_ELAPSED_MS && metric != METRIC_QUEUE_MS &&
           metric != METRIC_EXECUTION_MS && metric != METRIC_CPU_MS &&
           metric != METRIC_ROWS_RETURNED;
}

bool metric_is_remote(Metric metric)
{
    return metric != METRIC_NONE && metrics[metric].is_remote;
}
