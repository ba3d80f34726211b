#include "server/wire/login.h"

#include "base/error.h"
#include "server/core/auth/negotiation.h"
#include "server/wire/wrapping.h"

static void set_user(Client *client, const char *user)
{
    g_free(client->user);
    client->user = g_strdup(user);
    g_clear_pointer(&client->principal, g_free);
}

bool call_check_password(Call *call, const char *user, const char *password, GError **error)
{
    Client *client = call->client;
    if (!call->login) {
        Credentials credentials = {user, password, client->seat.address,
                                   .is_repeated = channel_is_http(client->channel),
                                   .opens_session = call->request != NULL};
        call->login = gate_check(client->server->gate, &credentials, client->wake);
    }
    if (login_is_pending(call->login))
        return false;
    set_user(client, login_account(call->login, error));
    client->method = login_method(call->login);
    client->is_dismissed = !client->user;
    return true;
}

static void add_header(void *channel, const char *name, const char *value)
{
    g_string_append_printf(((Channel *)channel)->headers, "%s: %s\r\n", name, value);
}

/* False if the client has brought nothing for Kerberos. */
static bool negotiate(Client *client)
{
    Negotiator *negotiator = client->server->negotiator;
    Channel *channel = client->channel;
    g_autoptr(GBytes) token = g_steal_pointer(&channel->token);
    if (!negotiator || channel->user)
        return false;
    if (!client->negotiation)
        client->negotiation =
            channel_is_http(channel)
                ? negotiation_over_http(negotiator, token, channel->cookies, client->seat.address,
                                        client->wake)
                : negotiation_over_sasl(negotiator, client->seat.address, client->wake);
    if (token && !channel_is_http(channel))
        negotiation_respond(client->negotiation, token);
    return client->negotiation != NULL;
}

static void accept_proof(Client *client, const Proof *proof)
{
    Channel *channel = client->channel;
    client->method = "kerberos";
    client->principal = g_strdup(proof->principal);
    if (channel_is_http(channel)) {
        negotiation_add_headers(client->negotiation, add_header, channel);
        return;
    }
    channel->do_as = g_strdup(proof->acts_for);
    channel->mode = CHANNEL_FRAMED;
    Acceptor *acceptor = negotiation_take_acceptor(client->negotiation);
    if (acceptor)
        client->wrapping = wrapping_new(client, acceptor);
}

static bool answer_negotiation(Call *call)
{
    Client *client = call->client;
    if (negotiation_is_pending(client->negotiation))
        return false;
    g_autoptr(GError) error = NULL;
    const Proof *proof = negotiation_proof(client->negotiation, &error);
    if (proof && !proof->user) {
        const GByteArray *challenge = negotiation_challenge(client->negotiation);
        sasl_append(call->reply, SASL_OK, challenge->data, challenge->len);
        return true;
    }
    set_user(client, proof ? proof->user : NULL);
    if (proof)
        accept_proof(client, proof);
    client->is_dismissed = !proof;
    g_clear_pointer(&client->negotiation, negotiation_free);
    channel_answer_login(client->channel, call->reply, error);
    return true;
}

bool call_log_in(Call *call)
{
    Client *client = call->client;
    const Channel *channel = client->channel;
    g_autoptr(GError) error = NULL;
    if (negotiate(client))
        return answer_negotiation(call);
    if (!client->server->gate) {
        set_user(client, channel->user);
    } else if (!channel->user) {
        /* Some HTTP clients wait to be asked, so this is no failure. */
        error_set(&error, ERR_DENIED, "%s", post_demand(channel->schemes));
        client->is_dismissed = true;
    } else if (!call_check_password(call, channel->user, channel->password, &error)) {
        return false;
    }
    channel_answer_login(channel, call->reply, error);
    return true;
}
