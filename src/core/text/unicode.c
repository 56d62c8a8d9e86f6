#include "core/text/unicode.h"

#include <string.h>
#include <utf8proc.h>

/* The bytes of the character that starts a text, or a negative number if it is ill-formed. */
static ptrdiff_t next_code(const char *text, size_t length, int32_t *code) {
  return utf8proc_iterate((const uint8_t *)text, (ptrdiff_t)length, code);
}

enum { BLOCK = 256, LONGEST = 4 };

/* Without branches, so that it becomes vector code. */
static bool is_plain_block(const char *text) {
  uint8_t odd = 0;
#pragma GCC unroll 16
  for (size_t k = 0; k < BLOCK; k++)
    odd |= (uint8_t)((uint8_t)text[k] | ((uint8_t)text[k] - 1));
  return odd < 0x80;
}

static bool may_be_cut(const char *text, size_t length) {
  return length < LONGEST && (uint8_t)text[length - 1] >= 0x80;
}

size_t pc_find_fault(const char *text, size_t checked, size_t length) {
  size_t at = checked < LONGEST ? 0 : checked - LONGEST + 1;
  while (at > 0 && ((uint8_t)text[at] & 0xC0) == 0x80)
    at--;
  while (at < length) {
    size_t stop = length - at < BLOCK ? length : at + BLOCK;
    if (stop == at + BLOCK && is_plain_block(text + at))
      at = stop;
    while (at < stop) {
      int32_t code;
      ptrdiff_t bytes = (int8_t)text[at] > 0 ? 1 : next_code(text + at, length - at, &code);
      if (bytes < 0 || text[at] == 0)
        return may_be_cut(text + at, length - at) ? length : at;
      at += (size_t)bytes;
    }
  }
  return length;
}

uint32_t pc_fold(uint32_t code) {
  if (code == 0x2018 || code == 0x2019)
    return '\'';
  if (utf8proc_category((int32_t)code) == UTF8PROC_CATEGORY_ZS)
    return ' ';
  int32_t narrow = (int32_t)(code >= 0xFF01 && code <= 0xFF5E ? code - 0xFF01 + '!' : code), folded;
  /* utf8proc has the full folding. Where that gives several letters, as ß gives ss, the simple one is the
   * lower case. */
  bool is_single = utf8proc_decompose_char(narrow, &folded, 1, UTF8PROC_CASEFOLD, NULL) == 1;
  return (uint32_t)(is_single ? folded : utf8proc_tolower(narrow));
}

size_t pc_decompose(int32_t code, int32_t parts[PC_MOST_PARTS]) {
  ptrdiff_t count = utf8proc_decompose_char(code, parts, PC_MOST_PARTS, UTF8PROC_DECOMPOSE, NULL);
  if (count < 1 || count > PC_MOST_PARTS) {
    parts[0] = code;
    return 1;
  }
  return (size_t)count;
}

/* Marks and Hangul's vowels and final consonants join what precedes them. Hangul's syllables have no entry.
 */
static bool may_change(int32_t code) {
  const utf8proc_property_t *property = utf8proc_get_property(code);
  return (property->category >= UTF8PROC_CATEGORY_MN && property->category <= UTF8PROC_CATEGORY_ME) ||
         (code >= 0x1161 && code <= 0x11C2) ||
         (property->decomp_seqindex != UINT16_MAX && !property->decomp_type);
}

bool pc_may_compose(const char *text, size_t length) {
  /* Nothing before U+0300 changes, and its first byte is this. */
  enum { FIRST_LEAD = 0xCC };
  for (size_t at = 0; at < length; at++) {
    int32_t code;
    if ((uint8_t)text[at] >= FIRST_LEAD && next_code(text + at, length - at, &code) > 0 && may_change(code))
      return true;
  }
  return false;
}

static int combining_class(int32_t code) {
  return utf8proc_get_property(code)->combining_class;
}

/*
 * Puts a code point after the others, in canonical order. utf8proc's own sort is quadratic in a run of marks,
 * so here a mark passes at most as many as stream-safe text has in a row (UAX #15).
 */
static void add_in_order(int32_t *codes, size_t count, int32_t code) {
  enum { MOST_MARKS = 30 };
  size_t place = count;
  int own = combining_class(code);
  for (; own > 0 && place > 0 && count - place < MOST_MARKS && combining_class(codes[place - 1]) > own;
       place--)
    codes[place] = codes[place - 1];
  codes[place] = code;
}

/* Decomposes from *at up to the end, or to a byte that is not UTF-8. */
static size_t decompose_run(const char *text, size_t length, size_t *at, int32_t *codes) {
  size_t count = 0;
  int32_t code, parts[PC_MOST_PARTS];
  for (ptrdiff_t bytes; *at < length && (bytes = next_code(text + *at, length - *at, &code)) > 0;) {
    for (size_t k = 0, size = pc_decompose(code, parts); k < size; k++)
      add_in_order(codes, count++, parts[k]);
    *at += (size_t)bytes;
  }
  return count;
}

size_t pc_compose(const char *text, size_t length, int32_t *work, char *out) {
  size_t written = 0;
  for (size_t at = 0; at < length;) {
    size_t count = decompose_run(text, length, &at, work);
    size_t bytes = (size_t)utf8proc_reencode(work, (ptrdiff_t)count, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    memcpy(out + written, work, bytes);
    written += bytes;
    if (at < length)
      out[written++] = text[at++];
  }
  return written;
}
