/* Asks PAM about a password. */
#pragma once

#include <stdbool.h>

/*
 * Whether the password is right and the account may be used. It blocks. `service` is a name in
 * /etc/pam.d, or the path of such a file.
 */
bool pam_accepts(const char *service, const char *user, const char *password, const char *address);
