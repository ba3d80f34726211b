/*
 * The settings of Hive, Hadoop and Impala that Penstock does not act on, as patterns with `*`. Each
 * list ends with NULL, and a name belongs to the first that has it.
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

/* They have no bearing on any answer. The first take a whole number, and the second true or false.
 */
extern const char *const tuning_idle_numbers[];
extern const char *const tuning_idle_flags[];
extern const char *const tuning_idle[];

/* Java classes that only report on a statement. */
extern const char *const tuning_idle_hooks[];

/* Any other name under `hive.` has no bearing either, unless it matches one of these. */
extern const char *const tuning_limit_words[];
