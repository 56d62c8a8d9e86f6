/* Decimal text to the nearest double, the same in every locale. */
#ifndef PACILE_CORE_READ_NUMBER_H
#define PACILE_CORE_READ_NUMBER_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Digits that always fit in 64 bits, and those that always fit in a double. */
enum { PC_WORD_DIGITS = 19, PC_EXACT_DIGITS = 15, PC_EXACT_POWERS = 23 };

extern const double pc_powers_of_ten[PC_EXACT_POWERS];

/*
 * Reads [sign] digits [mark digits] [e [sign] digits] and returns where it ends. Returns NULL if no number
 * starts here or it overflows. The text must end in a byte that is no part of a number.
 */
const char *pc_parse_number(const char *text, char mark, double *value);

static inline bool pc_is_digit(char c) {
  return (unsigned char)(c - '0') < 10;
}

static inline const char *pc_append_digits(const char *p, uint64_t *digits) {
  uint64_t sum = *digits;
  for (; pc_is_digit(*p); p++)
    sum = sum * 10 + (uint64_t)(*p - '0');
  *digits = sum;
  return p;
}

/* As pc_parse_number, with short decimals done in line: one division of two exact doubles rounds correctly.
 */
static inline const char *pc_scan_number(const char *text, char mark, double *value) {
  uint64_t negative = *text == '-', digits = 0;
  const char *first = text + negative, *p = pc_append_digits(first, &digits);
  size_t count = (size_t)(p - first), decimals = 0;
  if (*p == mark) {
    first = p + 1;
    p = pc_append_digits(first, &digits);
    decimals = (size_t)(p - first);
  }
  if (count + decimals - 1 >= PC_EXACT_DIGITS || (*p | ' ') == 'e' || FLT_EVAL_METHOD != 0)
    return pc_parse_number(text, mark, value);
  double size = (double)(int64_t)digits / pc_powers_of_ten[decimals];
  /* Signs are unpredictable, so this one is set without a branch. */
  uint64_t bits;
  memcpy(&bits, &size, sizeof bits);
  bits |= negative << 63;
  memcpy(value, &bits, sizeof bits);
  return p;
}

#endif
