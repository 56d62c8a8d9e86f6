#include "core/chain/words.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/matrix.h"

/* Capitals from `first` to `last`, every `step`, whose small letters lie `shift` further on. */
static const struct {
  uint16_t first, last, step;
  int16_t shift;
} CAPITALS[] = {{0x41, 0x5A, 1, 32},     {0xC0, 0xD6, 1, 32},    {0xD8, 0xDE, 1, 32},   {0x100, 0x12E, 2, 1},
                {0x130, 0x130, 1, -199}, {0x132, 0x136, 2, 1},   {0x139, 0x147, 2, 1},  {0x14A, 0x176, 2, 1},
                {0x179, 0x17D, 2, 1},    {0x218, 0x21A, 2, 1},   {0x386, 0x386, 1, 38}, {0x388, 0x38A, 1, 37},
                {0x38C, 0x38C, 1, 64},   {0x38E, 0x38F, 1, 63},  {0x391, 0x3AB, 1, 32}, {0x400, 0x40F, 1, 80},
                {0x410, 0x42F, 1, 32},   {0x460, 0x480, 2, 1},   {0x48A, 0x4BE, 2, 1},  {0x4D0, 0x52E, 2, 1},
                {0x531, 0x556, 1, 48},   {0x1E00, 0x1E94, 2, 1}, {0x1EA0, 0x1EFE, 2, 1}};

static uint32_t small_letter(uint32_t code) {
  for (size_t k = 0; k < sizeof CAPITALS / sizeof *CAPITALS && code >= CAPITALS[k].first; k++)
    if (code <= CAPITALS[k].last && (code - CAPITALS[k].first) % CAPITALS[k].step == 0)
      return (uint32_t)((int32_t)code + CAPITALS[k].shift);
  return code;
}

static bool continues(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

/* A character is a byte and the continuation bytes after it. */
static size_t next_character(const char *text, size_t length, size_t at) {
  do
    at++;
  while (at < length && continues(text[at]));
  return at;
}

enum { OTHER_CODE = 0x10000 };

static uint32_t code_of(const char *character, size_t length) {
  const unsigned char *byte = (const unsigned char *)character;
  if (length == 1 && byte[0] < 0x80)
    return byte[0];
  if (length == 2 && byte[0] >= 0xC2 && byte[0] < 0xE0)
    return (byte[0] & 0x1FU) << 6 | (byte[1] & 0x3FU);
  if (length == 3 && byte[0] >= 0xE0 && byte[0] < 0xF0)
    return (byte[0] & 0xFU) << 12 | (byte[1] & 0x3FU) << 6 | (byte[2] & 0x3FU);
  return OTHER_CODE;
}

static void append(pc_piece *out, const char *text, size_t length) {
  for (size_t k = 0; k < length && out->length < PC_PIECE_BYTES; k++)
    out->bytes[out->length++] = (unsigned char)text[k];
}

static void append_code(pc_piece *out, uint32_t code) {
  size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : 3;
  char bytes[3];
  for (size_t k = length - 1; k > 0; k--, code >>= 6)
    bytes[k] = (char)(0x80 | (code & 0x3F));
  bytes[0] = (char)(code | (length == 1 ? 0 : length == 2 ? 0xC0 : 0xE0));
  append(out, bytes, length);
}

void pc_view_plain(const char *text, size_t length, pc_piece *out) {
  out->length = 0;
  append(out, text, length);
}

void pc_view_lower(const char *text, size_t length, pc_piece *out) {
  out->length = 0;
  length = pc_min_size(length, PC_PIECE_BYTES);
  for (size_t at = 0, end = 0; at < length; at = end) {
    end = next_character(text, length, at);
    uint32_t code = code_of(text + at, end - at), small = small_letter(code);
    if (small == code)
      append(out, text + at, end - at);
    else
      append_code(out, small);
  }
}

/* ASCII punctuation stands for itself. */
static int kind_of(uint32_t code) {
  if (small_letter(code) != code)
    return 'X';
  if (code < 0x80)
    return code >= 'a' && code <= 'z' ? 'x' : code >= '0' && code <= '9' ? 'd' : (int)code;
  if (code < 0xC0 || (code >= 0x2000 && code < 0x3040))
    return 'p';
  if (code >= 0x3040 && code < 0x3100)
    return code < 0x30A0 ? 'h' : 'k';
  return code < 0x2000 ? 'x' : code < OTHER_CODE ? 'c' : 'e';
}

void pc_view_shape(const char *text, size_t length, pc_piece *out) {
  out->length = 0;
  length = pc_min_size(length, PC_PIECE_BYTES);
  for (size_t at = 0, end = 0; at < length; at = end) {
    end = next_character(text, length, at);
    char kind = (char)kind_of(code_of(text + at, end - at));
    if (out->length == 0 || out->bytes[out->length - 1] != (unsigned char)kind)
      append(out, &kind, 1);
  }
}

size_t pc_prefix_bytes(const char *text, size_t length, size_t count) {
  size_t at = 0;
  for (; count > 0 && at < length; count--)
    at = next_character(text, length, at);
  return count > 0 ? 0 : at;
}

size_t pc_suffix_bytes(const char *text, size_t length, size_t count) {
  size_t at = length;
  while (count > 0 && at > 0) {
    at--;
    count -= at == 0 || !continues(text[at]);
  }
  return count > 0 ? 0 : length - at;
}
