#include "base/murmur.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define HIVE_SEED 104729

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t scramble(uint32_t word)
{
    return rotate(word * 0xcc9e2d51U, 15) * 0x1b873593U;
}

static uint32_t digest(const uint8_t *data, size_t length, uint32_t hash, bool is_signed)
{
    size_t at = 0;
    uint32_t word = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        hash = rotate(hash ^ scramble(GUINT32_FROM_LE(word)), 13) * 5 + 0xe6546b64U;
    }
    for (word = 0; at < length; at++)
        word ^= (uint32_t)(is_signed ? (int8_t)data[at] : data[at]) << at % sizeof word * 8;
    hash ^= scramble(word) ^ (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6bU;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
    return hash ^ hash >> 16;
}

uint32_t murmur_hash(const void *data, size_t length)
{
    return digest(data, length, 0, false);
}

uint32_t murmur_hash_as_hive(const void *data, size_t length)
{
    return digest(data, length, HIVE_SEED, true);
}
