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

enum { SHORT_KEYS = 9 };

/* A word of fewer characters gives no key, or with `or_all` the whole of it. */
static void add_affix(pc_key *key, const char *word, size_t length, size_t characters, bool suffix,
                      bool or_all) {
  size_t bytes = (suffix ? pc_suffix_bytes : pc_prefix_bytes)(word, length, characters);
  bytes = bytes == 0 && or_all ? length : bytes;
  add_text(key, suffix ? word + length - bytes : word, bytes, PC_STRING_BYTES);
  if (bytes == 0)
    key->length = 0;
}

void pc_word_keys(const char *word, size_t length, pc_key *keys) {
  pc_string lower;
  pc_view_lower(word, length, &lower);
  for (size_t k = 0; k < PC_WORD_KEYS; k++) {
    begin(&keys[k], PC_VIEW_WORD, k);
    if (k < SHORT_KEYS)
      add_affix(&keys[k], word, length, (k + 1) / 2, k % 2 == 0, k == 0);
    else
      add_affix(&keys[k], (const char *)lower.bytes, lower.length, (k + 1) / 2, k > SHORT_KEYS, true);
  }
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
