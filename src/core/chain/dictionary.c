#include "core/chain/dictionary.h"

#include <string.h>

size_t pc_slots_for(size_t count) {
  size_t slots = 64;
  while (slots < count + count / 2)
    slots *= 2;
  return slots;
}

void pc_dictionary_rehash(pc_dictionary *dictionary, pc_slot *slots, size_t slot_count) {
  memset(slots, 0, slot_count * sizeof *slots);
  for (size_t k = 0; k < dictionary->slot_count; k++) {
    pc_slot slot = dictionary->slots[k];
    size_t at = slot.hash & (slot_count - 1);
    while (slot.entry && slots[at].entry)
      at = (at + 1) & (slot_count - 1);
    if (slot.entry)
      slots[at] = slot;
  }
  dictionary->slots = slots;
  dictionary->slot_count = slot_count;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 29;
}

static void seal(pc_key *key) {
  uint64_t hash = mix(mix(key->length, key->words[0]), key->words[1]);
  for (size_t k = 2; k < pc_words_in(key->length); k++)
    hash = mix(hash, key->words[k]);
  key->hash = (uint32_t)(hash * 0xBF58476D1CE4E5B9U >> 32);
}

static bool holds(const uint64_t *entry, const pc_key *key) {
  bool same = (entry[0] >> 32 == key->length) & (entry[1] == key->words[0]) & (entry[2] == key->words[1]);
  for (size_t k = 2; same && k < pc_words_in(key->length); k++)
    same = entry[1 + k] == key->words[k];
  return same;
}

static uint32_t find(pc_dictionary *dictionary, const pc_key *key, bool adding) {
  size_t mask = dictionary->slot_count - 1, at = key->hash & mask;
  for (; dictionary->slots[at].entry; at = (at + 1) & mask) {
    const uint64_t *entry = dictionary->entries + dictionary->slots[at].entry;
    if (dictionary->slots[at].hash == key->hash && holds(entry, key))
      return (uint32_t)entry[0];
  }
  if (!adding)
    return 0;
  uint64_t *entry = dictionary->entries + dictionary->used;
  dictionary->slots[at] = (pc_slot){key->hash, (uint32_t)dictionary->used};
  entry[0] = (uint64_t)key->length << 32 | ++dictionary->count;
  memcpy(entry + 1, key->words, 8 * pc_words_in(key->length));
  dictionary->used += 1 + pc_words_in(key->length);
  return (uint32_t)dictionary->count;
}

/* In three sweeps, so that the keys wait for memory together. */
void pc_dictionary_find(pc_dictionary *dictionary, pc_key *keys, size_t count, bool adding) {
  size_t mask = dictionary->slot_count - 1;
  for (size_t k = 0; k < count; k++)
    memset(keys[k].bytes + keys[k].length, 0, PC_LEAST_KEY_BYTES);
  for (size_t k = 0; k < count; k++) {
    seal(&keys[k]);
    __builtin_prefetch(&dictionary->slots[keys[k].hash & mask]);
  }
  for (size_t k = 0; k < count; k++)
    __builtin_prefetch(dictionary->entries + dictionary->slots[keys[k].hash & mask].entry);
  for (size_t k = 0; k < count; k++)
    *keys[k].id = keys[k].length ? find(dictionary, &keys[k], adding) : 0;
}

const unsigned char *pc_dictionary_next(const pc_dictionary *dictionary, size_t *at, size_t *length) {
  const uint64_t *entry = dictionary->entries + *at;
  *length = (size_t)(entry[0] >> 32);
  *at += 1 + pc_words_in(*length);
  return (const unsigned char *)(entry + 1);
}
