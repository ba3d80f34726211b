/* Reads Avro container files. */
#pragma once

#include "exec/worker/scan/shared/scan.h"

extern const Scanner avro_scanner;
