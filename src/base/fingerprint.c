#include "base/fingerprint.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

FingerprintText fingerprint_format(Fingerprint fingerprint)
{
    FingerprintText text;
    g_snprintf(text.digits, sizeof text.digits, "%0*" PRIx64, FINGERPRINT_DIGITS, fingerprint);
    return text;
}

bool fingerprint_parse(const char *text, Fingerprint *fingerprint, GError **error)
{
    if (strlen(text) == FINGERPRINT_DIGITS &&
        strspn(text, "0123456789abcdefABCDEF") == FINGERPRINT_DIGITS) {
        *fingerprint = g_ascii_strtoull(text, NULL, 16);
        return true;
    }
    error_set(error, ERR_INVALID, "a fingerprint is %d hexadecimal digits in quotes",
              FINGERPRINT_DIGITS);
    error_hint(error, "SYS.WM_QUERIES, SYS.WM_QUERY_HISTORY and SYS.WM_FINGERPRINTS show them.");
    return false;
}
