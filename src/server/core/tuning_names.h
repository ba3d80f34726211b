/*
 * The settings of Hive, Hadoop and Impala that Penstock does not act on, as patterns with `*`. Each
 * list ends with NULL, and a name belongs to the first that has it. Impala's are spelled out, as
 * its shell takes only those that the server lists.
 */
#pragma once

/* They change an answer or set a limit, so they are taken only where they ask for what holds
 * anyway. */
typedef struct {
    const char *pattern;
    const char *values; /* between bars, and empty if there is none */
    const char *hint;   /* may be NULL */
} FixedSetting;

extern const FixedSetting tuning_fixed[];

/* These go before them in the Impala dialect. */
extern const FixedSetting tuning_fixed_in_impala[];

/* They have no bearing on any answer. The first take a whole number, and the second true or false.
 */
extern const char *const tuning_idle_numbers[];
extern const char *const tuning_idle_flags[];
extern const char *const tuning_idle[];

/* Java classes that only report on a statement. */
extern const char *const tuning_idle_hooks[];

/* Patterns of the names whose values are never shown. */
extern const char *const tuning_secrets[];
