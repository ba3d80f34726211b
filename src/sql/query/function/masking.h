/* The typings of the functions that hide or digest a value. */
#pragma once

#include "sql/query/tree/function.h"

Typing masking_mask;
Typing masking_mask_hash;
Typing masking_hash;
Typing masking_murmur_hash;
