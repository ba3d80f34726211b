/* MurmurHash3's x86 variant of 32 bits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With seed 0, as Iceberg has it. */
uint32_t murmur_hash(const void *data, size_t length);

/* With Hive's seed, and its reading of the last bytes as signed. */
uint32_t murmur_hash_as_hive(const void *data, size_t length);
