/* With hive.support.quoted.identifiers=standard, double quotes hold a name. */
#pragma once

/*
 * The same statement with those names in backticks. So nothing else that reads SQL needs to know
 * the setting, and what is stored means the same in every session.
 */
char *quoting_respell(const char *statement);
