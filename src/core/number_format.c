#include "core/number_format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The locale's decimal mark, which may take several bytes, is whatever is not part of a C number. */
static void use_decimal_point(char *text) {
  char *mark = text + strspn(text, "+-0123456789e");
  if (*mark == '\0')
    return;
  const char *fraction = mark + strcspn(mark, "0123456789");
  *mark = '.';
  memmove(mark + 1, fraction, strlen(fraction) + 1);
}

void pc_format_number(double value, char style, int precision, char text[PC_NUMBER_TEXT_SIZE]) {
  if (!isfinite(value)) {
    (void)snprintf(text, PC_NUMBER_TEXT_SIZE, "%s", isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    return;
  }
  (void)snprintf(text, PC_NUMBER_TEXT_SIZE, style == 'f' ? "%.*f" : "%.*g", precision, value);
  use_decimal_point(text);
}

void pc_format_exact(double value, char text[PC_NUMBER_TEXT_SIZE]) {
  int digits = 15;
  /* snprintf and strtod follow the same locale, so the trial needs no translation. */
  for (; digits < PC_MAX_PRECISION; digits++) {
    (void)snprintf(text, PC_NUMBER_TEXT_SIZE, "%.*g", digits, value);
    if (strtod(text, NULL) == value)
      break;
  }
  pc_format_number(value, 'g', digits, text);
}
