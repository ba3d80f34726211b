#include "server/wire/client.h"

#include "base/text.h"

static Quota *current_quota(const Client *client)
{
    Quota *quota = &client->wire->memory;
    quota->total = client->server->settings->call_memory;
    quota->reserved_percent = client->server->settings->reserved_percent;
    return quota;
}

/* The name does not change while anything is held. */
static Holder find_holder(Client *client)
{
    Holder holder = client->payer.holder;
    if (!client->held_bytes) {
        g_free(client->holder);
        client->holder = holder.name    ? g_strdup(holder.name)
                         : client->user ? text_fold(client->user)
                                        : g_strdup(client->seat.address);
    }
    holder.name = client->holder;
    return holder;
}

static bool needs_more(const Client *client, size_t bytes)
{
    return bytes > UNCOUNTED_BYTES && bytes > client->held_bytes;
}

bool client_has_room(Client *client, size_t bytes)
{
    return !needs_more(client, bytes) ||
           quota_judge(current_quota(client), find_holder(client),
                       (int64_t)(bytes - client->held_bytes)) == QUOTA_ALLOWED;
}

bool client_reserve(Client *client, size_t bytes, GError **error)
{
    if (!needs_more(client, bytes))
        return true;
    if (!quota_take(current_quota(client), find_holder(client),
                    (int64_t)(bytes - client->held_bytes), error))
        return false;
    client->held_bytes = bytes;
    return true;
}

void client_hold(Client *client, size_t bytes)
{
    bytes = bytes > UNCOUNTED_BYTES ? bytes : 0;
    if (bytes == client->held_bytes)
        return;
    quota_add(current_quota(client), find_holder(client).name,
              (int64_t)bytes - (int64_t)client->held_bytes);
    client->held_bytes = bytes;
}

bool client_keep(Client *client, size_t bytes, GError **error)
{
    Holder holder = {client->user, client->payer.holder.has_reserve};
    return quota_take(current_quota(client), holder, (int64_t)bytes, error);
}

void client_give_back(Client *client, size_t bytes)
{
    if (bytes)
        quota_add(current_quota(client), client->user, -(int64_t)bytes);
}
