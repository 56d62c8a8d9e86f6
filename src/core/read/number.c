#include "core/read/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const double pc_powers_of_ten[PC_EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* The digits of a number from its first that is not 0, and the power of ten that scales them. */
typedef struct {
  const char *first, *end; /* a decimal mark may lie between them */
  uint64_t digits;         /* valid up to PC_WORD_DIGITS of them */
  size_t count;
  long long exponent;
} decimal;

static const char *skip_zeros(const char *p) {
  while (*p == '0')
    p++;
  return p;
}

static bool read_digits(const char *text, char mark, decimal *number) {
  number->first = skip_zeros(text);
  const char *p = pc_append_digits(number->first, &number->digits);
  bool any = p > text;
  number->count = (size_t)(p - number->first);
  if (*p == mark) {
    const char *fraction = p + 1, *significant = fraction;
    if (number->count == 0)
      number->first = significant = skip_zeros(fraction);
    p = pc_append_digits(significant, &number->digits);
    number->count += (size_t)(p - significant);
    number->exponent = fraction - p;
    any = any || p > fraction;
  }
  number->end = p;
  return any;
}

static const char *read_exponent(const char *text, long long *exponent) {
  const long long beyond_any_text = 1000000000000000;
  if ((*text | ' ') != 'e')
    return text;
  const char *p = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!pc_is_digit(*p))
    return text;
  long long size = 0;
  for (; pc_is_digit(*p); p++)
    size = size < beyond_any_text ? size * 10 + (*p - '0') : size;
  *exponent += text[1] == '-' ? -size : size;
  return p;
}

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 uint128;

static double power_of_two(int exponent) {
  uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double power;
  memcpy(&power, &bits, sizeof power);
  return power;
}

/* 10^k is 5^k · 2^k, and 5^k fits in 64 bits up to k = 27. So integers give the result with one rounding. */
bool pc_scale_digits(uint64_t digits, long long exponent, double *value) {
  static const uint64_t FIVES[] = {1,
                                   5,
                                   25,
                                   125,
                                   625,
                                   3125,
                                   15625,
                                   78125,
                                   390625,
                                   1953125,
                                   9765625,
                                   48828125,
                                   244140625,
                                   1220703125,
                                   6103515625,
                                   30517578125,
                                   152587890625,
                                   762939453125,
                                   3814697265625,
                                   19073486328125,
                                   95367431640625,
                                   476837158203125,
                                   2384185791015625,
                                   11920928955078125,
                                   59604644775390625,
                                   298023223876953125,
                                   1490116119384765625,
                                   7450580596923828125};
  if (digits == 0 || llabs(exponent) >= (long long)(sizeof FIVES / sizeof *FIVES))
    return false;
  int k = (int)llabs(exponent);
  uint64_t five = FIVES[k];
  if (exponent >= 0) {
    *value = (double)((uint128)digits * five) * power_of_two(k);
    return true;
  }
  /* The quotient has 62 or 63 bits. Its last one records a remainder, which breaks what looks like a tie. */
  int up = __builtin_clzll(digits), down = __builtin_clzll(five);
  uint128 dividend = (uint128)(digits << up) << 62;
  uint64_t divisor = five << down, quotient = (uint64_t)(dividend / divisor);
  quotient |= (uint128)quotient * divisor != dividend;
  *value = (double)(int64_t)quotient * power_of_two(down - up - 62 - k);
  return true;
}
#else
bool pc_scale_digits(uint64_t digits, long long exponent, double *value) {
  (void)digits, (void)exponent, (void)value;
  return false;
}
#endif

/* Only the decimal mark follows the locale, so strtod gets the digits without one. */
static double convert_by_strtod(const decimal *number) {
  enum { DECIDING_DIGITS = 768 }; /* no tie between two doubles has more */
  char text[DECIDING_DIGITS + 32];
  size_t length = 0;
  for (const char *p = number->first; p < number->end && length <= DECIDING_DIGITS; p++)
    if (pc_is_digit(*p) && (length < DECIDING_DIGITS || *p != '0'))
      text[length++] = *p;
  snprintf(text + length, sizeof text - length, "e%lld",
           number->exponent + (long long)(number->count - length));
  return strtod(text, NULL);
}

const char *pc_parse_number(const char *text, char mark, double *value) {
  decimal number = {0};
  if (!read_digits(text + (*text == '-' || *text == '+'), mark, &number))
    return NULL;
  const char *end = read_exponent(number.end, &number.exponent);
  double size = 0;
  if (number.count > PC_WORD_DIGITS ||
      (number.count > 0 && !pc_scale_digits(number.digits, number.exponent, &size)))
    size = convert_by_strtod(&number);
  *value = copysign(size, (double)(1 - 2 * (*text == '-')));
  return isinf(size) ? NULL : end;
}
