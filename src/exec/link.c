#include "exec/link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const char *const role_names[ROLE_COUNT] = {"executor", "analyzer", "reader", "recaller"};

typedef union {
    struct cmsghdr head;
    char room[CMSG_SPACE(sizeof(int))];
} Enclosure;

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

static struct msghdr message_of(struct iovec *part, Enclosure *enclosure)
{
    return (struct msghdr){.msg_iov = part,
                           .msg_iovlen = 1,
                           .msg_control = enclosure,
                           .msg_controllen = sizeof *enclosure};
}

bool link_send_descriptor(int socket, FrameType type, int passed)
{
    FrameHeader header = {type, 0};
    struct iovec part = {&header, sizeof header};
    Enclosure enclosure = {.room = ""};
    enclosure.head.cmsg_len = CMSG_LEN(sizeof passed);
    enclosure.head.cmsg_level = SOL_SOCKET;
    enclosure.head.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&enclosure.head), &passed, sizeof passed);
    struct msghdr message = message_of(&part, &enclosure);
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof header;
}

bool link_receive_header(int socket, FrameHeader *header, int *passed)
{
    struct iovec part = {header, sizeof *header};
    Enclosure enclosure;
    struct msghdr message = message_of(&part, &enclosure);
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (count > 0 && CMSG_FIRSTHDR(&message))
        memcpy(passed, CMSG_DATA(&enclosure.head), sizeof *passed);
    return count > 0 &&
           link_receive(socket, (char *)header + count, sizeof *header - (size_t)count);
}
