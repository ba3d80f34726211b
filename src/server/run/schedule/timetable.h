/* Wakes the server when a schedule is due or the wall clock is set, and at no other time. */
#pragma once

#include "server/core/server.h"

/* Makes the switch that was missed while the server was down. The clerk must have had no job. */
Timetable *timetable_new(Server *server, GError **error);

/* The clerk must have finished its jobs. */
void timetable_free(Timetable *timetable);

/* For when the schedules have changed. */
void timetable_review(Timetable *timetable);
