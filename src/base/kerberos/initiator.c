#include "base/kerberos/initiator.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/kerberos/gssapi.h"

/* The most that the three bytes of an offer can say. */
#define MAX_FRAME 0xffffffU
#define OFFER_BYTES 4
#define PROLONGED_SECONDS ((time_t)366 * 86400)
#define SASL_FLAGS (GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG)

struct Initiator {
    krb5_context library; /* this and the next are for a ticket that was given */
    krb5_ccache cache;
    gss_cred_id_t credentials;
    gss_name_t service;
    gss_ctx_id_t context;
    bool is_established;
    Protection accepted;
    Protection agreed;
    OM_uint32 most_plain; /* in one frame */
};

static const char *const protection_names[] = {"auth", "auth-int", "auth-conf"};

Protection protection_named(const char *name)
{
    for (unsigned bit = 0; bit < G_N_ELEMENTS(protection_names); bit++)
        if (g_ascii_strcasecmp(name, protection_names[bit]) == 0)
            return 1U << bit;
    return 0;
}

static gss_buffer_desc buffer_of(Bytes bytes)
{
    return (gss_buffer_desc){bytes.length, (void *)bytes.data};
}

static void move(gss_buffer_desc *buffer, GByteArray *out)
{
    g_byte_array_append(out, buffer->value, (guint)buffer->length);
    gss_release_buffer(&(OM_uint32){0}, buffer);
}

/* A token that is repeated or out of its order is a fault too. */
static bool check(OM_uint32 major, const OM_uint32 *minor, GError **error)
{
    if (major == GSS_S_COMPLETE || major == GSS_S_CONTINUE_NEEDED)
        return true;
    gssapi_fail(major, *minor, error);
    g_prefix_error(error, "Kerberos: ");
    return false;
}

static bool name_service(Initiator *initiator, const char *service, GError **error)
{
    OM_uint32 minor = 0;
    gss_buffer_desc name = {strlen(service), (void *)service};
    gss_OID kind = strchr(service, '/') ? GSS_KRB5_NT_PRINCIPAL_NAME : GSS_C_NT_HOSTBASED_SERVICE;
    return check(gss_import_name(&minor, &name, kind, &initiator->service), &minor, error);
}

/*
 * The library would go to the KDC for a ticket that it thinks is about to end. The service judges
 * by the time that is sealed inside.
 */
static krb5_creds *prolong(krb5_creds *held)
{
    held->times.endtime = (krb5_timestamp)(uint32_t)(time(NULL) + PROLONGED_SECONDS);
    return held;
}

static bool use_cache(Initiator *initiator, GError **error)
{
    OM_uint32 minor = 0;
    g_autofree char *name =
        g_strconcat("MEMORY:", krb5_cc_get_name(initiator->library, initiator->cache), NULL);
    gss_key_value_set_desc store = {1, &(gss_key_value_element_desc){"ccache", name}};
    gss_OID_desc mechanisms[] = {*gss_mech_krb5, gssapi_spnego};
    gss_OID_set_desc both = {G_N_ELEMENTS(mechanisms), mechanisms};
    return check(gss_acquire_cred_from(&minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, &both,
                                       GSS_C_INITIATE, &store, &initiator->credentials, NULL, NULL),
                 &minor, error);
}

/* The service is then the one that the ticket names, so no name has to be looked up. */
static bool use_ticket(Initiator *initiator, GBytes *ticket, GError **error)
{
    if (krb5_init_context(&initiator->library))
        return error_set(error, ERR_DENIED, "Kerberos: its configuration cannot be read");
    krb5_context library = initiator->library;
    krb5_data data = {.length = (unsigned)g_bytes_get_size(ticket),
                      .data = (char *)g_bytes_get_data(ticket, NULL)};
    krb5_creds *held = NULL;
    char *service = NULL;
    bool is_stored = !krb5_unmarshal_credentials(library, &data, &held) &&
                     !krb5_unparse_name(library, held->server, &service) &&
                     !krb5_cc_new_unique(library, "MEMORY", NULL, &initiator->cache) &&
                     !krb5_cc_initialize(library, initiator->cache, held->client) &&
                     !krb5_cc_store_cred(library, initiator->cache, prolong(held));
    bool is_usable = is_stored
                         ? name_service(initiator, service, error) && use_cache(initiator, error)
                         : error_set(error, ERR_DENIED, "Kerberos: the ticket cannot be read");
    krb5_free_unparsed_name(library, service);
    krb5_free_creds(library, held);
    return is_usable;
}

/* SPNEGO would say only that it has no mechanism. */
static bool find_tickets(GError **error)
{
    OM_uint32 minor = 0;
    gss_cred_id_t found = GSS_C_NO_CREDENTIAL;
    OM_uint32 major = gss_acquire_cred(&minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, gss_mech_set_krb5,
                                       GSS_C_INITIATE, &found, NULL, &(OM_uint32){0});
    gss_release_cred(&(OM_uint32){0}, &found);
    return check(major, &minor, error) || error_hint(error, "Run kinit first");
}

Initiator *initiator_new(const char *service, GBytes *ticket, Protection accepted, GError **error)
{
    g_autoptr(Initiator) initiator = g_new0(Initiator, 1);
    initiator->accepted = accepted;
    bool is_ready = ticket ? use_ticket(initiator, ticket, error)
                           : find_tickets(error) && name_service(initiator, service, error);
    return is_ready ? g_steal_pointer(&initiator) : NULL;
}

void initiator_free(Initiator *initiator)
{
    OM_uint32 minor = 0;
    gss_delete_sec_context(&minor, &initiator->context, GSS_C_NO_BUFFER);
    gss_release_name(&minor, &initiator->service);
    gss_release_cred(&minor, &initiator->credentials);
    if (initiator->cache)
        krb5_cc_destroy(initiator->library, initiator->cache);
    krb5_free_context(initiator->library);
    g_free(initiator);
}

static bool advance(Initiator *initiator, gss_OID mechanism, OM_uint32 flags, Bytes challenge,
                    GByteArray *response, GError **error)
{
    OM_uint32 minor = 0;
    gss_buffer_desc input = buffer_of(challenge);
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    OM_uint32 major = gss_init_sec_context(
        &minor, initiator->credentials, &initiator->context, initiator->service, mechanism, flags,
        GSS_C_INDEFINITE, GSS_C_NO_CHANNEL_BINDINGS, &input, NULL, &output, NULL, NULL);
    move(&output, response);
    initiator->is_established = major == GSS_S_COMPLETE;
    return check(major, &minor, error);
}

static bool wrap(Initiator *initiator, Bytes plain, GByteArray *out, GError **error)
{
    OM_uint32 minor = 0;
    gss_buffer_desc input = buffer_of(plain);
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    OM_uint32 major = gss_wrap(&minor, initiator->context, initiator->agreed == PROTECT_PRIVACY,
                               GSS_C_QOP_DEFAULT, &input, NULL, &output);
    move(&output, out);
    return check(major, &minor, error);
}

static bool unwrap(Initiator *initiator, Bytes wrapped, GByteArray *out, GError **error)
{
    OM_uint32 minor = 0;
    int was_sealed = 0;
    gss_buffer_desc input = buffer_of(wrapped);
    gss_buffer_desc output = GSS_C_EMPTY_BUFFER;
    OM_uint32 major = gss_unwrap(&minor, initiator->context, &input, &output, &was_sealed, NULL);
    move(&output, out);
    return check(major, &minor, error) &&
           (was_sealed || initiator->agreed != PROTECT_PRIVACY ||
            error_set(error, ERR_PROTOCOL, "Kerberos: a message came in the clear"));
}

/* An offer and its answer each have a byte of protections, and the size of the largest frame. */
static bool answer_offer(Initiator *initiator, Bytes challenge, GByteArray *response,
                         GError **error)
{
    g_autoptr(GByteArray) offer = g_byte_array_new();
    if (!unwrap(initiator, challenge, offer, error))
        return false;
    if (offer->len != OFFER_BYTES || !(offer->data[0] & PROTECT_ANY))
        return error_set(error, ERR_PROTOCOL, "Kerberos: the server's offer is malformed");
    int strongest = g_bit_nth_msf(offer->data[0] & initiator->accepted, -1);
    if (strongest < 0)
        return error_set(error, ERR_DENIED,
                         "Kerberos: the server's protection, %s, is not the one asked for",
                         protection_names[g_bit_nth_msf(offer->data[0] & PROTECT_ANY, -1)]);
    Protection chosen = (Protection)(1UL << strongest);
    OM_uint32 minor = 0;
    OM_uint32 largest = offer->data[1] << 16 | offer->data[2] << 8 | offer->data[3];
    initiator->most_plain = MAX_FRAME;
    if (chosen != PROTECT_LOGIN &&
        !check(gss_wrap_size_limit(&minor, initiator->context, chosen == PROTECT_PRIVACY,
                                   GSS_C_QOP_DEFAULT, largest, &initiator->most_plain),
               &minor, error))
        return false;
    if (!initiator->most_plain)
        return error_set(error, ERR_PROTOCOL, "Kerberos: the server's frames are too small");
    uint32_t answer = GUINT32_TO_BE(chosen << 24 | (chosen == PROTECT_LOGIN ? 0 : MAX_FRAME));
    if (!wrap(initiator, (Bytes){(uint8_t *)&answer, sizeof answer}, response, error))
        return false;
    initiator->agreed = chosen;
    return true;
}

bool initiator_step(Initiator *initiator, Bytes challenge, GByteArray *response, GError **error)
{
    if (initiator->agreed)
        return error_set(error, ERR_PROTOCOL, "Kerberos: the server does not end the login");
    return initiator->is_established
               ? answer_offer(initiator, challenge, response, error)
               : advance(initiator, gss_mech_krb5, SASL_FLAGS, challenge, response, error);
}

Protection initiator_protection(const Initiator *initiator)
{
    return initiator->agreed;
}

bool initiator_put_frames(Initiator *initiator, Bytes plain, GByteArray *out, GError **error)
{
    for (size_t done = 0; done < plain.length; done += initiator->most_plain) {
        Bytes part = {plain.data + done, MIN(plain.length - done, initiator->most_plain)};
        guint start = out->len;
        g_byte_array_set_size(out, start + sizeof(uint32_t));
        if (initiator->agreed == PROTECT_LOGIN)
            g_byte_array_append(out, part.data, (guint)part.length);
        else if (!wrap(initiator, part, out, error))
            return false;
        uint32_t length = GUINT32_TO_BE(out->len - start - sizeof length);
        memcpy(out->data + start, &length, sizeof length);
    }
    return true;
}

bool initiator_take_frame(Initiator *initiator, Bytes frame, GByteArray *out, GError **error)
{
    if (initiator->agreed != PROTECT_LOGIN)
        return unwrap(initiator, frame, out, error);
    g_byte_array_append(out, frame.data, (guint)frame.length);
    return true;
}

char *initiator_negotiate(const char *service, GBytes *ticket, GError **error)
{
    g_autoptr(Initiator) initiator = initiator_new(service, ticket, PROTECT_LOGIN, error);
    g_autoptr(GByteArray) token = g_byte_array_new();
    if (!initiator ||
        !advance(initiator, &gssapi_spnego, GSS_C_MUTUAL_FLAG, (Bytes){0}, token, error))
        return NULL;
    g_autofree char *encoded = g_base64_encode(token->data, token->len);
    return g_strconcat("Negotiate ", encoded, NULL);
}
