/* A goal's items, its misses at thresholds, and histograms of losses. See core/sweep.h. */
#include <string.h>

#include "binding/parts.h"
#include "core/sweep.h"

/* items(confidences, counted, misses, floor, before): the items, and whether each row is one error or none.
 */
static int items(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "the confidences");
  const double *counted = bind_optional_cells(L, 2, x->rows, x->columns, "what counts"),
               *misses = bind_optional_cells(L, 3, x->rows, x->columns, "the misses");
  double least = luaL_checknumber(L, 4), before = luaL_checknumber(L, 5);
  pc_matrix *out = bind_new_dense(L, pc_stored(x), PC_ITEM_COLUMNS);
  size_t found = 0;
  bool are_errors = true;
  for (size_t i = 0, k = 0; i < x->rows; i++) {
    size_t in_row = 0;
    for (size_t j = 0; j < x->columns; j++, k++) {
      double *item = out->values + found * PC_ITEM_COLUMNS, miss = misses ? misses[k] : 1;
      bool counts = !counted || counted[k] != 0;
      item[PC_ITEM_ROW] = before + (double)(i + 1);
      item[PC_ITEM_CONFIDENCE] = x->values[k];
      item[PC_ITEM_MISS] = miss;
      found += counts & !(x->values[k] < least);
      in_row += counts;
      are_errors &= (in_row < 2) & ((miss == 0) | (miss == 1));
    }
  }
  out->rows = found;
  lua_pushboolean(L, are_errors);
  return 2;
}

/* The arguments are the items, their thresholds, are_claims and falls. */
static pc_items check_items(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "the items");
  bind_check_shape(L, x, x->rows, PC_ITEM_COLUMNS, "the items");
  return (pc_items){x->values, x->rows, lua_toboolean(L, 3), lua_toboolean(L, 4)};
}

static int shares(lua_State *L) {
  pc_items list = check_items(L);
  const pc_matrix *thresholds = bind_check_dense(L, 2, "the thresholds");
  bind_check_shape(L, thresholds, thresholds->rows == 1 ? 1 : list.count, 1, "the thresholds");
  pc_matrix *values = bind_new_dense(L, list.count, 1), *rows = bind_new_dense(L, list.count, 1);
  rows->rows = values->rows =
      pc_item_shares(list, thresholds->values, thresholds->rows != 1, rows->values, values->values);
  return 2;
}

static int totals(lua_State *L) {
  pc_items list = check_items(L);
  const pc_matrix *thresholds = bind_check_dense(L, 2, "the thresholds");
  pc_matrix *out = bind_new_zeros(L, pc_stored(thresholds) + 1, 2);
  out->rows--;
  pc_item_totals(list, thresholds->values, out->rows, out->values);
  return 1;
}

/* histogram(first, second, grid, most): both as one, or nothing if over `most` values differ on that grid. */
static int histogram(lua_State *L) {
  const pc_matrix *first = bind_check_dense(L, 1, "the values"),
                  *second = bind_check_dense(L, 2, "the values");
  if (first->columns == 0 || second->columns == 0)
    bind_error(L, "the values need a column");
  pc_tally found = {.size = 4, .grid = bind_check_finite(L, 3, "the grid")};
  found.most = pc_min_size(bind_check_size(L, 4, 1, 1 << 20, "the limit"), first->rows + second->rows);
  while (found.size < 2 * found.most + 2)
    found.size *= 2;
  found.slots = bind_new_zeros(L, found.size, 2)->values;
  if (!pc_tally_add(&found, first) || !pc_tally_add(&found, second))
    return 0;
  pc_matrix *out = bind_new_dense(L, found.used, 2);
  out->rows = 0;
  for (size_t slot = 0; slot < found.size && out->rows < found.used; slot++)
    if (found.slots[2 * slot + 1] != 0)
      memcpy(out->values + 2 * out->rows++, found.slots + 2 * slot, 2 * sizeof(double));
  return 1;
}

void bind_open_sweep(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"items", items}, {"shares", shares}, {"totals", totals}, {"histogram", histogram}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
