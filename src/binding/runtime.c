/* What the module runs on: the BLAS, its threads, and the vector paths. */
#include <cblas.h>
#include <string.h>

#include "binding/matrix.h"
#include "binding/parts.h"
#include "core/clock.h"
#include "core/vector.h"

static void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, key);
}

static int info(lua_State *L) {
  lua_newtable(L);
  set_text(L, "blas", openblas_get_config());
  set_text(L, "kernel", openblas_get_corename());
  set_text(L, "vector", pc_vector()->name);
  lua_pushinteger(L, openblas_get_num_threads());
  lua_setfield(L, -2, "threads");
  return 1;
}

static int set_threads(lua_State *L) {
  enum { MOST_THREADS = 1024 };
  openblas_set_num_threads((int)bind_check_size(L, 1, 1, MOST_THREADS, "the number of threads"));
  return 0;
}

/* os.clock adds up the threads' time, and os.time counts whole seconds. */
static int seconds(lua_State *L) {
  lua_pushnumber(L, pc_seconds());
  return 1;
}

/* Pushes a copy of x, stored as a field of the table below it. */
static pc_matrix *result_from(lua_State *L, const pc_matrix *x, const char *key) {
  pc_matrix *copy = bind_push_copy(L, x, false);
  lua_setfield(L, -2, key);
  return copy;
}

/* Pushes the words that the first and the last run of x's bits have in common, or none if x is too small. */
static void push_intersection(lua_State *L, const pc_vector_kernels *path, const pc_matrix *x) {
  uint32_t common[PC_SET_RUN];
  size_t words = pc_stored(x) * sizeof(double) / sizeof *common;
  pc_matrix *out = bind_new_dense(L, 1, words < PC_SET_RUN ? 0 : PC_SET_RUN);
  if (words < PC_SET_RUN)
    return;
  const uint32_t *bits = (const void *)x->values, *sets[] = {bits, bits + words - PC_SET_RUN};
  path->intersect(sets, 2, 0, common);
  for (size_t k = 0; k < PC_SET_RUN; k++)
    out->values[k] = common[k];
}

/* Pushes the numbers that x's first cells spell, each as eight bytes of text, with 0 from the first other. */
static void push_decimals(lua_State *L, const pc_vector_kernels *path, const pc_matrix *x) {
  pc_short_cells cells = {0};
  pc_matrix *out = bind_new_dense(L, 1, pc_min_size(pc_stored(x), PC_SHORT_CELLS));
  memcpy(cells.words, x->values, out->columns * sizeof(double));
  for (size_t k = 0; k < PC_SHORT_CELLS; k++)
    cells.lengths[k] = 8 - k % 3, cells.signs[k] = k % 2;
  for (size_t k = path->read_decimals(&cells, out->columns, '.', out->values); k < out->columns; k++)
    out->values[k] = 0;
}

/* Runs every kernel of one path on a and b, so that the paths can be compared. */
static int run_vector_path(lua_State *L) {
  const pc_vector_kernels *path = pc_vector_path(bind_check_size(L, 1, 1, PC_MAX_SIDE, "the path") - 1);
  const pc_matrix *a = bind_check_dense(L, 2, "a"), *b = bind_check_dense(L, 3, "b");
  bind_check_shape(L, b, a->columns, b->columns, "b");
  if (!path)
    return 0;
  size_t count = pc_stored(a);
  const pc_matrix *zeros = bind_new_zeros(L, a->rows, b->columns),
                  *square = bind_new_zeros(L, b->columns, b->columns);
  lua_newtable(L);
  set_text(L, "name", path->name);
  path->multiply((pc_strided){a->values, a->columns, 1}, (pc_strided){b->values, b->columns, 1}, a->columns,
                 false, result_from(L, zeros, "product"));
  pc_matrix *gram = result_from(L, square, "gram");
  path->add_gram(b, 0, gram);
  for (size_t i = 0; i < gram->rows; i++)
    for (size_t j = i + 1; j < gram->columns; j++)
      gram->values[i * gram->columns + j] = 0;
  pc_matrix *combined = result_from(L, zeros, "combined");
  for (size_t i = 0; i < a->rows; i++)
    path->combine_rows(pc_row_at(a, i), b, combined->values + i * b->columns);
  path->add_scaled(result_from(L, a, "tripled")->values, a->values, 2, count);
  path->recur_and_square(result_from(L, a, "doubled")->values, 1, a->values,
                         result_from(L, a, "plus_square")->values, 0.25, count);
  path->divide(result_from(L, a, "ones")->values, a->values, false, count);
  path->divide(result_from(L, a, "thirds")->values, &(double){3}, true, count);
  path->exp(result_from(L, a, "exp")->values, count);
  path->sqrt(result_from(L, a, "sqrt")->values, count);
  path->rbf(result_from(L, a, "rbf")->values, a->values, 3, 0.5, count);
  path->normal_cdf(result_from(L, a, "cdf")->values, result_from(L, a, "density")->values, count);
  lua_pushnumber(L, path->dot(a->values, a->values, count));
  lua_setfield(L, -2, "squares");
  pc_matrix *distances = bind_new_dense(L, 1, 2);
  path->sum_distances(combined, zeros->values, distances->values);
  lua_setfield(L, -2, "distances");
  push_intersection(L, path, a);
  lua_setfield(L, -2, "intersection");
  push_decimals(L, path, a);
  lua_setfield(L, -2, "decimals");
  uint64_t *contents = memcpy(bind_scratch(L, count, sizeof *contents), a->values, count * sizeof *contents);
  lua_insert(L, -2);
  path->fold(a->values, contents, 1, result_from(L, a, "folded")->values, count);
  lua_pushinteger(L, (lua_Integer)path->sum_digests(a->values, count));
  lua_setfield(L, -2, "total");
  return 1;
}

void bind_open_runtime(lua_State *L) {
  static const luaL_Reg functions[] = {{"info", info},
                                       {"seconds", seconds},
                                       {"set_threads", set_threads},
                                       {"run_vector_path", run_vector_path},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
