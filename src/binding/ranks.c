/* Quantiles of columns, and ranks among them. */
#include "core/ranks.h"

#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/quantiles.h"

static int find_bands(lua_State *L) {
  enum { MOST_BANDS = 1 << 16 };
  const pc_matrix *x = bind_check_matrix(L, 1, "the columns");
  pc_row values = pc_row_at(x, bind_check_size(L, 2, 1, x->rows, "the column") - 1);
  size_t most = bind_check_size(L, 3, 1, MOST_BANDS, "the number of bands");
  pc_band *bands = bind_scratch(L, pc_min_size(most, values.count + 1), sizeof *bands);
  uint64_t *work = bind_scratch(L, values.count + 1, 2 * sizeof *work);
  size_t count = pc_find_bands(values, x->columns, most, bands, work);
  for (int list = 0; list < 3; list++) {
    lua_createtable(L, (int)count, 0);
    for (size_t k = 0; k < count; k++) {
      lua_pushnumber(L, list == 0 ? bands[k].lowest : list == 1 ? bands[k].highest : bands[k].count);
      lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
  }
  return 3;
}

static int used_rows(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the columns");
  lua_newtable(L);
  for (size_t i = 0, count = 0; i < x->rows; i++) {
    pc_matrix row = pc_row_range(x, i, 1);
    if (pc_count_nonzero(&row) > 0) {
      lua_pushinteger(L, (lua_Integer)i + 1);
      lua_rawseti(L, -2, (lua_Integer)++count);
    }
  }
  return 1;
}

static int rank(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x"), *counts = bind_check_dense(L, 2, "the counts of knots"),
                  *knots = bind_check_dense(L, 3, "the knots");
  bind_check_shape(L, counts, 1, x->columns, "the counts of knots");
  bind_check_shape(L, knots, 2, knots->columns, "the knots");
  size_t *ends = bind_scratch(L, x->columns, sizeof *ends);
  for (size_t j = 0, end = 0; j < x->columns; j++) {
    if (!(counts->values[j] >= 1 && counts->values[j] <= (double)(knots->columns - end)))
      bind_error(L, "column %zu has no knots to rank by", j + 1);
    ends[j] = end += (size_t)counts->values[j];
  }
  pc_rank_cells(bind_push_copy(L, x, pc_is_sparse(x)),
                (pc_knots){ends, knots->values, knots->values + knots->columns});
  return 1;
}

static int clip(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  double limit = bind_check_finite(L, 2, "the limit");
  pc_clip_cells(bind_push_copy(L, x, pc_is_sparse(x)), limit);
  return 1;
}

void bind_open_ranks(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"bands", find_bands}, {"used_rows", used_rows}, {"rank", rank}, {"clip", clip}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
