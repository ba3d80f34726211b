/* The scan of a Parquet table's files. */
#pragma once

#include "exec/worker/scan/shared/scan.h"

extern const Scanner parquet_scanner;
