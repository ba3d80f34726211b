#include "server/wire/wrapping.h"

#include "base/error.h"
#include "hs2/bytes.h"

/* The loop wraps or unwraps no more than this at once, which is what a TLS record holds. */
#define LIGHT_WRAPPED_BYTES 16384

struct Wrapping {
    Client *client;
    Acceptor *acceptor;
    GByteArray *input;
    size_t ready;      /* the whole frames at its start, while they are being unwrapped */
    size_t kept_bytes; /* by the library, as counted in call_memory */
    GError *fault;
};

Wrapping *wrapping_new(Client *client, Acceptor *acceptor)
{
    Channel *channel = client->channel;
    Wrapping *wrapping = g_new(Wrapping, 1);
    g_byte_array_unref(channel_detach(channel));
    *wrapping = (Wrapping){client, acceptor, .input = channel->input};
    channel->input = g_byte_array_new();
    channel->mode = CHANNEL_UNWRAPPED;
    return wrapping;
}

static void free_buffers(void *data)
{
    Wrapping *wrapping = data;
    acceptor_free(wrapping->acceptor);
    g_byte_array_unref(wrapping->input);
    g_clear_error(&wrapping->fault);
}

void wrapping_free(Wrapping *wrapping)
{
    Client *client = wrapping->client;
    client_give_back(client, wrapping->kept_bytes);
    if (wrapping->kept_bytes + wrapping->input->len > (size_t)4 * LIGHT_BYTES) {
        background_run(client->server->disk, free_buffers, g_free, wrapping);
        return;
    }
    free_buffers(wrapping);
    g_free(wrapping);
}

GByteArray *wrapping_input(const Wrapping *wrapping)
{
    return wrapping->input;
}

const GError *wrapping_fault(const Wrapping *wrapping)
{
    return wrapping->fault;
}

/* Finds the whole frames, and counts the memory that they take. */
static bool admit(Wrapping *wrapping, GError **error)
{
    const GByteArray *input = wrapping->input;
    size_t largest = 0;
    while (input->len - wrapping->ready >= FRAME_HEADER) {
        size_t length = bytes_get_u32(input->data + wrapping->ready);
        if (!length || length > ACCEPTOR_MAX_FRAME)
            return error_set(error, ERR_PROTOCOL, "the frame is %s",
                             length ? "over the size limit" : "empty");
        if (input->len - wrapping->ready - FRAME_HEADER < length)
            break;
        wrapping->ready += FRAME_HEADER + length;
        largest = MAX(largest, length);
    }
    size_t kept = largest > UNCOUNTED_BYTES ? largest * ACCEPTOR_COPIES : 0;
    if (kept > wrapping->kept_bytes) {
        if (!client_keep(wrapping->client, kept - wrapping->kept_bytes, error))
            return false;
        wrapping->kept_bytes = kept;
    }
    return client_reserve(wrapping->client, input->len + channel_backlog(wrapping->client->channel),
                          error);
}

static void unwrap(Call *call)
{
    Wrapping *wrapping = call->client->wrapping;
    g_autoptr(GByteArray) input = wrapping->input;
    acceptor_unwrap(wrapping->acceptor, (Bytes){input->data, wrapping->ready},
                    call->client->channel->input, &wrapping->fault);
    wrapping->input = g_byte_array_append(g_byte_array_new(), input->data + wrapping->ready,
                                          input->len - (guint)wrapping->ready);
}

bool call_unwrap(Call *call)
{
    Wrapping *wrapping = call->client->wrapping;
    if (!wrapping->ready && (!admit(wrapping, &wrapping->fault) || !wrapping->ready))
        return true;
    if (!call_do(call, unwrap, wrapping->ready > LIGHT_WRAPPED_BYTES))
        return false;
    call->work = NULL; /* the call may have more frames */
    wrapping->ready = 0;
    return true;
}

static void wrap(Call *call)
{
    Wrapping *wrapping = call->client->wrapping;
    g_autoptr(GByteArray) plain = call->reply;
    call->reply = g_byte_array_sized_new(plain->len);
    acceptor_wrap(wrapping->acceptor, (Bytes){plain->data, plain->len}, call->reply,
                  &wrapping->fault);
}

bool call_wrap(Call *call)
{
    return call_do(call, wrap, call->reply->len > LIGHT_WRAPPED_BYTES);
}
