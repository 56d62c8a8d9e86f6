/* The strings that a token's features are made of. Bytes that are not UTF-8 pass through unchanged. */
#ifndef PACILE_CORE_CHAIN_WORDS_H
#define PACILE_CORE_CHAIN_WORDS_H

#include <stddef.h>
#include <stdint.h>

/* Longer text is cut to this many bytes. */
enum { PC_STRING_BYTES = 64 };

typedef struct {
  size_t length;
  unsigned char bytes[PC_STRING_BYTES];
} pc_string;

typedef void (*pc_view)(const char *text, size_t length, pc_string *out);

/* Lower case in the Latin, Greek, Cyrillic and Armenian alphabets. */
uint32_t pc_small_letter(uint32_t code);

void pc_view_plain(const char *text, size_t length, pc_string *out);
void pc_view_lower(const char *text, size_t length, pc_string *out);
/* The kind of each run of characters: "Xx-d" for "Apollo-11". */
void pc_view_shape(const char *text, size_t length, pc_string *out);

/* A character is a byte and the continuation bytes after it. These move over `count` of them, or to the end.
 */
static inline size_t pc_skip_characters(const char *text, size_t length, size_t at, size_t count) {
  for (; count > 0 && at < length; count--)
    do
      at++;
    while (at < length && (text[at] & 0xC0) == 0x80);
  return at;
}

static inline size_t pc_back_characters(const char *text, size_t at, size_t count) {
  for (; count > 0 && at > 0; count--)
    do
      at--;
    while (at > 0 && (text[at] & 0xC0) == 0x80);
  return at;
}

#endif
