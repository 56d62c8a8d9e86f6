/* The grower of extremely randomised trees. */
#include "core/trees/forest.h"

#include "binding/trees/trees.h"

static const char FOREST[] = "pacile.forest_grower";

enum { TARGETS = BIND_SOURCE + 1 };

static int new_forest(lua_State *L) {
  const pc_block *block = bind_check_block(L, 1);
  const pc_matrix *targets = bind_check_matrix(L, 2, "the targets");
  bind_check_shape(L, targets, block->rows, pc_min_size(targets->columns, PC_MOST_OUTPUTS), "the targets");
  size_t tries = bind_check_size(L, 3, 1, PC_MOST_FEATURES, "the number of tries");
  size_t least_rows = bind_check_size(L, 4, 1, PC_MAX_SIDE, "the least rows in a leaf");
  bool compact = lua_toboolean(L, 5);
  pc_forest *forest = bind_new_object(L, sizeof *forest, TARGETS, FOREST);
  bind_keep(L, 1, BIND_SOURCE);
  bind_keep(L, 2, TARGETS);
  *forest = (pc_forest){
      .block = block, .targets = targets, .tries = tries, .least_rows = least_rows, .compact = compact};
  pc_arena arena = {0};
  pc_forest_lay_out(forest, &arena);
  arena = bind_open_arena(L, arena, "the forest's lists of rows");
  pc_forest_lay_out(forest, &arena);
  return 1;
}

static int begin(lua_State *L) {
  pc_forest *forest = bind_check_object(L, 1, FOREST);
  const pc_matrix *draws = bind_check_dense(L, 2, "the draws");
  bind_check_shape(L, draws, forest->block->rows, 1, "the draws");
  pc_forest_begin(forest, draws->values, bind_check_rng(L, 3));
  return 0;
}

static int grow(lua_State *L) {
  pc_forest *forest = bind_check_object(L, 1, FOREST);
  pc_matrix *scores = lua_isnoneornil(L, 2) ? NULL : bind_check_writable(L, 2, "the scores");
  if (scores)
    bind_check_shape(L, scores, forest->block->rows, forest->targets->columns, "the scores");
  lua_pushboolean(L, pc_forest_grow(forest, scores ? scores->values : NULL));
  size_t visits = 0;
  for (size_t k = 0; k < PC_FOREST_BATCH; k++)
    visits += forest->trees[k].visits;
  lua_pushinteger(L, (lua_Integer)visits);
  for (const pc_forest_tree *tree = forest->trees; tree < forest->trees + PC_FOREST_BATCH; tree++)
    lua_pushlstring(L, (const char *)tree->bytes, (size_t)(tree->bytes_end - tree->bytes));
  return 2 + PC_FOREST_BATCH;
}

void bind_add_forest(lua_State *L) {
  static const luaL_Reg methods[] = {{"begin", begin}, {"grow", grow}, {NULL, NULL}},
                        functions[] = {{"forest", new_forest}, {NULL, NULL}};
  bind_register_type(L, FOREST, methods);
  luaL_setfuncs(L, functions, 0);
}
