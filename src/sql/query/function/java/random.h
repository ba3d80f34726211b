/* The numbers of java.util.Random. */
#pragma once

#include <stdint.h>

#define RANDOM_MULTIPLIER UINT64_C(0x5DEECE66D)
#define RANDOM_INCREMENT 11
#define RANDOM_STATE_BITS 48

typedef struct {
    uint64_t state;
} JavaRandom;

static inline JavaRandom random_seeded(int64_t seed)
{
    return (JavaRandom){(uint64_t)seed ^ RANDOM_MULTIPLIER};
}

static inline uint64_t random_bits(JavaRandom *random, int count)
{
    random->state =
        (random->state * RANDOM_MULTIPLIER + RANDOM_INCREMENT) % ((uint64_t)1 << RANDOM_STATE_BITS);
    return random->state >> (RANDOM_STATE_BITS - count);
}

static inline double random_fraction(JavaRandom *random)
{
    uint64_t high = random_bits(random, 26);
    return (double)(high << 27 | random_bits(random, 27)) * 0x1p-53;
}
