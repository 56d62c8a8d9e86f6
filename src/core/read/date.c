#include "core/read/date.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/read/number.h"

/* A stamp is seconds * OFFSETS + the offset in minutes, which is exact for the years 0 to 9999. */
enum { OFFSETS = 4096, DAY = 86400, DAYS_IN_400_YEARS = 146097 };

typedef struct {
  const char *p, *end;
} cursor;

static bool accept(cursor *at, const char *choices) {
  bool found = at->p < at->end && *at->p && strchr(choices, *at->p);
  at->p += found;
  return found;
}

static bool at_digit(const cursor *at) {
  return at->p < at->end && pc_is_digit(*at->p);
}

/* A number of exactly `digits` digits, from `low` to `high`. */
static bool field(cursor *at, int digits, int low, int high, int *value) {
  for (*value = 0; digits > 0 && at_digit(at); digits--)
    *value = *value * 10 + (*at->p++ - '0');
  return digits == 0 && *value >= low && *value <= high;
}

/* Years are counted from March, so that a leap day comes last, and from -400, so that none is negative. */
static int64_t days_before_march(int64_t year) {
  return year * 365 + year / 4 - year / 100 + year / 400;
}

/* Month 13 is the next January. */
static int64_t day_number(int year, int month, int day) {
  return days_before_march(year + 400 - (month <= 2)) + (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
}

static int month_of(int64_t day) {
  int64_t year = day * 400 / DAYS_IN_400_YEARS + 1;
  while (days_before_march(year) > day)
    year--;
  return (int)(((day - days_before_march(year)) * 5 + 2) / 153 + 2) % 12 + 1;
}

static bool read_day(cursor *at, int64_t *days) {
  int year, month, day = 1;
  if (!field(at, 4, 0, 9999, &year))
    return false;
  bool marked = accept(at, "-/");
  if (!field(at, 2, 1, 12, &month))
    return false;
  if ((!marked || accept(at, "-/")) && !field(at, 2, 1, 31, &day))
    return false;
  *days = day_number(year, month, day) - day_number(1970, 1, 1);
  return day_number(year, month, day) < day_number(year, month + 1, 1);
}

/* An optional further field of a time, with or without its colon. */
static bool read_sixtieths(cursor *at, int high, int *value) {
  *value = 0;
  return !(accept(at, ":") || at_digit(at)) || field(at, 2, 0, high, value);
}

static bool read_time(cursor *at, int *seconds) {
  int hour, minute, second;
  if (!field(at, 2, 0, 24, &hour) || !read_sixtieths(at, 59, &minute))
    return false;
  const char *after_minutes = at->p;
  if (!read_sixtieths(at, 60, &second))
    return false;
  if (at->p > after_minutes && accept(at, ".,"))
    while (at_digit(at))
      at->p++;
  *seconds = (hour * 60 + minute) * 60 + second;
  return *seconds <= DAY;
}

static bool read_offset(cursor *at, int *minutes) {
  accept(at, " ");
  if (at->end - at->p == 3 && memcmp(at->p, "UTC", 3) == 0)
    at->p = at->end;
  if (at->p == at->end || accept(at, "Zz"))
    return true;
  int sign = *at->p == '-' ? -1 : 1, hour;
  if (!accept(at, "+-") || !field(at, 2, 0, 23, &hour) || !read_sixtieths(at, 59, minutes))
    return false;
  *minutes = sign * (hour * 60 + *minutes);
  return true;
}

bool pc_parse_date(const char *text, const char *end, double *stamp) {
  cursor at = {text, end};
  int64_t days;
  int seconds = 0, offset = 0;
  if (!read_day(&at, &days))
    return false;
  if (accept(&at, "Tt ") && !(read_time(&at, &seconds) && read_offset(&at, &offset)))
    return false;
  *stamp = (double)((days * DAY + seconds) * OFFSETS + offset);
  return at.p == end;
}

bool pc_date_parts(double stamp, double parts[PC_DATE_PARTS]) {
  double seconds = round(stamp / OFFSETS), days = floor(seconds / DAY);
  if (!(days >= -800000 && days <= 3000000))
    return false;
  int64_t day = (int64_t)days + day_number(1970, 1, 1);
  parts[0] = (seconds - (stamp - seconds * OFFSETS) * 60) / DAY;
  parts[1] = month_of(day);
  parts[2] = (double)((day + 2) % 7 + 1);
  parts[3] = (seconds - days * DAY) / 3600;
  return true;
}
