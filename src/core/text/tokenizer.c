#include "core/text/tokenizer.h"

/* Both kinds of tally get their own copy of the loop. */
#define INLINE static inline __attribute__((always_inline))

pc_tokenizer pc_new_tokenizer(size_t words, size_t characters) {
  pc_tokenizer tokenizer = {.words = words, .characters = characters};
  for (size_t code = 0; code < PC_ASCII; code++)
    tokenizer.ascii[code] = pc_read_character(&(char){(char)code}, 1);
  return tokenizer;
}

/* A mark has the most for its size: itself, a pair, and four grams. */
size_t pc_most_terms(const pc_tokenizer *tokenizer, size_t length) {
  return length * (tokenizer->words + tokenizer->characters + 3);
}

typedef struct {
  const pc_tokenizer *tokenizer;
  pc_trie trie;
  bool adding;
  size_t letters; /* of the word so far */
  uint32_t word, previous_word, leading_space;
  uint32_t grams[PC_LONGEST_GRAM + 1]; /* by length, those that end at the last character */
} scan;

/* Without a branch, as nothing predicts whether a term is new to the text. PC_NOWHERE is tallied too. */
INLINE void tally(pc_trie *trie, uint32_t node) {
  trie->found[trie->found_count] = node;
  trie->found_count += trie->nodes[node].tally++ == 0;
}

INLINE void extend_grams(scan *at, uint32_t code, size_t shortest) {
  size_t longest = at->letters + 1 < at->tokenizer->characters ? at->letters + 1 : at->tokenizer->characters;
  for (size_t length = longest; length >= shortest; length--) {
    at->grams[length] = pc_trie_child(&at->trie, at->grams[length - 1], code, at->adding);
    tally(&at->trie, at->grams[length]);
  }
}

INLINE void extend_word(scan *at, uint32_t code) {
  if (at->letters++ == 0) {
    at->word = at->tokenizer->words > 0 ? PC_WORD_ROOT : PC_NOWHERE;
    at->grams[1] = at->leading_space;
  }
  at->word =
      at->letters > PC_LONGEST_WORD ? PC_NOWHERE : pc_trie_child(&at->trie, at->word, code, at->adding);
  extend_grams(at, code >= '0' && code <= '9' ? '0' : code, 1);
}

INLINE void end_word(scan *at) {
  if (at->letters == 0)
    return;
  at->letters++;
  extend_grams(at, ' ', 2);
  tally(&at->trie, at->word);
  if (at->tokenizer->words > 1)
    tally(&at->trie, pc_trie_pair(&at->trie, at->previous_word, at->word, at->adding));
  at->previous_word = at->word;
  at->letters = 0;
}

INLINE void tally_terms(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length,
                        bool adding) {
  scan at = {.tokenizer = tokenizer, .trie = *trie, .adding = adding, .grams = {PC_GRAM_ROOT}};
  at.leading_space = pc_trie_child(&at.trie, PC_GRAM_ROOT, ' ', adding);
  at.trie.nodes[PC_NOWHERE].tally = 1; /* which keeps it out of `found` */
  for (size_t place = 0; place < length;) {
    unsigned char byte = (unsigned char)text[place];
    pc_character next =
        byte < PC_ASCII ? tokenizer->ascii[byte] : pc_read_character(text + place, length - place);
    place += next.bytes;
    if (next.kind == PC_MARK || next.kind == PC_BLANK)
      end_word(&at);
    if (next.kind == PC_MARK || next.kind == PC_LETTER)
      extend_word(&at, next.code);
    if (next.kind == PC_MARK)
      end_word(&at);
  }
  end_word(&at);
  *trie = at.trie;
}

void pc_tally_all_terms(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length) {
  tally_terms(tokenizer, trie, text, length, true);
}

void pc_tally_known_terms(const pc_tokenizer *tokenizer, pc_trie *trie, const char *text, size_t length) {
  tally_terms(tokenizer, trie, text, length, false);
}
