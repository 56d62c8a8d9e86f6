/* Finished weights, which score each tag at each token. */
#include <math.h>
#include <string.h>

#include "binding/chain/chain.h"
#include "core/chain/lanes.h"
#include "core/chain/lattice.h"
#include "core/chain/packed.h"

static const char TAGGER[] = "pacile.chain.tagger";

typedef struct {
  const pc_dictionary *dictionary;
  pc_weights weights;
} tagger;

enum { DICTIONARY = BIND_WEIGHT_SLOTS + 1 };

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
  tagger *out = bind_new_object(L, sizeof *out, DICTIONARY, TAGGER);
  out->weights = (pc_weights){
      .tags = tags, .stride = pc_stride_for(tags), .features = size.features, .number_count = numbers->rows};
  bind_keep_weights(L, 3, size.cells, &out->weights);
  pc_dictionary *dictionary = bind_new_dictionary(L);
  bind_reserve_features(L, 4, size.features, size.words);
  lua_pushvalue(L, 4);
  lua_setiuservalue(L, 3, DICTIONARY);
  out->dictionary = dictionary;
  if (!pc_unpack(bytes, length, size, dictionary, &out->weights))
    bind_error(L, "the chain lists a feature twice");
  for (size_t k = 0; k < pc_stored(numbers); k++)
    if (!(fabs(numbers->values[k]) <= largest_weight))
      bind_error(L, "the weights of the chain's numbers are too large");
  bind_copy_padded(numbers, out->weights.stride, out->weights.number_weights);
  return 2;
}

void bind_push_scores(lua_State *L, const pc_weights *weights, const pc_example *example) {
  double *out = bind_new_dense(L, example->length, weights->tags)->values;
  for (size_t t = 0; t < example->length; t++) {
    pc_feature_row rows[PC_MOST_TOKEN_FEATURES];
    double padded[PC_MOST_TAGS];
    pc_token_rows token =
        pc_gather_rows(weights, example->features + t * example->width, example->width, rows);
    pc_score_token(weights, token, example->numbers + t * example->number_count, padded);
    memcpy(out + t * weights->tags, padded, weights->tags * sizeof *out);
  }
}

static int scores(lua_State *L) {
  const tagger *self = luaL_checkudata(L, 1, TAGGER);
  bind_push_scores(L, &self->weights, &bind_check_example(L, 2, self->dictionary, &self->weights)->example);
  return 1;
}

void bind_add_tagger(lua_State *L) {
  static const luaL_Reg methods[] = {{"scores", scores}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"tagger", new_tagger}, {NULL, NULL}};
  bind_register_type(L, TAGGER, methods);
  luaL_setfuncs(L, functions, 0);
}
