/* How alike two strings are, byte by byte. */
#include "exec/worker/udf/impala/functions.h"

#define MAX_BYTES 255
#define MAX_COMMON_START 4
#define MAX_FACTOR 0.25

static bool are_short(UdfCall *call, UdfText a, UdfText b)
{
    return MAX(a.length, b.length) <= MAX_BYTES ||
           udf_fail(call, "A distance takes strings of at most %d bytes", MAX_BYTES);
}

static bool edits(UdfCall *call)
{
    UdfText a = udf_text(call, 0), b = udf_text(call, 1);
    if (!are_short(call, a, b))
        return false;
    int rows[3][MAX_BYTES + 1] = {0};
    for (size_t i = 0; i <= a.length; i++) {
        int *row = rows[i % 3], *last = rows[(i + 2) % 3], *earlier = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            row[j] = !i || !j ? (int)(i + j)
                              : MIN(MIN(row[j - 1], last[j]) + 1,
                                    last[j - 1] + (a.at[i - 1] != b.at[j - 1]));
            if (UDF_ARGUMENT(call, bool, 2) && i > 1 && j > 1 && a.at[i - 1] == b.at[j - 2] &&
                a.at[i - 2] == b.at[j - 1])
                row[j] = MIN(row[j], earlier[j - 2] + 1);
        }
    }
    UDF_RESULT(call, int32_t) = rows[a.length % 3][b.length];
    return true;
}

static double jaro(UdfText a, UdfText b)
{
    if (udf_text_is(a, b.at, b.length))
        return 1;
    size_t reach = MAX(MAX(a.length, b.length) / 2, 1) - 1, count = 0;
    char matched[MAX_BYTES] = {0};
    bool taken[MAX_BYTES] = {0};
    for (size_t i = 0; i < a.length; i++)
        for (size_t j = i - MIN(i, reach); j < b.length && j <= i + reach; j++)
            if (!taken[j] && a.at[i] == b.at[j]) {
                taken[j] = true;
                matched[count++] = a.at[i];
                break;
            }
    double swaps = 0, matches = (double)count;
    for (size_t i = 0, j = 0; j < b.length; j++)
        if (taken[j] && matched[i++] != b.at[j])
            swaps += 0.5;
    return count ? 1.0 / 3 *
                       (matches / (double)a.length + matches / (double)b.length +
                        (matches - swaps) / matches)
                 : 0;
}

static bool jaro_winkler(UdfCall *call)
{
    UdfText a = udf_text(call, 0), b = udf_text(call, 1);
    double factor = UDF_ARGUMENT(call, double, 2), threshold = UDF_ARGUMENT(call, double, 3);
    if (factor < 0 || factor > MAX_FACTOR || threshold < 0 || threshold > 1)
        return udf_fail(call, "The factor must be from 0 to 0.25, and the threshold from 0 to 1");
    if (!are_short(call, a, b))
        return false;
    size_t common = 0;
    while (common < MIN(MAX_COMMON_START, MIN(a.length, b.length)) && a.at[common] == b.at[common])
        common++;
    double similarity = jaro(a, b);
    UDF_RESULT(call, double) =
        similarity + (similarity > threshold ? (double)common * factor * (1 - similarity) : 0);
    return true;
}

const Udf udf_impala_distances[] = {
    {"impala_edits", "ssb>i", .row = edits},
    {"impala_jaro", "ssdd>d", .row = jaro_winkler},
    {0},
};
