/* Callers check the cells. Any cells at all are safe here, since none becomes an index. */
#include "core/metrics.h"
#include "binding/parts.h"

enum { CELLS_BETWEEN_POLLS = 1 << 16 };

static const pc_matrix *check_pair(lua_State *L, const char *what, const pc_matrix **y) {
  const pc_matrix *predicted = bind_check_matrix(L, 1, what);
  *y = bind_check_matrix(L, 2, "y");
  if ((*y)->rows == 0 || (*y)->columns == 0)
    bind_error(L, "y is empty, so there is nothing to measure");
  bind_check_shape(L, predicted, (*y)->rows, (*y)->columns, what);
  return predicted;
}

static void poll_at(lua_State *L, const pc_matrix *y, size_t row) {
  if ((row + 1) % (1 + CELLS_BETWEEN_POLLS / y->columns) == 0)
    bind_poll(L);
}

static void push_means(lua_State *L, const char *const *names, const double *totals, int count, size_t rows) {
  lua_createtable(L, 0, count);
  for (int k = 0; k < count; k++) {
    lua_pushnumber(L, totals[k] / (double)rows);
    lua_setfield(L, -2, names[k]);
  }
}

/* sets(z, y): each label's counts, and the means over the rows. */
static int sets(lua_State *L) {
  static const char *const names[PC_SET_MEASURES] = {
      [PC_EXACT_MATCH] = "subset_accuracy", [PC_F1] = "example_f1", [PC_JACCARD] = "example_jaccard"};
  const pc_matrix *y = NULL, *z = check_pair(L, "z", &y);
  double *buffers = bind_scratch(L, 2 * y->columns, sizeof *buffers);
  pc_matrix *counts = bind_new_zeros(L, y->columns, PC_COUNT_COLUMNS);
  double totals[PC_SET_MEASURES] = {0};
  for (size_t i = 0; i < y->rows; i++) {
    pc_measure_set(pc_dense_row(z, i, buffers), pc_dense_row(y, i, buffers + y->columns), y->columns,
                   counts->values, totals);
    poll_at(L, y, i);
  }
  push_means(L, names, totals, PC_SET_MEASURES, y->rows);
  return 2;
}

/* rankings(scores, y, precision_k, ndcg_k): the means over the rows. */
static int rankings(lua_State *L) {
  static const char *const names[PC_RANK_MEASURES] = {[PC_RANKING_LOSS] = "ranking_loss",
                                                      [PC_AVERAGE_PRECISION] = "average_precision",
                                                      [PC_PRECISION_AT_K] = "precision_at_k",
                                                      [PC_NDCG] = "ndcg"};
  const pc_matrix *y = NULL, *scores = check_pair(L, "the scores", &y);
  size_t k = bind_check_size(L, 3, 1, y->columns, "k"), ndcg_k = bind_check_size(L, 4, 1, y->columns, "k");
  double *discounts = bind_scratch(L, y->columns, sizeof *discounts);
  double *buffers = bind_scratch(L, 2 * y->columns, sizeof *buffers);
  pc_ndcg_discounts(discounts, y->columns, ndcg_k);
  pc_ranking ranking = {y->columns, k, discounts, bind_scratch(L, y->columns, sizeof(uint32_t))};
  double totals[PC_RANK_MEASURES] = {0};
  for (size_t i = 0; i < y->rows; i++) {
    pc_measure_ranking(&ranking, pc_dense_row(scores, i, buffers), pc_dense_row(y, i, buffers + y->columns),
                       totals);
    poll_at(L, y, i);
  }
  push_means(L, names, totals, PC_RANK_MEASURES, y->rows);
  return 1;
}

/* find_non_label(x): the row and column of the first cell that is neither 0 nor 1, if any. */
static int find_non_label(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the labels");
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    size_t first = pc_first_non_label(row.values, row.count);
    if (first < row.count) {
      lua_pushinteger(L, (lua_Integer)i + 1);
      lua_pushinteger(L, (lua_Integer)pc_column_of(row, first) + 1);
      return 2;
    }
  }
  return 0;
}

void bind_open_metrics(lua_State *L) {
  static const luaL_Reg part[] = {
      {"sets", sets}, {"rankings", rankings}, {"find_non_label", find_non_label}, {NULL, NULL}};
  luaL_newlib(L, part);
}
