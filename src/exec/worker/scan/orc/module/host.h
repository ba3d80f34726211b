/* What the module uses of the executor that loads it. */
#pragma once

#include "exec/worker/scan/decoded/vectors.h"

extern "C" {
#include "base/decimal.h"
#include "base/error.h"
#include "base/julian.h"
#include "exec/worker/scan/decoded/decoder.h"
#include "exec/worker/udf/zones.h"
}
