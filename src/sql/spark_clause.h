/* The grammar's actions for Spark's forms of CREATE TABLE. Each that can fail sets parse->error. */
#pragma once

#include "sql/parse.h"

bool spark_clause_using(Parse *parse, Phrase provider);
bool spark_clause_option(Parse *parse, Phrase name, Phrase value);

/* Does definition_finish, with what USING, OPTIONS and OR REPLACE add to it. */
bool spark_clause_finish(Parse *parse);
