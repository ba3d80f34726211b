#include "exec/worker/write/format/runs.h"

#include "exec/worker/scan/parquet/compact.h"

#define GROUP 8
#define MAX_GROUPS 63

void runs_pack(GByteArray *out, const uint32_t *numbers, size_t count, guint width)
{
    guint start = out->len;
    g_byte_array_set_size(out, start + (guint)(count * width + 7) / 8);
    uint8_t *next = out->data + start;
    uint64_t bits = 0;
    guint held = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= (uint64_t)numbers[i] << held;
        for (held += width; held >= 8; held -= 8, bits >>= 8)
            *next++ = (uint8_t)bits;
    }
    if (held)
        *next = (uint8_t)bits;
}

static size_t run_length(const uint32_t *numbers, size_t count)
{
    size_t length = 1;
    while (length < count && numbers[length] == numbers[0])
        length++;
    return length;
}

/* Only whole groups are packed, so the last few numbers go as runs. */
void runs_encode(GByteArray *out, const GArray *numbers, guint width)
{
    const uint32_t *at = (const uint32_t *)(void *)numbers->data;
    for (size_t left = numbers->len, taken = 0; left; left -= taken, at += taken) {
        size_t groups = 0;
        while (groups < MIN(left / GROUP, MAX_GROUPS) &&
               run_length(at + groups * GROUP, GROUP) < GROUP)
            groups++;
        taken = groups ? groups * GROUP : run_length(at, left);
        compact_put_varint(out, groups ? groups << 1 | 1 : taken << 1);
        runs_pack(out, at, groups ? taken : 1, width);
    }
}
