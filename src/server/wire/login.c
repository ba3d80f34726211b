#include "server/wire/login.h"

#include "base/error.h"

static void set_user(Client *client, const char *user)
{
    g_free(client->user);
    client->user = g_strdup(user);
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

bool call_log_in(Call *call)
{
    Client *client = call->client;
    const Channel *channel = client->channel;
    g_autoptr(GError) error = NULL;
    if (!client->server->gate) {
        set_user(client, channel->user);
    } else if (!channel->user) {
        /* Some HTTP clients wait to be asked, so this is no failure. */
        error_set(&error, ERR_DENIED, "A user and password are needed");
        client->is_dismissed = true;
    } else if (!call_check_password(call, channel->user, channel->password, &error)) {
        return false;
    }
    channel_answer_login(channel, call->reply, error);
    return true;
}
