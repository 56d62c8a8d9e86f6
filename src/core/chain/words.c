#include "core/chain/words.h"

#include <string.h>
#include <utf8proc.h>

#include "core/matrix.h"

/* The alphabets whose capitals are known as such. Saved chains rely on these ranges, so they never grow. */
static const struct {
  uint16_t first, last;
} CASED[] = {{0xC0, 0x176},  {0x179, 0x17D}, {0x218, 0x21A},   {0x386, 0x3AB},
             {0x400, 0x4BE}, {0x4D0, 0x556}, {0x1E00, 0x1E94}, {0x1EA0, 0x1EFE}};

uint32_t pc_small_letter(uint32_t code) {
  if (code < 0x80)
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
  for (size_t k = 0; k < sizeof CASED / sizeof *CASED && code >= CASED[k].first; k++)
    if (code <= CASED[k].last)
      return (uint32_t)utf8proc_tolower((int32_t)code);
  return code;
}

enum { OTHER_CODE = 0x10000 };

static inline uint32_t code_of(const char *character, size_t length) {
  const unsigned char *byte = (const unsigned char *)character;
  if (length == 1 && byte[0] < 0x80)
    return byte[0];
  if (length == 2 && byte[0] >= 0xC2 && byte[0] < 0xE0)
    return (byte[0] & 0x1FU) << 6 | (byte[1] & 0x3FU);
  if (length == 3 && byte[0] >= 0xE0 && byte[0] < 0xF0)
    return (byte[0] & 0xFU) << 12 | (byte[1] & 0x3FU) << 6 | (byte[2] & 0x3FU);
  return OTHER_CODE;
}

static void append(pc_string *out, const char *text, size_t length) {
  for (size_t k = 0; k < length && out->length < PC_STRING_BYTES; k++)
    out->bytes[out->length++] = (unsigned char)text[k];
}

static void append_code(pc_string *out, uint32_t code) {
  uint8_t bytes[4];
  append(out, (const char *)bytes, (size_t)utf8proc_encode_char((int32_t)code, bytes));
}

void pc_view_plain(const char *text, size_t length, pc_string *out) {
  out->length = 0;
  append(out, text, length);
}

void pc_view_lower(const char *text, size_t length, pc_string *out) {
  length = pc_min_size(length, PC_STRING_BYTES);
  unsigned high = 0;
  for (size_t at = 0; at < length; at++) {
    unsigned char byte = (unsigned char)text[at];
    out->bytes[at] = (unsigned char)(byte | ((unsigned)(byte - 'A') < 26) << 5);
    high |= byte & 0x80U;
  }
  out->length = high ? 0 : length;
  for (size_t at = out->length, end = 0; at < length; at = end) {
    end = pc_skip_characters(text, length, at, 1);
    uint32_t code = code_of(text + at, end - at), small = pc_small_letter(code);
    if (code < 0x80 && end - at == 1)
      append(out, &(char){(char)small}, 1);
    else if (small == code)
      append(out, text + at, end - at);
    else
      append_code(out, small);
  }
}

/* ASCII punctuation stands for itself. */
static int kind_of(uint32_t code) {
  if (pc_small_letter(code) != code)
    return 'X';
  if (code < 0x80)
    return code >= 'a' && code <= 'z' ? 'x' : code >= '0' && code <= '9' ? 'd' : (int)code;
  if (code < 0xC0 || (code >= 0x2000 && code < 0x3040))
    return 'p';
  if (code >= 0x3040 && code < 0x3100)
    return code < 0x30A0 ? 'h' : 'k';
  return code < 0x2000 ? 'x' : code < OTHER_CODE ? 'c' : 'e';
}

void pc_view_shape(const char *text, size_t length, pc_string *out) {
  out->length = 0;
  length = pc_min_size(length, PC_STRING_BYTES);
  for (size_t at = 0, end = 0; at < length; at = end) {
    end = pc_skip_characters(text, length, at, 1);
    char kind = (char)kind_of(code_of(text + at, end - at));
    if (out->length == 0 || out->bytes[out->length - 1] != (unsigned char)kind)
      append(out, &kind, 1);
  }
}
