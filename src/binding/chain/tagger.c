/* Finished weights, which score each tag at each token. */
#include <math.h>

#include "binding/chain/chain.h"
#include "core/chain/lanes.h"
#include "core/chain/lattice.h"
#include "core/chain/packed.h"
#include "core/text/unicode.h"

enum { DICTIONARY = BIND_WEIGHT_SLOTS + 1, WORDS };

static int new_tagger(lua_State *L) {
  const double largest_weight = 1e6;
  luaL_checktype(L, 1, LUA_TSTRING);
  size_t length = 0;
  const unsigned char *bytes = (const unsigned char *)lua_tolstring(L, 1, &length);
  const pc_matrix *numbers = bind_check_dense(L, 2, "the weights of the numbers");
  size_t tags = numbers->columns;
  if (tags == 0 || tags > PC_MOST_TAGS || numbers->rows > PC_MOST_NUMBERS)
    bind_error(L, "a chain has from 1 to %d tags, and at most %d numbers", PC_MOST_TAGS, PC_MOST_NUMBERS);
  pc_packed_size size;
  if (!pc_measure_packed(bytes, length, tags, &size))
    bind_error(L, "the chain's features are damaged");
  lua_settop(L, 2);
  bind_tagger *out = bind_new_object(L, sizeof *out, WORDS, BIND_TAGGER);
  out->weights = (pc_weights){
      .tags = tags, .stride = pc_stride_for(tags), .features = size.features, .number_count = numbers->rows};
  bind_keep_weights(L, 3, size.cells, &out->weights);
  out->words = bind_keep_zeros(L, 3, WORDS, BIND_KNOWN_WORDS, sizeof *out->words);
  pc_dictionary *dictionary = bind_new_dictionary(L);
  bind_reserve_features(L, 4, size.features, size.words);
  lua_setiuservalue(L, 3, DICTIONARY);
  out->dictionary = dictionary;
  if (!pc_unpack(bytes, length, size, dictionary, &out->weights))
    bind_error(L, "the chain lists a feature twice");
  for (size_t k = 0; k < pc_stored(numbers); k++)
    if (!(fabs(numbers->values[k]) <= largest_weight))
      bind_error(L, "the weights of the chain's numbers are too large");
  bind_copy_padded(numbers, out->weights.stride, out->weights.number_weights);
  return 1;
}

static bool is_item(lua_State *L, int type) {
  size_t length = 0;
  const char *text = lua_type(L, -1) == LUA_TSTRING ? lua_tolstring(L, -1, &length) : "";
  return lua_type(L, -1) == type && !pc_may_compose(text, length);
}

/* Whether the value on top is a table with no metatable, so many items of one type, and `others` keys more.
 */
static bool is_plain_list(lua_State *L, size_t length, int type, size_t others) {
  int list = lua_gettop(L);
  if (!lua_istable(L, list) || lua_getmetatable(L, list))
    return false;
  size_t items = 0, keys = 0;
  for (lua_pushnil(L); lua_next(L, list); lua_settop(L, list + 1), keys++)
    items += lua_isinteger(L, -2) && (size_t)lua_tointeger(L, -2) - 1 < length && is_item(L, type);
  return items == length && keys == length + others;
}

/* are_words(row, columns): whether a host's row is some words in NFC, with so many further columns, and no
 * more. */
static int are_words(lua_State *L) {
  size_t columns = (size_t)luaL_checkinteger(L, 2), length = lua_rawlen(L, 1);
  lua_settop(L, 1);
  bool are_so = length > 0 && is_plain_list(L, length, LUA_TSTRING, columns > 0);
  if (are_so && columns > 0) {
    lua_getfield(L, 1, "columns");
    are_so = is_plain_list(L, columns, LUA_TTABLE, 0);
  }
  for (size_t k = 0; are_so && k < columns; k++, lua_settop(L, 2)) {
    lua_rawgeti(L, 2, (lua_Integer)k + 1);
    are_so = is_plain_list(L, length, LUA_TSTRING, 0);
  }
  lua_pushboolean(L, are_so);
  return 1;
}

void bind_add_tagger(lua_State *L) {
  static const luaL_Reg functions[] = {{"tagger", new_tagger}, {"are_words", are_words}, {NULL, NULL}};
  bind_register_type(L, BIND_TAGGER, (const luaL_Reg[]){{NULL, NULL}});
  luaL_setfuncs(L, functions, 0);
}
