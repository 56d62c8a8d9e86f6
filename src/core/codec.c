#include "core/codec.h"

#include <limits.h>
#include <string.h>

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { DIGITS = 64 };

size_t pc_base64_encode(const unsigned char *bytes, size_t count, char *text) {
  size_t length = 0;
  for (size_t start = 0; start < count; start += 3) {
    size_t left = count - start;
    uint32_t group = 0;
    for (size_t k = 0; k < 3; k++)
      group = group << 8 | (k < left ? bytes[start + k] : 0U);
    for (size_t k = 0; k < 4; k++)
      text[length++] = (char)(k <= left ? ALPHABET[group >> (18 - 6 * k) & (DIGITS - 1)] : '=');
  }
  return length;
}

bool pc_base64_decode(const char *text, size_t length, unsigned char *bytes, size_t *count) {
  if (length % 4 != 0)
    return false;
  unsigned char digit_of[UCHAR_MAX + 1];
  memset(digit_of, DIGITS, sizeof digit_of);
  for (size_t digit = 0; digit < DIGITS; digit++)
    digit_of[(unsigned char)ALPHABET[digit]] = (unsigned char)digit;
  for (int padding = 0; padding < 2 && length > 0 && text[length - 1] == '='; padding++)
    length--;
  uint32_t bits = 0;
  unsigned held = 0;
  size_t written = 0;
  for (size_t k = 0; k < length; k++) {
    uint32_t digit = digit_of[(unsigned char)text[k]];
    if (digit == DIGITS)
      return false;
    bits = bits << 6 | digit;
    held += 6;
    if (held >= 8) {
      held -= 8;
      bytes[written++] = (unsigned char)(bits >> held);
    }
  }
  *count = written;
  return true;
}

uint64_t pc_checksum(const unsigned char *bytes, size_t count) {
  uint64_t hash = 0xCBF29CE484222325U;
  for (size_t k = 0; k < count; k++)
    hash = (hash ^ bytes[k]) * 0x100000001B3U;
  return hash;
}
