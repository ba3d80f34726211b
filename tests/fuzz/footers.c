/* Parses a Parquet footer, and amends it. What the engine is shown must still have every row. */
#include "exec/worker/scan/parquet/amend.h"
#include "target.h"

static void check_amended(GBytes *bytes, const Footer *footer, bool text_as_bytes)
{
    amend_is_needed(footer, text_as_bytes);
    g_autoptr(GBytes) tail = amend_footer(bytes, footer, text_as_bytes);
    g_autoptr(GBytes) shown =
        g_bytes_new_from_bytes(tail, 0, g_bytes_get_size(tail) - FOOTER_TRAILER_BYTES);
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(Footer) amended = footer_parse(shown, chunks, NULL);
    g_assert_true(!amended || amended->rows == footer->rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(Footer) footer = footer_parse(bytes, chunks, &error);
    if (!footer) {
        target_check_error(error);
        return 0;
    }
    g_bytes_unref(footer_describe(footer));
    check_amended(bytes, footer, false);
    check_amended(bytes, footer, true);
    return 0;
}
