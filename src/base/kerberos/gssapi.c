#include "base/kerberos/gssapi.h"

#include "base/error.h"

gss_OID_desc gssapi_spnego = {6, "\x2b\x06\x01\x05\x05\x02"};

static char *take_text(gss_buffer_desc *buffer)
{
    char *text = buffer->length ? g_strndup(buffer->value, buffer->length) : NULL;
    gss_release_buffer(&(OM_uint32){0}, buffer);
    return text;
}

char *gssapi_name_text(gss_name_t name)
{
    gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
    gss_display_name(&(OM_uint32){0}, name, &text, NULL);
    return take_text(&text);
}

bool gssapi_fail(OM_uint32 major, OM_uint32 minor, GError **error)
{
    OM_uint32 kind = GSS_ROUTINE_ERROR(major);
    bool has_detail = minor && (kind == GSS_S_FAILURE || kind == GSS_S_NO_CRED ||
                                kind == GSS_S_CREDENTIALS_EXPIRED);
    gss_buffer_desc buffer = GSS_C_EMPTY_BUFFER;
    gss_display_status(&(OM_uint32){0}, has_detail ? minor : major,
                       has_detail ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &(OM_uint32){0},
                       &buffer);
    g_autofree char *text = take_text(&buffer);
    return error_set(error, ERR_DENIED, "%s", text ? text : "GSSAPI gave no reason");
}
