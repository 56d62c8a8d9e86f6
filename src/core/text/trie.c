#include "core/text/trie.h"

#include <string.h>

/* Most searches then end at their first slot, which the processor predicts. */
enum { SLOTS_PER_NODE = 4 };

size_t pc_trie_bytes(size_t capacity) {
  return capacity * (sizeof(pc_node) + (SLOTS_PER_NODE + 1) * sizeof(uint32_t));
}

pc_trie pc_trie_move(const pc_trie *old, void *memory, size_t capacity) {
  pc_trie trie = {.nodes = memory, .count = old->count ? old->count : PC_FIRST_NODE, .capacity = capacity};
  trie.slots = (uint32_t *)(trie.nodes + capacity);
  trie.found = trie.slots + SLOTS_PER_NODE * capacity;
  trie.slot_bits = (unsigned)__builtin_ctzll(SLOTS_PER_NODE * capacity);
  memset(trie.nodes, 0, PC_FIRST_NODE * sizeof(pc_node));
  memset(trie.slots, 0, SLOTS_PER_NODE * capacity * sizeof(uint32_t));
  for (uint32_t node = PC_FIRST_NODE; node < old->count; node++) {
    trie.nodes[node] = old->nodes[node];
    *pc_trie_slot(&trie, old->nodes[node].parent, old->nodes[node].symbol) = node;
  }
  return trie;
}

void pc_trie_clear_tallies(pc_trie *trie) {
  for (size_t k = 0; k < trie->found_count; k++)
    trie->nodes[trie->found[k]].tally = 0;
  trie->found_count = 0;
}
