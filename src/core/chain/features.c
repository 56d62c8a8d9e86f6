#include "core/chain/features.h"

#include <string.h>

#include "core/matrix.h"

enum { HEAD = 2 };

_Static_assert(HEAD + 2 * PC_STRING_BYTES + 1 <= PC_KEY_BYTES, "a pair must fit in a key");

static void begin(pc_key *key, unsigned view, size_t template) {
  key->bytes[0] = (unsigned char)view;
  key->bytes[1] = (unsigned char)('a' + template);
  key->length = HEAD;
}

static void add_text(pc_key *key, const char *text, size_t length, size_t most) {
  memcpy(key->bytes + key->length, text, pc_min_size(length, most));
  key->length += (uint32_t)pc_min_size(length, most);
}

/* A copy of a fixed size is the faster. */
static void add_string(pc_key *key, const pc_string *string) {
  enum { SHORT = 16 };
  if (string->length <= SHORT)
    memcpy(key->bytes + key->length, string->bytes, SHORT);
  else
    memcpy(key->bytes + key->length, string->bytes, PC_STRING_BYTES);
  key->length += (uint32_t)string->length;
}

void pc_place_keys(size_t t, size_t length, pc_key *keys) {
  for (size_t k = 0; k < PC_PLACE_KEYS; k++)
    begin(&keys[k], PC_VIEW_PLACE, k);
  keys[1].length = t == 0 ? HEAD : 0;
  keys[2].length = t + 1 == length ? HEAD : 0;
}

/* For a few bytes, a loop is faster than a call. None make no key. */
static void add_affix(pc_key *key, const char *text, size_t length) {
  key->length = length == 0 ? 0 : HEAD + (uint32_t)pc_min_size(length, PC_STRING_BYTES);
  _Pragma("GCC unroll 4") for (size_t k = HEAD; k < key->length; k++) key->bytes[k] =
      (unsigned char)text[k - HEAD];
}

void pc_word_keys(const char *word, size_t length, pc_key *keys) {
  for (size_t k = 0; k < PC_WORD_KEYS; k++)
    begin(&keys[k], PC_VIEW_WORD, k);
  add_affix(keys++, word, length);
  for (size_t count = 1, end = 0, start = length; count <= 4; count++) {
    bool fits = end < length;
    end = pc_skip_characters(word, length, end, 1);
    start = pc_back_characters(word, start, 1);
    add_affix(keys++, word, fits ? end : 0);
    add_affix(keys++, word + start, fits ? length - start : 0);
  }
  pc_string lower;
  pc_view_lower(word, length, &lower);
  const char *small = (const char *)lower.bytes;
  add_affix(keys++, small, pc_skip_characters(small, lower.length, 0, 5));
  size_t start = pc_back_characters(small, lower.length, 5);
  add_affix(keys++, small + start, lower.length - start);
  start = pc_back_characters(small, start, 1);
  add_affix(keys, small + start, lower.length - start);
}

void pc_window_keys(unsigned view, const pc_string *const window[PC_WINDOW], pc_key *keys) {
  for (size_t k = 0; k < PC_WINDOW_KEYS; k++) {
    begin(&keys[k], view, k);
    add_string(&keys[k], window[k / 2]);
    if (k % 2 == 1) {
      keys[k].bytes[keys[k].length++] = '\t';
      add_string(&keys[k], window[k / 2 + 1]);
    }
  }
}

void pc_own_key(const char *name, size_t length, pc_key *key) {
  begin(key, PC_VIEW_OWN, 0);
  add_text(key, name, length, (size_t)2 * PC_STRING_BYTES);
}
