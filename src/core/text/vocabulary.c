#include "core/text/vocabulary.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

#include "core/text/counter.h"

enum { BITS = 64 };

static size_t words_for(size_t bits) {
  return bits / BITS + 1;
}

size_t pc_vocabulary_bytes(size_t columns) {
  return columns * (sizeof(double) + sizeof(uint32_t)) +
         (words_for(columns) + words_for(words_for(columns))) * sizeof(uint64_t);
}

pc_vocabulary pc_new_vocabulary(void *memory, size_t word_columns, const double *weights, size_t columns) {
  memset(memory, 0, pc_vocabulary_bytes(columns));
  pc_vocabulary vocabulary = {
      word_columns, columns, memcpy(memory, weights, columns * sizeof *weights), 0, 0, 0, {0}};
  for (int tally = 1; tally < PC_USUAL_TALLIES; tally++)
    vocabulary.factors[tally] = 1 + log(tally);
  vocabulary.present = (uint64_t *)(vocabulary.weights + columns);
  vocabulary.present_words = vocabulary.present + words_for(columns);
  vocabulary.tallies = (uint32_t *)(vocabulary.present_words + words_for(words_for(columns)));
  return vocabulary;
}

/*
 * Follows at most `most` characters from a node. A blank or a bad byte leads nowhere. They are not folded
 * again, as a later version of Unicode may give a small letter to one that had none.
 */
static uint32_t enter_characters(pc_trie *trie, uint32_t node, const char *text, size_t length, size_t most) {
  if (length == 0)
    return PC_NOWHERE;
  for (size_t place = 0; place < length; most--) {
    int32_t code;
    ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)text + place, (ptrdiff_t)(length - place), &code);
    if (most == 0 || bytes < 0 || (pc_character_kind_of((uint32_t)code) > PC_MARK && code != ' '))
      return PC_NOWHERE;
    node = pc_trie_child(trie, node, (uint32_t)code, true);
    place += (size_t)bytes;
  }
  return node;
}

static uint32_t enter_words(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length) {
  const char *space = memchr(text, ' ', length), *end = text + length;
  if (tokenizer->words < (space ? 2 : 1) || (space && memchr(space + 1, ' ', (size_t)(end - space - 1))))
    return PC_NOWHERE;
  if (!space)
    return enter_characters(trie, PC_WORD_ROOT, text, length, PC_LONGEST_WORD);
  uint32_t first = enter_characters(trie, PC_WORD_ROOT, text, (size_t)(space - text), PC_LONGEST_WORD);
  uint32_t second =
      enter_characters(trie, PC_WORD_ROOT, space + 1, (size_t)(end - space - 1), PC_LONGEST_WORD);
  return pc_trie_pair(trie, first, second, true);
}

bool pc_enter_terms(const pc_tokenizer *tokenizer, pc_trie *trie, uint32_t root, const char *list,
                    size_t length, size_t first, size_t end) {
  const char *previous = list, *term = list, *stop = list + length;
  for (size_t column = first; column < end; column++) {
    const char *feed = memchr(term, '\n', (size_t)(stop - term));
    if (!feed)
      return false;
    size_t size = (size_t)(feed - term);
    uint32_t node = root == PC_WORD_ROOT ? enter_words(tokenizer, trie, term, size)
                                         : enter_characters(trie, root, term, size, tokenizer->characters);
    if (node == PC_NOWHERE || pc_compare_spellings(previous, (size_t)(term - previous), term, size + 1) >= 0)
      return false;
    trie->nodes[node].value = (uint32_t)column + 1;
    previous = term;
    term = feed + 1;
  }
  return term == stop;
}

static void mark_tallied(const pc_vocabulary *vocabulary, pc_trie *trie) {
  for (size_t k = 0; k < trie->found_count; k++) {
    const pc_node *node = trie->nodes + trie->found[k];
    if (node->value == 0)
      continue;
    uint32_t column = node->value - 1;
    __builtin_prefetch(vocabulary->weights + column);
    vocabulary->tallies[column] = node->tally;
    vocabulary->present[column / BITS] |= (uint64_t)1 << column % BITS;
    vocabulary->present_words[column / BITS / BITS] |= (uint64_t)1 << column / BITS % BITS;
  }
  pc_trie_clear_tallies(trie);
}

static size_t take_lowest_bit(uint64_t *bits) {
  size_t lowest = (size_t)__builtin_ctzll(*bits);
  *bits &= *bits - 1;
  return lowest;
}

/* Reading the bits sorts the columns, several times as fast as comparing them would. */
static size_t list_marked(const pc_vocabulary *vocabulary, uint32_t *columns) {
  size_t count = 0;
  for (size_t group = 0; group < words_for(words_for(vocabulary->columns)); group++) {
    while (vocabulary->present_words[group]) {
      size_t word = group * BITS + take_lowest_bit(vocabulary->present_words + group);
      while (vocabulary->present[word])
        columns[count++] = (uint32_t)(word * BITS + take_lowest_bit(vocabulary->present + word));
    }
  }
  return count;
}

static void scale_part(double *values, size_t count, double parts) {
  double squares = 0;
  for (size_t k = 0; k < count; k++)
    squares += values[k] * values[k];
  if (count > 0)
    pc_scale(values, 1 / sqrt(parts * squares), count);
}

size_t pc_weigh_tallied(const pc_vocabulary *vocabulary, pc_trie *trie, uint32_t *columns, double *values) {
  mark_tallied(vocabulary, trie);
  size_t count = list_marked(vocabulary, columns), words = 0;
  for (size_t k = 0; k < count; k++) {
    uint32_t tally = vocabulary->tallies[columns[k]];
    values[k] = (tally < PC_USUAL_TALLIES ? vocabulary->factors[tally] : 1 + log(tally)) *
                vocabulary->weights[columns[k]];
    words += columns[k] < vocabulary->word_columns;
  }
  double parts = words > 0 && words < count ? 2 : 1;
  scale_part(values, words, parts);
  scale_part(values + words, count - words, parts);
  return count;
}
