/* The vocabulary userdata, which turns texts into sparse rows. */
#include "core/text/vocabulary.h"

#include "binding/matrix.h"
#include "binding/text/text.h"
#include "binding/text/vocabulary.h"
#include "core/text/unicode.h"

static const char VOCABULARY[] = "pacile.vocabulary";

/* Nothing is allocated between tallying a text and weighing it, so no finalizer meets the working space in
 * use. */
typedef struct bind_vocabulary {
  pc_tokenizer tokenizer;
  pc_trie trie;
  pc_vocabulary terms;
} vocabulary;

static size_t count_lines(const char *list, size_t length) {
  size_t count = 0;
  for (size_t k = 0; k < length; k++)
    count += list[k] == '\n';
  return count;
}

/* These bounds keep a row's sum of squares from overflowing or vanishing. */
static void check_weights(lua_State *L, const pc_vocabulary *terms) {
  for (size_t j = 0; j < terms->columns; j++)
    if (!(terms->weights[j] >= 1e-100 && terms->weights[j] <= 1e100))
      bind_error(L, "the weight of term %zu is out of range", j + 1);
}

static int new_vocabulary(lua_State *L) {
  enum { SETTINGS = 1, WORDS = 3, GRAMS, WEIGHTS, SELF };
  size_t words_length = 0, grams_length = 0;
  const char *words = luaL_checklstring(L, WORDS, &words_length),
             *grams = luaL_checklstring(L, GRAMS, &grams_length);
  size_t word_columns = count_lines(words, words_length),
         columns = word_columns + count_lines(grams, grams_length);
  if (columns > BIND_MOST_TERMS)
    bind_error(L, "a vocabulary has at most %d terms, not %zu", BIND_MOST_TERMS, columns);
  const pc_matrix *weights = bind_check_dense(L, WEIGHTS, "the terms' weights");
  bind_check_shape(L, weights, 1, columns, "the row of the terms' weights");
  pc_tokenizer tokenizer = bind_check_tokenizer(L, SETTINGS);
  lua_settop(L, WEIGHTS);
  vocabulary *self = bind_new_object(L, sizeof *self, 2, VOCABULARY);
  self->tokenizer = tokenizer;
  self->terms = pc_new_vocabulary(bind_scratch(L, pc_vocabulary_bytes(columns), 1), word_columns,
                                  weights->values, columns);
  lua_setiuservalue(L, SELF, 2);
  check_weights(L, &self->terms);
  for (size_t capacity = columns + columns / 2;; capacity = 2 * self->trie.capacity) {
    bind_reserve_nodes(L, SELF, &self->trie, capacity);
    if (pc_enter_terms(&tokenizer, &self->trie, PC_WORD_ROOT, words, words_length, 0, word_columns) &&
        pc_enter_terms(&tokenizer, &self->trie, PC_GRAM_ROOT, grams, grams_length, word_columns, columns))
      return 1;
    if (!self->trie.overflowed)
      bind_error(L, "the terms of the vocabulary are malformed or out of order");
  }
}

static size_t most_cells(const vocabulary *self, size_t length) {
  return pc_min_size(pc_most_terms(&self->tokenizer, length), self->terms.columns);
}

/* Returns the rows of the texts from `first` on: at least one, and at most a few milliseconds' worth. */
static int rows(lua_State *L) {
  enum { BLOCK_BYTES = 1 << 14 };
  vocabulary *self = luaL_checkudata(L, 1, VOCABULARY);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t total = lua_rawlen(L, 2), first = bind_check_size(L, 3, 1, total, "the first row");
  size_t count = 0, capacity = 0, length = 0;
  for (size_t bytes = 0; first + count <= total && bytes < BLOCK_BYTES; count++, bytes += length + 1) {
    bind_push_text(L, 2, first + count, &length);
    capacity += most_cells(self, length);
    lua_pop(L, 1);
  }
  pc_matrix *x = bind_new_sparse(L, count, self->terms.columns, capacity);
  for (size_t i = 0; i < count; i++) {
    const char *text = bind_push_text(L, 2, first + i, &length);
    size_t start = x->row_start[i];
    if (start + most_cells(self, length) > capacity)
      bind_error(L, "the texts changed while they were being read");
    pc_tally_known_terms(&self->tokenizer, &self->trie, text, length);
    x->row_start[i + 1] =
        start + pc_weigh_tallied(&self->terms, &self->trie, x->column + start, x->values + start);
    lua_pop(L, 1);
  }
  if (count > 1) /* most of the capacity is unused */
    bind_push_copy(L, x, true);
  return 1;
}

vocabulary *bind_check_vocabulary(lua_State *L, int index, size_t terms) {
  vocabulary *self = luaL_checkudata(L, index, VOCABULARY);
  if (self->terms.columns != terms)
    bind_error(L, "the vocabulary has %zu terms, not %zu", self->terms.columns, terms);
  return self;
}

bool bind_weigh_text(vocabulary *self, const char *text, size_t length, pc_matrix *x, size_t capacity) {
  if (length > capacity || pc_may_compose(text, length))
    return false;
  pc_tally_known_terms(&self->tokenizer, &self->trie, text, length);
  if (pc_min_size(self->trie.found_count, self->terms.columns) > capacity) {
    pc_trie_clear_tallies(&self->trie);
    return false;
  }
  x->row_start[1] = pc_weigh_tallied(&self->terms, &self->trie, x->column, x->values);
  return true;
}

void bind_add_vocabulary(lua_State *L) {
  static const luaL_Reg methods[] = {{"rows", rows}, {NULL, NULL}};
  bind_register_type(L, VOCABULARY, methods);
  lua_pushcfunction(L, new_vocabulary);
  lua_setfield(L, -2, "vocabulary");
}
