/* Bytes on a Unix socket, with a file descriptor beside them. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* False, with errno set, unless all of them went. */
bool descriptor_send(int socket, const void *bytes, size_t length, int passed);

/* Returns what recv would. It leaves *passed alone if none comes. */
ssize_t descriptor_receive(int socket, void *bytes, size_t length, int *passed);
