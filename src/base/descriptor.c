#include "base/descriptor.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr head;
    char room[CMSG_SPACE(sizeof(int))];
} Enclosure;

static struct msghdr message_of(struct iovec *part, Enclosure *enclosure)
{
    return (struct msghdr){.msg_iov = part,
                           .msg_iovlen = 1,
                           .msg_control = enclosure,
                           .msg_controllen = sizeof *enclosure};
}

bool descriptor_send(int socket, const void *bytes, size_t length, int passed)
{
    struct iovec part = {(void *)bytes, length};
    Enclosure enclosure = {.room = ""};
    enclosure.head.cmsg_len = CMSG_LEN(sizeof passed);
    enclosure.head.cmsg_level = SOL_SOCKET;
    enclosure.head.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&enclosure.head), &passed, sizeof passed);
    struct msghdr message = message_of(&part, &enclosure);
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == (ssize_t)length;
}

ssize_t descriptor_receive(int socket, void *bytes, size_t length, int *passed)
{
    struct iovec part = {bytes, length};
    Enclosure enclosure;
    struct msghdr message = message_of(&part, &enclosure);
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (count > 0 && CMSG_FIRSTHDR(&message))
        memcpy(passed, CMSG_DATA(&enclosure.head), sizeof *passed);
    return count;
}
