/* Checks tokens, and passwords on threads of its own, and records the failures. */
#pragma once

#include "server/core/auth/directory.h"
#include "server/core/auth/passwords.h"
#include "server/core/server.h"

typedef struct Login Login;

typedef struct {
    const char *user; /* this and the password are any bytes, or NULL */
    const char *password;
    const char *address;
    bool is_repeated;   /* they come with each call, so a success is remembered for a while */
    bool opens_session; /* so the directory's grace does not serve */
} Credentials;

/* Only for a server whose authentication is not none. */
Gate *gate_new(Server *server);

/* Every login must have been freed. */
void gate_free(Gate *gate);

/* Shares both, which may be NULL. It forgets earlier successes, but for a directory's that is down.
 */
void gate_configure(Gate *gate, Passwords *passwords, Directory *directory);

/* If the login is pending on return, `wake` is made active when it has ended. */
Login *gate_check(Gate *gate, const Credentials *credentials, struct event *wake);

/* The same for a bearer token. That takes no time, so the login is never pending. */
Login *gate_check_token(Gate *gate, const char *token, const char *address);

/* For a method that checks for itself. ERR_LIMIT if this name has failed too often from there. */
bool gate_check_throttle(Gate *gate, const char *user, const char *address, GError **error);

/* Counts its failure towards that, and logs and audits it. */
void gate_count_failure(Gate *gate, const char *user, const char *address, const char *cause);

bool login_is_pending(const Login *login);

/*
 * The account's folded name. NULL with ERR_DENIED, with ERR_LIMIT if it was not even checked, or
 * with ERR_TIMEOUT if the directory could not check it.
 */
const char *login_account(const Login *login, GError **error);

/* Of one that has passed: what checked it, such as "file". */
const char *login_method(const Login *login);

/* It may be pending. */
void login_free(Login *login);
