/* Passwords that have passed, as keyed digests, for the clients that send theirs with each call. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Vouchers Vouchers;

typedef struct {
    char *account;
    int method;
    int64_t checked_at;
    int64_t recheck_at; /* not before this */
} Voucher;

Vouchers *vouchers_new(void);
void vouchers_free(Vouchers *vouchers);

char *vouchers_digest(const Vouchers *vouchers, const char *user, const char *password);

/* Whatever its age, or NULL. It lives until the next change. */
Voucher *vouchers_find(const Vouchers *vouchers, const char *digest);

/* Whether there is one, of any age, for any password of this name as its client gives it. */
bool vouchers_know(const Vouchers *vouchers, const char *user);

/* When there are too many, the one that was checked longest ago goes. */
void vouchers_add(Vouchers *vouchers, const char *digest, const char *user, const char *account,
                  int method);
void vouchers_remove(Vouchers *vouchers, const char *digest);

/* Removes those of all other methods, of which `method` may be none. */
void vouchers_keep_only(Vouchers *vouchers, int method);
