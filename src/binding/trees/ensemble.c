/* Trees that are ready to predict. */
#include "core/trees/ensemble.h"

#include <string.h>

#include "binding/link.h"
#include "binding/trees/trees.h"

static const char ENSEMBLE[] = "pacile.ensemble";

const pc_ensemble *bind_check_ensemble(lua_State *L, int index) {
  return bind_check_object(L, index, ENSEMBLE);
}

static int new_ensemble(lua_State *L) {
  pc_ensemble parts = {.binning = bind_check_binning(L, 1), .link = bind_check_link(L, 3)};
  pc_bytes bytes = bind_check_bytes(L, 2);
  const pc_matrix *offset = bind_check_dense(L, 4, "the trees' offset");
  bind_check_shape(L, offset, 1, pc_min_size(offset->columns, PC_MOST_OUTPUTS), "the trees' offset");
  parts.outputs = offset->columns;
  parts.scale = bind_check_finite(L, 5, "the trees' scale");
  if (!pc_ensemble_read(&parts, bytes))
    bind_error(L, "tree %zu is cut short, or has a feature, an output or a value out of range",
               parts.tree_count);
  pc_ensemble *ensemble = bind_new_object(L, sizeof *ensemble, BIND_SOURCE, ENSEMBLE);
  bind_keep(L, 1, BIND_SOURCE);
  pc_arena arena = {0};
  pc_ensemble_lay_out(&parts, &arena);
  arena = bind_open_arena(L, arena, "the trees");
  pc_ensemble_lay_out(&parts, &arena);
  pc_ensemble_read(&parts, bytes);
  memcpy(parts.offset, offset->values, parts.outputs * sizeof *parts.offset);
  *ensemble = parts;
  return 1;
}

/* Rows go in batches whose codes stay in the cache. */
static size_t batch_size(const pc_ensemble *ensemble, size_t rows) {
  enum { MOST_ROWS = 2048, MOST_CODES = 1 << 19 };
  return pc_min_size(rows, pc_min_size(MOST_ROWS, MOST_CODES / pc_ensemble_work_size(ensemble, 1)));
}

static int predict(lua_State *L) {
  const pc_ensemble *ensemble = bind_check_ensemble(L, 1);
  const pc_matrix *x = bind_check_matrix(L, 2, "x");
  bind_check_shape(L, x, x->rows, ensemble->binning->width, "x");
  size_t batch = batch_size(ensemble, x->rows);
  uint8_t *work = bind_scratch(L, pc_ensemble_work_size(ensemble, batch), 1);
  pc_matrix *out = bind_new_dense(L, x->rows, ensemble->outputs);
  for (size_t first = 0; first < x->rows; first += batch) {
    pc_matrix rows = pc_row_range(x, first, pc_min_size(batch, x->rows - first));
    pc_ensemble_predict(ensemble, &rows, out->values + first * out->columns, work);
    bind_poll(L);
  }
  return 1;
}

static int add(lua_State *L) {
  const pc_ensemble *ensemble = bind_check_ensemble(L, 1);
  const pc_block *block = bind_check_block(L, 2);
  pc_matrix *scores = bind_check_writable(L, 3, "the scores");
  bind_check_shape(L, scores, block->rows, ensemble->outputs, "the scores");
  if (block->binning != ensemble->binning)
    bind_error(L, "the block has other bins than the trees");
  size_t batch = batch_size(ensemble, block->rows);
  uint8_t *work = bind_scratch(L, pc_ensemble_work_size(ensemble, batch), 1);
  for (size_t first = 0; first < block->rows; first += batch) {
    pc_span rows = {(uint32_t)first, (uint32_t)pc_min_size(first + batch, block->rows)};
    pc_ensemble_add(ensemble, block, rows, scores->values, work);
    bind_poll(L);
  }
  return 0;
}

static int count(lua_State *L) {
  const pc_ensemble *ensemble = bind_check_ensemble(L, 1);
  lua_pushinteger(L, (lua_Integer)ensemble->tree_count);
  lua_pushinteger(L, (lua_Integer)(ensemble->node_count + ensemble->tree_count) / 2);
  return 2;
}

void bind_add_ensemble(lua_State *L) {
  static const luaL_Reg methods[] = {{"predict", predict}, {"add", add}, {"count", count}, {NULL, NULL}},
                        functions[] = {{"ensemble", new_ensemble}, {NULL, NULL}};
  bind_register_type(L, ENSEMBLE, methods);
  luaL_setfuncs(L, functions, 0);
}
