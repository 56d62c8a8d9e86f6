/*
 * Finds the terms of a text. A word is a run of letters, or one mark. The terms are
 *
 *   words   each word of at most PC_LONGEST_WORD characters, and each pair of such neighbours
 *   grams   each run of characters of a word that has a space put on both sides, but for a space alone.
 *           In a gram, every ASCII digit reads as 0.
 */
#ifndef PACILE_CORE_TEXT_TOKENIZER_H
#define PACILE_CORE_TEXT_TOKENIZER_H

#include "core/text/trie.h"

enum { PC_LONGEST_WORD = 32, PC_LONGEST_GRAM = 8, PC_LONGEST_TEXT = 1 << 20, PC_ASCII = 128 };

typedef struct {
  size_t words, characters; /* the most in a term: up to 2, and up to PC_LONGEST_GRAM */
  pc_character ascii[PC_ASCII];
} pc_tokenizer;

pc_tokenizer pc_new_tokenizer(size_t words, size_t characters);

/* No text of this many bytes has more terms. */
size_t pc_most_terms(const pc_tokenizer *tokenizer, size_t length);

/* Tallies the text's terms in the trie, and lists them in its `found`. New ones are added while there is
 * room. */
void pc_tally_all_terms(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length);
/* The same for the terms that the trie has already. */
void pc_tally_known_terms(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length);

#endif
