/* The grower of boosted trees. */
#include "core/trees/grower.h"

#include <string.h>

#include "binding/link.h"
#include "binding/trees/trees.h"
#include "core/parallel.h"

static const char GROWER[] = "pacile.grower";

enum { MOST_LEAVES = 4096, MOST_SIDE_BY_SIDE = 64, LEAST_SHARD_ROWS = 4096 };
/* The user values that keep a training block. */
enum { TRAINING_BLOCK = BIND_SOURCE + 1, TRAINING_MEANS, TRAINING_TARGETS, TRAINING_DRAWS };

/* Pushes a field of the settings, which are the second argument. */
static int field(lua_State *L, const char *name) {
  lua_pushstring(L, name);
  lua_rawget(L, 2);
  return lua_gettop(L);
}

static size_t size_field(lua_State *L, const char *name, size_t low, size_t high) {
  return bind_check_size(L, field(L, name), low, high, name);
}

static double number_field(lua_State *L, const char *name, double most) {
  double value = bind_check_finite(L, field(L, name), name);
  if (value < 0 || value > most)
    bind_error(L, "%s is out of range", name);
  return value;
}

static pc_growth check_growth(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  pc_growth growth = {.rows = size_field(L, "rows", 0, PC_MAX_SIDE)};
  growth.outputs = size_field(L, "outputs", 1, PC_MOST_OUTPUTS);
  growth.together = lua_toboolean(L, field(L, "together"));
  growth.compact = lua_toboolean(L, field(L, "compact"));
  growth.link = bind_check_link(L, field(L, "link"));
  growth.leaves = size_field(L, "leaves", 2, MOST_LEAVES);
  growth.batch = size_field(L, "batch", 1, MOST_LEAVES);
  growth.shards = pc_min_size(pc_most_parts(), growth.rows / LEAST_SHARD_ROWS + 1);
  growth.rate = number_field(L, "rate", 1);
  growth.feature_share = number_field(L, "feature_share", 1);
  growth.limits.penalty = number_field(L, "penalty", INFINITY);
  growth.limits.least_rows = (double)size_field(L, "least_rows", 1, PC_MAX_SIDE);
  return growth;
}

static int new_grower(lua_State *L) {
  pc_grower parts = {.binning = bind_check_binning(L, 1), .growth = check_growth(L), .stage = PC_GROWN};
  pc_grower *grower = bind_new_object(L, sizeof *grower, TRAINING_DRAWS, GROWER);
  bind_keep(L, 1, BIND_SOURCE);
  pc_arena arena = {0};
  pc_grower_lay_out(&parts, &arena);
  arena = bind_open_arena(L, arena, "the trees' histograms, which fewer leaves or bins make smaller,");
  pc_grower_lay_out(&parts, &arena);
  *grower = parts;
  return 1;
}

static pc_grower *check_has_rows(lua_State *L, int index) {
  pc_grower *grower = bind_check_object(L, index, GROWER);
  if (!grower->training.block)
    bind_error(L, "the grower has taken no rows");
  return grower;
}

static void check_grown(lua_State *L, const pc_grower *grower) {
  if (grower->stage != PC_GROWN)
    bind_error(L, "the tree is still growing");
}

static int begin(lua_State *L) {
  pc_grower *grower = bind_check_object(L, 1, GROWER);
  size_t output = bind_check_size(L, 2, 1, grower->growth.outputs, "the output");
  pc_grower_begin(grower, output - 1, bind_check_rng(L, 3));
  return 0;
}

static const double *check_cells(lua_State *L, int index, size_t rows, size_t columns, const char *what) {
  const pc_matrix *x = bind_check_dense(L, index, what);
  bind_check_shape(L, x, rows, columns, what);
  return x->values;
}

static int take(lua_State *L) {
  lua_settop(L, 7);
  pc_grower *grower = bind_check_object(L, 1, GROWER);
  pc_training_block training = {.block = bind_check_block(L, 2)};
  size_t rows = training.block->rows;
  if (training.block->binning != grower->binning || rows > grower->growth.rows)
    bind_error(L, "the block has other bins than the grower, or too many rows");
  training.means = check_cells(L, 3, rows, grower->growth.outputs, "the means");
  training.targets = check_cells(L, 4, rows, grower->growth.outputs, "the targets");
  if (!lua_isnil(L, 5))
    training.fold = (pc_fold){check_cells(L, 5, rows, 1, "the draws"), bind_check_finite(L, 6, "low"),
                              bind_check_finite(L, 7, "high")};
  lua_pushvalue(L, 1);
  for (int kept = TRAINING_BLOCK; kept <= TRAINING_DRAWS; kept++)
    bind_keep(L, 2 + kept - TRAINING_BLOCK, kept);
  pc_grower_take(grower, training);
  return 0;
}

static int add(lua_State *L) {
  pc_grower_add(check_has_rows(L, 1));
  return 0;
}

static int copy_sums(lua_State *L) {
  const pc_grower *grower = bind_check_object(L, 1, GROWER);
  size_t count = pc_grower_sum_count(grower);
  memcpy(bind_new_dense(L, 1, count)->values, grower->sums, count * sizeof *grower->sums);
  return 1;
}

static int split(lua_State *L) {
  pc_grower *grower = bind_check_object(L, 1, GROWER);
  if (!lua_isnoneornil(L, 2)) {
    const pc_matrix *sums = bind_check_dense(L, 2, "the sums");
    bind_check_shape(L, sums, 1, pc_grower_sum_count(grower), "the sums");
    memcpy(grower->sums, sums->values, sums->columns * sizeof *grower->sums);
  }
  pc_grower_split(grower);
  lua_pushboolean(L, grower->stage == PC_GROWN);
  return 1;
}

static int grow(lua_State *L) {
  pc_grower *growers[MOST_SIDE_BY_SIDE];
  size_t count = (size_t)lua_gettop(L);
  if (count > MOST_SIDE_BY_SIDE)
    bind_error(L, "at most %d trees grow side by side", MOST_SIDE_BY_SIDE);
  for (size_t k = 0; k < count; k++) {
    growers[k] = check_has_rows(L, (int)k + 1);
    for (size_t earlier = 0; earlier < k; earlier++)
      if (growers[earlier] == growers[k])
        bind_error(L, "a grower is given twice");
  }
  pc_grow_all(growers, count);
  return 0;
}

static int score(lua_State *L) {
  pc_grower *grower = check_has_rows(L, 1);
  pc_matrix *scores = bind_check_writable(L, 2, "the scores");
  bind_check_shape(L, scores, grower->training.block->rows, grower->growth.outputs, "the scores");
  check_grown(L, grower);
  pc_grower_score(grower, scores->values);
  return 0;
}

static int held_error(lua_State *L) {
  lua_pushnumber(L, pc_grower_held_error(bind_check_object(L, 1, GROWER)));
  return 1;
}

static int write_tree(lua_State *L) {
  pc_grower *grower = bind_check_object(L, 1, GROWER);
  uint8_t *bytes = bind_scratch(L, pc_grower_tree_size(grower), 1);
  check_grown(L, grower);
  lua_pushlstring(L, (const char *)bytes, (size_t)(pc_grower_write(grower, bytes) - bytes));
  return 1;
}

void bind_add_grower(lua_State *L) {
  static const luaL_Reg methods[] = {{"begin", begin},     {"take", take},
                                     {"add", add},         {"sums", copy_sums},
                                     {"split", split},     {"score", score},
                                     {"tree", write_tree}, {"held_error", held_error},
                                     {NULL, NULL}},
                        functions[] = {{"grower", new_grower}, {"grow", grow}, {NULL, NULL}};
  bind_register_type(L, GROWER, methods);
  luaL_setfuncs(L, functions, 0);
}
