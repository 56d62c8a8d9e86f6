/*
 * Terms as paths from a root, a character at a time. One hash table holds every edge under its exact key, so
 * two terms are never confused, and the hash has no say in any result.
 */
#ifndef PACILE_CORE_TEXT_TRIE_H
#define PACILE_CORE_TEXT_TRIE_H

#include <stdbool.h>

#include "core/text/characters.h"

/* Nodes that always exist. PC_NOWHERE stands for a missing one, and has no children. */
enum { PC_NOWHERE, PC_WORD_ROOT, PC_GRAM_ROOT, PC_FIRST_NODE };

typedef struct {
  /* A symbol is a code point. For a pair of words it is PC_CODE_POINTS plus the second word's node. */
  uint32_t parent, symbol;
  uint32_t tally; /* its occurrences in the text at hand; zero between texts */
  uint32_t value; /* the owner's to use */
} pc_node;

typedef struct {
  pc_node *nodes;
  uint32_t *slots; /* the nodes, by the hash of their parent and symbol */
  uint32_t *found; /* the nodes that have a tally */
  size_t count, capacity, found_count;
  unsigned slot_bits;
  bool overflowed; /* a node could not be added */
} pc_trie;

enum { PC_MOST_NODES = 1 << 28 };

size_t pc_trie_bytes(size_t capacity);
/* A trie in new memory, with the nodes of `old`, which may be all zero. The capacity is a power of two. */
pc_trie pc_trie_move(const pc_trie *old, void *memory, size_t capacity);

static inline uint32_t *pc_trie_slot(const pc_trie *trie, uint32_t parent, uint32_t symbol) {
  const uint64_t golden = 0x9E3779B97F4A7C15U;
  uint64_t mixed = ((uint64_t)symbol << 32 | parent) * golden;
  size_t place = (size_t)((mixed ^ mixed >> 32) * golden >> (64 - trie->slot_bits));
  for (;; place = (place + 1) & (((size_t)1 << trie->slot_bits) - 1)) {
    uint32_t node = trie->slots[place];
    if (node == PC_NOWHERE || (trie->nodes[node].parent == parent && trie->nodes[node].symbol == symbol))
      return trie->slots + place;
  }
}

static inline uint32_t pc_trie_child(pc_trie *trie, uint32_t parent, uint32_t symbol, bool adding) {
  if (parent == PC_NOWHERE)
    return PC_NOWHERE;
  uint32_t *slot = pc_trie_slot(trie, parent, symbol);
  if (!adding || *slot != PC_NOWHERE)
    return *slot;
  if (trie->count == trie->capacity) {
    trie->overflowed = true;
    return PC_NOWHERE;
  }
  trie->nodes[trie->count] = (pc_node){parent, symbol, 0, 0};
  return *slot = (uint32_t)trie->count++;
}

static inline uint32_t pc_trie_pair(pc_trie *trie, uint32_t first, uint32_t second, bool adding) {
  return second == PC_NOWHERE ? PC_NOWHERE : pc_trie_child(trie, first, PC_CODE_POINTS + second, adding);
}

void pc_trie_clear_tallies(pc_trie *trie);

#endif
