/* The counter userdata, which finds the terms worth a column. */
#include "core/text/counter.h"

#include <string.h>

#include "binding/text/text.h"

static const char COUNTER[] = "pacile.term_counter";

typedef struct {
  pc_tokenizer tokenizer;
  pc_trie trie;
  size_t most_nodes; /* at this capacity it stops growing, and counts only the terms that it has met */
} counter;

static int new_counter(lua_State *L) {
  counter parts = {bind_check_tokenizer(L, 1),
                   .most_nodes = bind_check_size(L, 3, 1, PC_MOST_NODES, "the capacity")};
  counter *self = bind_new_object(L, sizeof *self, 1, COUNTER);
  *self = parts;
  bind_reserve_nodes(L, lua_gettop(L), &self->trie, 1);
  return 1;
}

static void count_text(lua_State *L, counter *self, const char *text, size_t length) {
  for (;;) {
    pc_tally_all_terms(&self->tokenizer, &self->trie, text, length);
    if (!self->trie.overflowed || self->trie.capacity >= self->most_nodes)
      break;
    pc_trie_clear_tallies(&self->trie);
    bind_reserve_nodes(L, 1, &self->trie, 2 * self->trie.capacity);
  }
  pc_count_tallied(&self->trie);
}

/* Counts texts from `first` on, until a few milliseconds' worth is done. Returns the last row counted. */
static int add(lua_State *L) {
  enum { BLOCK_BYTES = 1 << 18 };
  counter *self = luaL_checkudata(L, 1, COUNTER);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t rows = lua_rawlen(L, 2), row = bind_check_size(L, 3, 1, rows, "the first row");
  for (size_t bytes = 0, length = 0; row <= rows && bytes < BLOCK_BYTES; row++, bytes += length + 1) {
    const char *text = bind_push_text(L, 2, row, &length);
    count_text(L, self, text, length);
    lua_pop(L, 1);
  }
  lua_pushinteger(L, (lua_Integer)row - 1);
  return 1;
}

static void push_list(lua_State *L, const pc_term *terms, size_t count, bool grams) {
  luaL_Buffer list;
  luaL_buffinit(L, &list);
  for (size_t k = 0; k < count; k++)
    if (terms[k].is_gram == grams)
      luaL_addlstring(&list, terms[k].spelling, terms[k].length);
  luaL_pushresult(&list);
}

/* Returns the list of words, the list of grams, and one row with the number of texts that each term is in. */
static int commonest(lua_State *L) {
  counter *self = luaL_checkudata(L, 1, COUNTER);
  size_t least = bind_check_size(L, 2, 1, PC_MAX_SIDE, "the least number of texts"), bytes = 0;
  size_t most =
      pc_min_size(bind_check_size(L, 3, 0, BIND_MOST_TERMS, "the number of terms"), self->trie.count);
  pc_term *terms = bind_scratch(L, most, sizeof *terms);
  size_t count = pc_choose_terms(&self->trie, least, most, terms, &bytes);
  char *spellings = bind_scratch(L, bytes, 1);
  pc_sort_terms(&self->trie, terms, count, spellings);
  push_list(L, terms, count, false);
  push_list(L, terms, count, true);
  double *texts = bind_new_dense(L, 1, count)->values;
  for (size_t k = 0; k < count; k++)
    texts[k] = terms[k].texts;
  return 3;
}

void bind_add_counter(lua_State *L) {
  static const luaL_Reg methods[] = {{"add", add}, {"commonest", commonest}, {NULL, NULL}};
  bind_register_type(L, COUNTER, methods);
  lua_pushcfunction(L, new_counter);
  lua_setfield(L, -2, "counter");
}
