/*
 * Numbers the features from 1, in the order in which they first appear. A feature is a string of bytes and
 * is compared in full, so its hash decides only where it is kept.
 */
#ifndef PACILE_CORE_CHAIN_DICTIONARY_H
#define PACILE_CORE_CHAIN_DICTIONARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PC_KEY_BYTES = 136, PC_KEY_WORDS = PC_KEY_BYTES / 8, PC_LEAST_KEY_BYTES = 16 };

/* The words that a key is padded to. Most take the least, so that loops over them are well predicted. */
static inline size_t pc_words_in(size_t bytes) {
  return ((bytes > PC_LEAST_KEY_BYTES ? bytes : PC_LEAST_KEY_BYTES) + 7) / 8;
}

typedef struct {
  uint32_t *id; /* where its number goes */
  uint32_t length, hash;
  union {
    unsigned char bytes[PC_KEY_BYTES + PC_LEAST_KEY_BYTES];
    uint64_t words[PC_KEY_WORDS];
  };
} pc_key;

typedef struct {
  uint32_t hash, entry; /* entry is 0 in an empty slot */
} pc_slot;

typedef struct {
  size_t count;
  pc_slot *slots;
  size_t slot_count; /* a power of two, and at least 1.5 times the count */
  /* From word 1 on, in order: a feature's number and length in one word, then its bytes, padded with zeros.
   */
  uint64_t *entries;
  size_t used, capacity; /* words */
  bool is_frozen;        /* it takes no more features */
} pc_dictionary;

/* The slots that a dictionary of so many features needs. */
size_t pc_slots_for(size_t count);

/* Moves the features to an empty table of slots. */
void pc_dictionary_rehash(pc_dictionary *dictionary, pc_slot *slots, size_t slot_count);

/*
 * Writes each key's number, or 0 for an empty or unknown key. With `adding`, unknown keys are added: there
 * must be slots for them all, and 1 + PC_KEY_WORDS words for each.
 */
void pc_dictionary_find(pc_dictionary *dictionary, pc_key *keys, size_t count, bool adding);

/* The bytes of the feature at word *at, which starts at 1 and moves on to the next feature. */
const unsigned char *pc_dictionary_next(const pc_dictionary *dictionary, size_t *at, size_t *length);

#endif
