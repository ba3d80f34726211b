/* What both ends of a Kerberos login need of GSSAPI. */
#pragma once

#include <glib.h>
#include <gssapi/gssapi.h>
#include <stdbool.h>

extern gss_OID_desc gssapi_spnego;

/* NULL if it has no text. */
char *gssapi_name_text(gss_name_t name);

/* Sets ERR_DENIED in the library's words, and returns false. */
bool gssapi_fail(OM_uint32 major, OM_uint32 minor, GError **error);
