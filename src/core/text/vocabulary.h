/*
 * A fixed list of terms, words first, each with a column. A node's value is its column plus one, or else
 * zero.
 *
 * A term that a text has n times gets (1 + ln n) times the term's weight. The words are then scaled to one
 * length and the grams to the same, so that the row's length is 1.
 */
#ifndef PACILE_CORE_TEXT_VOCABULARY_H
#define PACILE_CORE_TEXT_VOCABULARY_H

#include "core/matrix.h"
#include "core/text/tokenizer.h"

enum { PC_USUAL_TALLIES = 32 };

typedef struct {
  size_t word_columns, columns;
  double *weights;
  /* Working space: a bit for each column and one for each word of those, all zero between texts. */
  uint64_t *present, *present_words;
  uint32_t *tallies;
  double factors[PC_USUAL_TALLIES]; /* 1 + ln n */
} pc_vocabulary;

size_t pc_vocabulary_bytes(size_t columns);
pc_vocabulary pc_new_vocabulary(void *memory, size_t word_columns, const double *weights, size_t columns);

/*
 * Gives the columns from `first` up to `end` to the terms in a list, where each is followed by a line feed.
 * Returns false unless there are that many, they rise, and the tokenizer could have made each; or if the trie
 * overflows.
 */
bool pc_enter_terms(const pc_tokenizer *tokenizer, pc_trie *trie, uint32_t root, const char *list,
                    size_t length, size_t first, size_t end);

/* Writes the row of the terms that were tallied, clears the tallies, and returns the number of cells. */
size_t pc_weigh_tallied(const pc_vocabulary *vocabulary, pc_trie *trie, uint32_t *columns, double *values);

#endif
