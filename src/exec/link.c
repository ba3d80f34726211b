#include "exec/link.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor.h"

const char *const role_names[ROLE_COUNT] = {"executor", "analyzer", "reader", "recaller"};

/* Being paused and resumed cuts a transfer short. */
static bool transfer(int socket, char *at, size_t length, bool sending)
{
    while (length > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(sending ? send(socket, at, length, MSG_NOSIGNAL)
                                                   : recv(socket, at, length, MSG_WAITALL));
        if (count <= 0)
            return false;
        at += count;
        length -= (size_t)count;
    }
    return true;
}

bool link_send(int socket, const void *bytes, size_t length)
{
    return transfer(socket, (char *)bytes, length, true);
}

bool link_receive(int socket, void *bytes, size_t length)
{
    return transfer(socket, bytes, length, false);
}

bool link_send_descriptor(int socket, FrameType type, int passed)
{
    FrameHeader header = {type, 0};
    return descriptor_send(socket, &header, sizeof header, passed);
}

bool link_receive_header(int socket, FrameHeader *header, int *passed)
{
    ssize_t count = descriptor_receive(socket, header, sizeof *header, passed);
    return count > 0 &&
           link_receive(socket, (char *)header + count, sizeof *header - (size_t)count);
}
