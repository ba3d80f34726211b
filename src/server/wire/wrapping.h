/*
 * A connection whose frames SASL signs or seals. Its channel gets the bytes that they hold, and a
 * message may span frames. Large frames are worked on by a paced thread, as large calls are.
 */
#pragma once

#include "server/core/auth/kerberos/acceptor.h"
#include "server/wire/call.h"

/* Takes over the acceptor. */
Wrapping *wrapping_new(Client *client, Acceptor *acceptor);

/* No call of its client may be away. */
void wrapping_free(Wrapping *wrapping);

/* What has come and is still wrapped. Append what arrives. */
GByteArray *wrapping_input(const Wrapping *wrapping);

/* These two return as call_do does. The first gives the channel what the whole frames hold. */
bool call_unwrap(Call *call);
bool call_wrap(Call *call);

/* After one of these the connection must be closed. */
const GError *wrapping_fault(const Wrapping *wrapping);
