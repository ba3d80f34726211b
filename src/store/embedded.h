/* The files of sysdb/, which scripts/embed-sql compiles into the programs. */
#pragma once

typedef struct {
    int format; /* that it makes */
    const char *sql;
} Migration;

/* In order. The first starts from nothing, and one with no SQL ends the list. */
extern const Migration embedded_migrations[];
extern const char embedded_views[];
