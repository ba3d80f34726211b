/* The grammar's actions for roles and grants. Each that can fail sets parse->error. */
#pragma once

#include "sql/parse.h"

/* Whether a list after GRANT or REVOKE holds roles or privileges is known only at its end. */
void access_add_word(Parse *parse, Phrase word);
bool access_take_roles(Parse *parse);
bool access_take_privileges(Parse *parse);

/* A word that a list of columns has followed. */
bool access_take_columns(Parse *parse, Phrase word);

/* After SET OWNER. */
void access_name_owner(Parse *parse, PrincipalKind kind, Phrase name);

void access_add_principal(Parse *parse, PrincipalKind kind, Phrase name);

/* After ON in SHOW GRANT, a bare ALL is not a table. */
void access_widen_all(Parse *parse);
