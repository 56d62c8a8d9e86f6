/* pacile.core.text: the rules of the tokenizer, and what a counter and a vocabulary both need. */
#include "binding/parts.h"
#include "binding/text/text.h"

pc_tokenizer bind_check_tokenizer(lua_State *L, int index) {
  size_t words = bind_check_size(L, index, 0, 2, "words");
  return pc_new_tokenizer(words, bind_check_size(L, index + 1, 0, PC_LONGEST_GRAM, "characters"));
}

const char *bind_push_text(lua_State *L, int index, size_t row, size_t *length) {
  if (lua_rawgeti(L, index, (lua_Integer)row) != LUA_TSTRING)
    bind_error(L, "text %zu must be a string, not %s", row, luaL_typename(L, -1));
  const char *text = lua_tolstring(L, -1, length);
  if (*length > PC_LONGEST_TEXT)
    bind_error(L, "a text has %zu bytes, and the limit is %d", *length, PC_LONGEST_TEXT);
  return text;
}

void bind_reserve_nodes(lua_State *L, int owner, pc_trie *trie, size_t capacity) {
  size_t rounded = 256;
  if (capacity > PC_MOST_NODES)
    bind_error(L, "the vocabulary is too large; lower `terms`");
  while (rounded < capacity)
    rounded *= 2;
  bind_check_memory(L, (double)pc_trie_bytes(rounded), "the vocabulary");
  void *memory = bind_new_block(L, 0, pc_trie_bytes(rounded));
  if (rounded <= trie->capacity) { /* a finalizer has grown it meanwhile */
    lua_pop(L, 1);
    return;
  }
  *trie = pc_trie_move(trie, memory, rounded);
  lua_setiuservalue(L, owner, 1);
}

/* One flat list, with four numbers for each rule. */
static int character_kinds(lua_State *L) {
  lua_newtable(L);
  for (size_t k = 0, count = 0; k < pc_character_kinds.count; k++) {
    pc_character_rule rule = pc_character_kinds.rules[k];
    const lua_Integer fields[] = {rule.first, rule.last, rule.step, rule.kind};
    for (size_t field = 0; field < sizeof fields / sizeof *fields; field++) {
      lua_pushinteger(L, fields[field]);
      lua_rawseti(L, -2, (lua_Integer)++count);
    }
  }
  return 1;
}

static void set_limit(lua_State *L, const char *key, lua_Integer value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

void bind_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {{"character_kinds", character_kinds}, {NULL, NULL}};
  luaL_newlib(L, functions);
  set_limit(L, "longest_text", PC_LONGEST_TEXT);
  set_limit(L, "longest_gram", PC_LONGEST_GRAM);
  set_limit(L, "most_terms", BIND_MOST_TERMS);
  bind_add_unicode(L);
  bind_add_counter(L);
  bind_add_vocabulary(L);
}
