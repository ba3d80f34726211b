#include "cli/client/password.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_LINE 4096

bool password_ask(Target *target, GError **error)
{
    struct termios usual;
    int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (fd < 0 || tcgetattr(fd, &usual) < 0) {
        if (fd >= 0)
            close(fd);
        return error_set(error, ERR_INVALID, "There is no terminal to ask for a password; use -w");
    }
    /* Ctrl-C ends the line in place of the process, which would leave the echo off. */
    struct termios quiet = usual;
    quiet.c_lflag = (usual.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ISIG);
    quiet.c_cc[VEOL] = usual.c_cc[VINTR];
    tcsetattr(fd, TCSAFLUSH, &quiet);
    g_autofree char *address = target_address(target);
    g_autofree char *login = g_strconcat(target->user, " at ", address, NULL);
    g_autofree char *shown = text_printable(login, -1);
    dprintf(fd, "Password for %s: ", shown);
    char line[MAX_LINE];
    ssize_t length = read(fd, line, sizeof line);
    tcsetattr(fd, TCSANOW, &usual);
    dprintf(fd, "\n");
    close(fd);

    bool given = length > 0 && line[length - 1] == '\n';
    if (given) {
        line[length - 1] = '\0';
        target_set_login(target, NULL, line);
    }
    explicit_bzero(line, sizeof line);
    return given || error_set(error, ERR_CANCELLED, "No password was given");
}
