/* Counts the texts that each term occurs in, as its node's value, and lists the commonest terms. */
#ifndef PACILE_CORE_TEXT_COUNTER_H
#define PACILE_CORE_TEXT_COUNTER_H

#include "core/text/tokenizer.h"

/* Counts one more text for the terms that were tallied, and clears the tallies. */
void pc_count_tallied(pc_trie *trie);

typedef struct {
  const char *spelling; /* ends in a line feed */
  uint32_t node, texts;
  uint16_t length; /* with the line feed */
  bool is_gram;
  uint64_t key; /* is_gram and the first bytes, which decide most comparisons */
} pc_term;

/*
 * Lists at most `most` terms that are in at least `least` texts: the commonest, and among equals the first
 * seen. Returns their number, and adds up their lengths in `bytes`.
 */
size_t pc_choose_terms(const pc_trie *trie, size_t least, size_t most, pc_term *terms, size_t *bytes);

/* Writes the terms' spellings, and sorts them by their bytes, words before grams. */
void pc_sort_terms(const pc_trie *trie, pc_term *terms, size_t count, char *spellings);

/* The order of two spellings, as memcmp gives it. */
int pc_compare_spellings(const char *a, size_t a_length, const char *b, size_t b_length);

#endif
