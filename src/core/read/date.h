/* ISO 8601 dates, and the numbers that stand for one as features. */
#ifndef PACILE_CORE_READ_DATE_H
#define PACILE_CORE_READ_DATE_H

#include <stdbool.h>

/* Days since 1970 in UTC; then, on the writer's own clock, the month, the weekday (Monday is 1) and the hour.
 */
enum { PC_DATE_PARTS = 4 };

/*
 * Reads a date, perhaps with a time and an offset from UTC. Fractions of a second are dropped. The result is
 * a stamp: one double that holds both the clock's time and its offset. 0 is the start of 1970.
 */
bool pc_parse_date(const char *text, const char *end, double *stamp);

/* False for a number that is no stamp. */
bool pc_date_parts(double stamp, double parts[PC_DATE_PARTS]);

#endif
