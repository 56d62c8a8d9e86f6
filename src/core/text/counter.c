#include "core/text/counter.h"

#include <string.h>

#include "core/matrix.h"
#include "core/sort.h"

enum { LONGEST_SPELLING = 2 * (PC_LONGEST_WORD * PC_LONGEST_CHARACTER + 1) };

void pc_count_tallied(pc_trie *trie) {
  for (size_t k = 0; k < trie->found_count; k++) {
    pc_node *node = trie->nodes + trie->found[k];
    node->value += node->value < UINT32_MAX;
  }
  pc_trie_clear_tallies(trie);
}

static size_t terms_in_at_least(const pc_trie *trie, uint64_t texts) {
  size_t count = 0;
  for (size_t node = PC_FIRST_NODE; node < trie->count; node++)
    count += trie->nodes[node].value >= texts;
  return count;
}

/* The fewest texts, from `least` up, that at most `most` terms reach. */
static uint64_t threshold(const pc_trie *trie, uint64_t least, size_t most) {
  uint64_t low = least, high = least;
  for (; terms_in_at_least(trie, high) > most; high *= 2)
    low = high + 1;
  while (low < high) {
    uint64_t middle = (low + high) / 2;
    if (terms_in_at_least(trie, middle) > most)
      low = middle + 1;
    else
      high = middle;
  }
  return high;
}

/* Writes a node's path so that it stops at `end`, and returns its start. */
static char *spell_back(const pc_trie *trie, uint32_t node, char *end, bool *is_gram) {
  uint32_t first_word = PC_NOWHERE;
  while (node >= PC_FIRST_NODE || first_word != PC_NOWHERE) {
    if (node < PC_FIRST_NODE) {
      *--end = ' ';
      node = first_word;
      first_word = PC_NOWHERE;
    } else if (trie->nodes[node].symbol >= PC_CODE_POINTS) {
      first_word = trie->nodes[node].parent;
      node = trie->nodes[node].symbol - PC_CODE_POINTS;
    } else {
      char bytes[PC_LONGEST_CHARACTER];
      for (size_t k = pc_write_character(trie->nodes[node].symbol, bytes); k > 0; k--)
        *--end = bytes[k - 1];
      node = trie->nodes[node].parent;
    }
  }
  *is_gram = node == PC_GRAM_ROOT;
  return end;
}

size_t pc_choose_terms(const pc_trie *trie, size_t least, size_t most, pc_term *terms, size_t *bytes) {
  uint64_t enough = threshold(trie, least, most);
  size_t count = 0, places_left = enough > least ? most - terms_in_at_least(trie, enough) : 0;
  for (uint32_t node = PC_FIRST_NODE; node < trie->count; node++) {
    uint32_t texts = trie->nodes[node].value;
    bool squeezes_in = texts == enough - 1 && places_left > 0;
    if (texts < enough && !squeezes_in)
      continue;
    places_left -= squeezes_in;
    char buffer[LONGEST_SPELLING], *end = buffer + sizeof buffer;
    pc_term term = {.node = node, .texts = texts};
    term.length = (uint16_t)(end - spell_back(trie, node, end, &term.is_gram) + 1);
    *bytes += term.length;
    terms[count++] = term;
  }
  return count;
}

int pc_compare_spellings(const char *a, size_t a_length, const char *b, size_t b_length) {
  int order = memcmp(a, b, pc_min_size(a_length, b_length));
  return order != 0 ? order : (a_length > b_length) - (a_length < b_length);
}

static inline bool precedes(const void *terms, size_t first, size_t second) {
  const pc_term *a = (const pc_term *)terms + first, *b = (const pc_term *)terms + second;
  if (a->key != b->key)
    return a->key < b->key;
  return pc_compare_spellings(a->spelling, a->length, b->spelling, b->length) < 0;
}

static inline void swap_terms(void *terms, size_t a, size_t b) {
  PC_SWAP(pc_term, ((pc_term *)terms)[a], ((pc_term *)terms)[b]);
}

void pc_sort_terms(const pc_trie *trie, pc_term *terms, size_t count, char *spellings) {
  for (pc_term *term = terms; term < terms + count; term++) {
    spellings += term->length;
    spellings[-1] = '\n';
    term->spelling = spell_back(trie, term->node, spellings - 1, &term->is_gram);
    term->key = term->is_gram;
    for (size_t k = 0; k + 1 < sizeof term->key; k++)
      term->key = term->key << 8 | (k < term->length ? (uint8_t)term->spelling[k] : 0);
  }
  pc_sort((pc_sortable){terms, precedes, swap_terms}, count);
}
