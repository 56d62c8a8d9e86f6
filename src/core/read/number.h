/* Decimal text to the nearest double, the same in every locale. */
#ifndef PACILE_CORE_READ_NUMBER_H
#define PACILE_CORE_READ_NUMBER_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Digits that always fit in 64 bits, and those that always fit in a double. */
enum { PC_WORD_DIGITS = 19, PC_EXACT_DIGITS = 15 };

#define PC_EACH_BYTE UINT64_C(0x0101010101010101)

extern const double pc_powers_of_ten[PC_EXACT_DIGITS + 1];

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

/* The double nearest to digits · 10^exponent. False for 0, and if the exponent is too large for the quick
 * way. */
bool pc_scale_digits(uint64_t digits, long long exponent, double *value);

/* The number that eight digits spell, a byte each. Neighbours merge into two, four and eight of them. */
static inline uint64_t pc_merge_digits(uint64_t word) {
  word = word * (1 + (10 << 8)) >> 8 & 0x00FF00FF00FF00FF;
  word = word * (1 + (100 << 16)) >> 16 & 0x0000FFFF0000FFFF;
  return word * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Some of the high four bits of each byte above 9, and perhaps of the byte after it. */
static inline uint64_t pc_non_digits(uint64_t word) {
  return (word | (word + PC_EACH_BYTE * 6)) & PC_EACH_BYTE * 0xF0;
}

/* Signs are unpredictable, so this one is set without a branch. */
static inline double pc_with_sign(double size, uint64_t negative) {
  uint64_t bits;
  memcpy(&bits, &size, sizeof bits);
  bits |= negative << 63;
  memcpy(&size, &bits, sizeof bits);
  return size;
}

/* As pc_append_digits, but eight at a time while the text, which stops at `end`, has so many. */
static inline const char *pc_append_many_digits(const char *p, const char *end, uint64_t *digits) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
  static const uint32_t SCALES[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
  for (; end - p >= 8; p += 8) {
    uint64_t word;
    memcpy(&word, p, sizeof word);
    word ^= PC_EACH_BYTE * '0';
    uint64_t others = pc_non_digits(word);
    if (others) {
      int count = __builtin_ctzll(others) / 8;
      *digits = *digits * SCALES[count] + pc_merge_digits(word << 8 << (56 - 8 * count));
      return p + count;
    }
    *digits = *digits * 100000000 + pc_merge_digits(word);
  }
#else
  (void)end;
#endif
  return pc_append_digits(p, digits);
}

/* As pc_parse_number, with plain decimals done in line. It may look ahead as far as `end`. */
__attribute__((always_inline)) static inline const char *pc_scan_number(const char *text, const char *end,
                                                                        char mark, double *value) {
  uint64_t negative = *text == '-', digits = 0;
  const char *first = text + negative, *p = pc_append_digits(first, &digits);
  size_t count = (size_t)(p - first), decimals = 0;
  if (*p == mark) {
    first = p + 1;
    p = pc_append_many_digits(first, end, &digits);
    decimals = (size_t)(p - first);
    count += decimals;
  }
  if (count == 0 || count > PC_WORD_DIGITS || (*p | ' ') == 'e')
    return pc_parse_number(text, mark, value);
  double size;
  /* One division of two exact doubles rounds correctly. */
  if (count <= PC_EXACT_DIGITS && FLT_EVAL_METHOD == 0)
    size = (double)(int64_t)digits / pc_powers_of_ten[decimals];
  else if (!pc_scale_digits(digits, -(long long)decimals, &size))
    return pc_parse_number(text, mark, value);
  *value = pc_with_sign(size, negative);
  return p;
}

#endif
