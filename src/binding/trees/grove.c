/* The grower of extremely randomised trees. */
#include "core/trees/grove.h"

#include "binding/trees/trees.h"

static const char GROVE[] = "pacile.grove";

enum { TARGETS = BIND_SOURCE + 1 };

static int new_grove(lua_State *L) {
  const pc_block *block = bind_check_block(L, 1);
  const pc_matrix *targets = bind_check_matrix(L, 2, "the targets");
  bind_check_shape(L, targets, block->rows, pc_min_size(targets->columns, PC_MOST_OUTPUTS), "the targets");
  size_t tries = bind_check_size(L, 3, 1, PC_MOST_FEATURES, "the number of tries");
  size_t least_rows = bind_check_size(L, 4, 1, PC_MAX_SIDE, "the least rows in a leaf");
  pc_grove *grove = bind_new_object(L, sizeof *grove, TARGETS, GROVE);
  bind_keep(L, 1, BIND_SOURCE);
  bind_keep(L, 2, TARGETS);
  *grove = (pc_grove){.block = block, .targets = targets, .tries = tries, .least_rows = least_rows};
  pc_arena arena = {0};
  pc_grove_lay_out(grove, &arena);
  arena = bind_open_arena(L, arena, "the forest's lists of rows");
  pc_grove_lay_out(grove, &arena);
  return 1;
}

static int plant(lua_State *L) {
  pc_grove *grove = bind_check_object(L, 1, GROVE);
  const pc_matrix *draws = bind_check_dense(L, 2, "the draws");
  bind_check_shape(L, draws, grove->block->rows, 1, "the draws");
  pc_grove_plant(grove, draws->values, bind_check_rng(L, 3));
  return 0;
}

static int grow(lua_State *L) {
  pc_grove *grove = bind_check_object(L, 1, GROVE);
  pc_matrix *scores = bind_check_writable(L, 2, "the scores");
  bind_check_shape(L, scores, grove->block->rows, grove->targets->columns, "the scores");
  lua_pushboolean(L, pc_grove_grow(grove, scores->values));
  size_t visits = 0;
  for (size_t k = 0; k < PC_GROVE_TREES; k++)
    visits += grove->saplings[k].visits;
  lua_pushinteger(L, (lua_Integer)visits);
  for (const pc_sapling *tree = grove->saplings; tree < grove->saplings + PC_GROVE_TREES; tree++)
    lua_pushlstring(L, (const char *)tree->bytes, (size_t)(tree->bytes_end - tree->bytes));
  return 2 + PC_GROVE_TREES;
}

void bind_add_grove(lua_State *L) {
  static const luaL_Reg methods[] = {{"plant", plant}, {"grow", grow}, {NULL, NULL}},
                        functions[] = {{"grove", new_grove}, {NULL, NULL}};
  bind_register_type(L, GROVE, methods);
  luaL_setfuncs(L, functions, 0);
}
